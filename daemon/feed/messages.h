/* Puts a client's WebSocket messages together, and hands each to the part that answers it. */
#pragma once

#include "daemon/feed/state.h"

void messages_receive(struct connection *connection, struct text piece, bool last);
