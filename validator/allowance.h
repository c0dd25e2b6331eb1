/* The time that a player really has. */
#pragma once

#include "kernel/sanki.h"

/*
 * The most seconds that the next move may take: what is on the clock, a byōyomi period's time for
 * one move, and the later periods that it would run on into. The clock must not have flagged.
 */
static inline uint64_t clock_allowance(const struct sanki_session *play, struct sanki_clock clock)
{
    uint64_t seconds = clock.remaining;
    size_t period = clock.period;
    while (!play->periods[period].plies && period + 1 < play->period_count)
        seconds += play->periods[++period].duration;
    return seconds + (play->periods[period].plies ? play->periods[period].increment : 0);
}
