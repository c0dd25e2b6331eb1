/* Puts a client's WebSocket messages together, and hands each to the part that answers it. */
#pragma once

#include "daemon/feed/state.h"

/* What one read gave. A move is answered at once, and other messages in the connection's turn. */
void messages_receive(struct connection *connection, char *bytes, size_t size);

/* Of the first message that waits for the connection's share; 0 when none does. */
size_t messages_next_size(const struct connection *connection);
void messages_answer_next(struct connection *connection);

/* The socket has closed. What waits is still answered, unless many others are waiting too. */
void messages_end(struct connection *connection);
