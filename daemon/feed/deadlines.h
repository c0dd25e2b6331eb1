/*
 * Closes connections that take too long, and pings quiet WebSockets. Each kind of wait is of one
 * length, so its list is always in order, where libwebsockets would search for each timer's place.
 */
#pragma once

#include "daemon/feed/state.h"

/* Replaces the connection's deadline. */
void deadlines_set(struct connection *connection, enum wait wait);

/* The one that has been in that wait for longest, if for at least so long; else NULL. */
struct connection *deadlines_longest(const struct feed *feed, enum wait wait, int64_t ms);
