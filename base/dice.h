/* SplitMix64: repeatable choices, not secrets. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct dice {
    uint64_t state;
};

static inline uint64_t scramble(uint64_t z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

static inline uint64_t dice_roll(struct dice *dice)
{
    return scramble(dice->state += 0x9e3779b97f4a7c15U);
}

/* From 0 to bound - 1; 0 when the bound is. */
static inline uint64_t dice_below(struct dice *dice, uint64_t bound)
{
    return bound > 0 ? dice_roll(dice) % bound : 0;
}

static inline bool dice_chance(struct dice *dice, uint64_t percent)
{
    return dice_below(dice, 100) < percent;
}
