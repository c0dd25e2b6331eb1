/* NIP-77. The public reader gathers the matching ids and writes each answer; the loop only copies.
 */
#pragma once

#include "daemon/feed/state.h"

/* Takes a NEG-OPEN, NEG-MSG or NEG-CLOSE, and the first one's filter. */
void reconciliation_receive(struct connection *connection, struct client_message *message);

/* Answers NEG-ERR, which closes it. */
void reconciliation_refuse(struct connection *connection, struct text name, const char *reason);

void reconciliations_close_all(struct connection *connection);
