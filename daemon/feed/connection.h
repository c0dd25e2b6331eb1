/* A client's socket: what waits to be written to it, and whether it is being read. */
#pragma once

#include "daemon/feed/state.h"

/* Takes the descriptor. With a `handshake` it becomes a WebSocket; with NULL it speaks HTTP. */
void connection_adopt(struct feed *feed, int socket, const char *handshake);

/* Frees the connection if it is closed and nothing is in flight for it. */
void connection_release(struct connection *connection);

/* Closes it soon, without waiting for a peer that may not be reading. */
void connection_drop(struct connection *connection);

static inline bool connection_open(const struct connection *connection)
{
    return connection->wsi && !connection->doomed;
}

static inline size_t connection_unsent(const struct connection *connection)
{
    return connection->out.size + connection->handed_over;
}

/* Queues one WebSocket message, made of the parts in order. */
void connection_send(struct connection *connection, const struct text *parts, size_t count);

/* Queues ["VERB",name,value,"reason"]. `value` is JSON; it and `reason` are left out when NULL. */
void connection_reply(struct connection *connection, const char *verb, struct text name,
                      const char *value, const char *reason);

/* When the socket is writable: writes all that is queued. False when the connection failed. */
bool connection_flush(struct connection *connection);

/* Pauses or resumes reading, by what is in flight and what is unsent. */
void connection_pace(struct connection *connection);
