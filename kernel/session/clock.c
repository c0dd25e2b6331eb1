#include "kernel/session/clock.h"

bool time_control_valid(struct time_control control)
{
    for (size_t i = 0; i < control.count; i++) {
        const struct sanki_period *period = &control.periods[i];
        if (period->duration >= SANKI_TIME_LIMIT || period->increment >= SANKI_TIME_LIMIT ||
            period->plies > INT32_MAX || (period->duration == 0 && period->plies == 0))
            return false;
    }
    return control.count > 0 && control.count <= INT32_MAX;
}

static struct sanki_clock fresh_period(struct time_control control, uint32_t period)
{
    return (struct sanki_clock){control.periods[period].duration, period, 0};
}

bool s2_run(struct time_control control, struct sanki_clock *clock, uint64_t elapsed)
{
    while (clock->period < control.count) {
        const struct sanki_period *period = &control.periods[clock->period];
        uint64_t available = clock->remaining + (period->plies ? period->increment : 0);
        if (elapsed <= available) {
            clock->remaining = available - elapsed;
            return true;
        }
        if (period->plies || clock->period + 1 == control.count)
            break;
        elapsed -= available;
        *clock = fresh_period(control, clock->period + 1);
    }
    clock->remaining = 0;
    return false;
}

bool s2_charge(struct time_control control, struct sanki_clock *clock, uint64_t elapsed)
{
    if (!s2_run(control, clock, elapsed))
        return false;
    const struct sanki_period *period = &control.periods[clock->period];
    clock->plies_in_period++;
    if (!period->plies)
        clock->remaining += period->increment;
    else if (clock->plies_in_period >= period->plies)
        *clock = fresh_period(control, clock->period + (clock->period + 1 < control.count));
    return true;
}
