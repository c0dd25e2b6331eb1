/* S2: clock accounting (II.4). */
#pragma once

#include "kernel/sanki.h"

struct time_control {
    const struct sanki_period *periods;
    size_t count;
};

bool time_control_valid(struct time_control control);

static inline uint64_t s2_elapsed(uint64_t anchor, uint64_t timing)
{
    return timing > anchor ? timing - anchor : 0;
}

/* The boundary of the next slot. A premove never rewinds it. */
static inline uint64_t s2_next_anchor(uint64_t anchor, uint64_t timing)
{
    return anchor + s2_elapsed(anchor, timing);
}

/*
 * Lets time pass on a clock without ending the ply: `remaining` is then all the time that is left
 * for it, a quota period's increment included. False, with none left, when the clock flags.
 */
bool s2_run(struct time_control control, struct sanki_clock *clock, uint64_t elapsed);

/* Charges one whole ply. False, with no time left, when the clock flags. */
bool s2_charge(struct time_control control, struct sanki_clock *clock, uint64_t elapsed);
