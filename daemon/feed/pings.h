/*
 * Pings quiet WebSockets, and closes those that don't answer. libwebsockets would keep a timer for
 * each in one sorted list, which it walks for every newcomer and every pong.
 */
#pragma once

#include "daemon/feed/state.h"

/* It leaves by the removal of its `ping_link`. A pong sets its `quiet_seconds` to zero. */
void pings_add(struct connection *connection);
