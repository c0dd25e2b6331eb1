/* One WebSocket to sankid, and whoever talks on it. */
#pragma once

#include "base/buffer.h"
#include "nostr/url.h"

struct talker {
    void *context;
    /* Appends the next message. False when there is none until it hears more, or time passes. */
    bool (*speak)(void *context, struct buffer *out);
    void (*hear)(void *context, struct text message);
    bool (*is_over)(const void *context);
};

/* False when the socket closed or fell silent before the talker was done. */
bool dialogue_run(const struct relay_url *url, struct talker talker);
