/* A client's socket: what waits to be written to it, and whether it is being read. */
#pragma once

#include "daemon/feed/state.h"

/* Takes the descriptor. With a `handshake` it becomes a WebSocket; with NULL it speaks HTTP. */
void connection_adopt(struct feed *feed, int socket, const char *handshake);

/*
 * After any change to it: asks for the turns that it needs, and pauses or resumes reading. Frees it
 * if it is closed and has no work left.
 */
void connection_settle(struct connection *connection);

/* Closes the oldest that has had its tenure and is no player's. False when there is none. */
bool connection_make_room(lws_dll2_owner_t *sockets, int64_t tenure_ms);

/* Closes it soon, without waiting for a peer that may not be reading. */
void connection_drop(struct connection *connection);

/* Once a turn: begins to close some that were dropped. True if others are left. */
bool connection_close_some(struct feed *feed);

static inline bool connection_open(const struct connection *connection)
{
    return connection->wsi && !connection->doomed;
}

static inline size_t connection_unsent(const struct connection *connection)
{
    return connection->out.size + connection->handed_over + connection->body.size -
           connection->body_sent;
}

/* Queues one WebSocket message, made of the parts in order. */
void connection_send(struct connection *connection, const struct text *parts, size_t count);

void connection_ping(struct connection *connection);

/* Queues ["VERB",name,value,"reason"]. `value` is JSON; it and `reason` are left out when NULL. */
void connection_reply(struct connection *connection, const char *verb, struct text name,
                      const char *value, const char *reason);

/* When the socket is writable: writes all that is queued. False when the connection failed. */
bool connection_flush(struct connection *connection);
