/* The listening socket. We accept for libwebsockets, which would spin with no descriptor free. */
#pragma once

#include "daemon/feed/state.h"

/* Binds the configured address and sets feed->port. -1 after appending why to `error`. */
int listener_bind(struct feed *feed, struct buffer *error);

/* When the socket is readable. */
void listener_accept(struct feed *feed);
