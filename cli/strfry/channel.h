/* Lines to and from another process, never waiting past a deadline on base/clock.h's clock. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"

enum {
    CHANNEL_LINE_MAX = 1 << 20
};

/* {0} is closed. */
struct channel {
    bool open;
    int in, out; /* non-blocking; may be one socket */
    struct buffer received;
    size_t taken;
};

void channel_open(struct channel *channel, int in, int out);
void channel_close(struct channel *channel);

/* Both are false at the deadline, or when the other end is gone or sends too long a line. */
bool channel_send(struct channel *channel, struct text line, int64_t deadline);

/* The line lasts until the next call. */
bool channel_receive(struct channel *channel, struct text *line, int64_t deadline);
