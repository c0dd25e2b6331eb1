/* The message ["WATCH",id,...]. */
#pragma once

#include "base/hex.h"

enum {
    WATCHED_MAX = 24
};

struct watch_request {
    struct id ids[WATCHED_MAX];
    size_t count;
    const char *fault; /* the text of a NOTICE, or NULL */
};

/* False when the message is not a WATCH at all. */
bool watch_request_read(struct watch_request *request, struct text message);
