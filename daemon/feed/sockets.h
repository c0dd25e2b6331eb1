/*
 * Watches the clients' sockets, and reads them a little at a time, each in its turn.
 *
 * They are in an epoll set of our own. libwebsockets would poll every one of them on every turn,
 * and read all that are ready, so that thousands of strangers would stand in front of each move.
 */
#pragma once

#include "daemon/feed/state.h"

/* Has the loop woken by the set, and puts the listening socket in it. */
bool sockets_open(struct feed *feed);

bool sockets_watch(struct connection *connection);
void sockets_close(struct connection *connection);

/* Notes which sockets have become ready. */
void sockets_poll(struct feed *feed);

/* Gives the connection a place among those to be read, or takes it away. */
void sockets_want_read(struct connection *connection, bool wanted);

/* Reads those in the line for a part of a turn. */
void sockets_read(struct feed *feed, enum feed_line line);
