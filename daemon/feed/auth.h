/* NIP-42, for the sake of NIP-70 alone: a client is challenged when it sends a protected event. */
#pragma once

#include "daemon/feed/state.h"

/* False after refusing a protected event whose author has not authenticated on the connection. */
bool auth_permits(struct connection *connection, const struct event *event);

/* Answers AUTH. */
void auth_receive(struct connection *connection, struct event *event);
