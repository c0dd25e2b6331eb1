/* A burst and then a steady pace. The state is the monotonic time by which all is paid off. */
#pragma once

#include <stdint.h>

struct rate {
    int64_t burst, each_ms;
};

static inline int64_t rate_left(struct rate rate, int64_t paid_off, int64_t now)
{
    return paid_off > now ? rate.burst - (paid_off - now + rate.each_ms - 1) / rate.each_ms
                          : rate.burst;
}

/* Returns the new state. A negative amount is a refund. */
static inline int64_t rate_charge(struct rate rate, int64_t paid_off, int64_t amount, int64_t now)
{
    return (paid_off > now ? paid_off : now) + amount * rate.each_ms;
}
