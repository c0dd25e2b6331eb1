/* Has the public reader write a document, and sends it, a piece at a time if it is long. */
#pragma once

#include "daemon/feed/document.h"
#include "daemon/feed/state.h"

/* Takes the id, rest and query from `asked`, and copies them. */
void documents_answer(struct connection *connection, const struct route *route,
                      const struct document *asked);

/* The connection has written all that it had, or was closed. */
void documents_resume(struct connection *connection);
