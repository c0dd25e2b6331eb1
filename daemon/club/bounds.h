/* What bounds those who write to the built-in relay. */
#pragma once

enum {
    EVENT_TAGS_MAX = 2000,

    /* Below, an event counts as one, and one more for each so many of its bytes and its tags. */
    WEIGHT_BYTES = 1024,
    WEIGHT_TAGS = 16,

    /*
     * Events that await their OK. Reading pauses at either bound, but never for a connection that
     * has none: a flood cannot keep a move from being timed.
     */
    IN_FLIGHT_MAX = 256,
    IN_FLIGHT_TOTAL_MAX = 1024,

    /* New events on one account: see quota.h. */
    WRITE_BURST = 2000,
    WRITES_PER_SECOND = 10,
    WRITERS_REMEMBERED = 30000
};
