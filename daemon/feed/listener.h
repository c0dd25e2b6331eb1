/* The listening socket. We accept for libwebsockets, which would spin with no descriptor free. */
#pragma once

#include "daemon/feed/state.h"

/* When the socket is readable. */
void listener_accept(struct feed *feed);
