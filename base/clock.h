/* The time, for all that the daemon decides or records. */
#pragma once

#include <stdint.h>

struct moment {
    int64_t wall_ms;      /* may step either way */
    int64_t monotonic_ms; /* never steps, and counts time spent suspended */
};

struct moment clock_now(void);
