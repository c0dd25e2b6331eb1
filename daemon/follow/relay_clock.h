/* A relay's time, never overestimated: horizons and proofs are dated by it. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

/* {0} has no reading, and gives our wall clock. */
struct relay_clock {
    bool read, dated;
    int64_t read_at; /* monotonic */
    int64_t offset;  /* the relay's milliseconds less our monotonic ones, at the least */

    bool watched;
    int64_t wall_offset; /* the same for our wall clock, to notice its steps */
    int64_t doubted_until;
};

/* Notes an HTTP answer to a request made at `asked_ms`. `date` is 0 if it bore none. */
void relay_clock_read(struct relay_clock *clock, int64_t date, int64_t asked_ms, struct moment now);

/* True, once, when our wall clock has stepped since the last call. */
bool relay_clock_stepped(struct relay_clock *clock, struct moment now);

/* The last reading carried forward, in milliseconds, whatever our wall clock has done since. */
int64_t relay_clock_own_ms(const struct relay_clock *clock, struct moment now);

/* The earlier of that and our wall clock. */
int64_t relay_clock_ms(const struct relay_clock *clock, struct moment now);
