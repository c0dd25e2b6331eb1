/* The one place that reads the time. */
#pragma once

#include <stdint.h>

struct moment {
    int64_t wall_ms;      /* may step either way */
    int64_t monotonic_ms; /* never steps, and counts time spent suspended */
};

struct moment clock_now(void);
