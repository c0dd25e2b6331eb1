/* Times and durations as people read them. */
#pragma once

#include <stdint.h>

/* Returned by value, like id_hex. */
struct time_text {
    char text[40];
};

/* "2027-01-02 12:39:10 UTC". */
struct time_text time_text(int64_t seconds);

/* "45 s", "3 min 20 s", "2 h 5 min" or "3 d 4 h". */
struct time_text duration_text(int64_t seconds);
