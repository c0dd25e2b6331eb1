/* A client's socket: what waits to be written to it, whether it is being read, and its end. */
#pragma once

#include "daemon/feed/state.h"

/* Takes the descriptor. It speaks HTTP until it is upgraded. */
void connection_adopt(struct feed *feed, int socket);
void connection_upgrade(struct connection *connection);

/*
 * After any change to it: asks for the turns that it needs, and pauses or resumes reading. Frees it
 * if it is closed and has no work left.
 */
void connection_settle(struct connection *connection);

/* Closes it soon, without waiting for a peer that may not be reading. */
void connection_drop(struct connection *connection);

/* Closes those that were dropped, for a part of a turn. */
void connection_close_some(struct feed *feed);

/* Each is first sent what its socket will take. */
void connection_close_all(struct feed *feed);

static inline bool connection_open(const struct connection *connection)
{
    return !connection->doomed;
}

static inline bool connection_is_websocket(const struct connection *connection)
{
    return connection->link.owner == &connection->feed->websockets;
}

static inline size_t connection_unsent(const struct connection *connection)
{
    return connection->out.size + connection->body.size - connection->body_sent;
}

/* After adding to `out` or `body`. */
void connection_write_soon(struct connection *connection);

/* Each queues one WebSocket frame, made of the parts in order; the first a text message. */
void connection_send(struct connection *connection, const struct text *parts, size_t count);
void connection_send_frame(struct connection *connection, enum opcode opcode,
                           const struct text *parts, size_t count);

/* Queues ["VERB",name,value,"reason"]. `value` is JSON; it and `reason` are left out when NULL. */
void connection_reply(struct connection *connection, const char *verb, struct text name,
                      const char *value, const char *reason);

/* Writes what the socket takes of all that is queued, or of a long body one piece. */
void connection_flush(struct connection *connection);
