/* Lets clients in, and chooses who gives way when every place is taken. */
#pragma once

#include "daemon/feed/state.h"

/* Accepts those who wait, for a part of a turn. */
void listener_accept(struct feed *feed);

/* Whether it may be a WebSocket, for which another may be closed. It has joined its origin. */
bool listener_make_room_for(const struct connection *newcomer);
