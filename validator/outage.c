/* Whether a player lost on time because the relay was out of service. */
#include "kernel/session/clock.h"
#include "validator/judging.h"

static bool would_flag(struct time_control control, struct sanki_clock clock, int64_t elapsed)
{
    return !s2_run(control, &clock, (uint64_t)elapsed);
}

/*
 * An outage takes from the player on move the time until he can be back. It cost him the game if
 * he then had less left than outages had taken from him so far.
 */
struct span outage_that_flagged(const struct judging *judging, int loser)
{
    const struct record *record = &judging->record;
    const struct ledger_entry *outage = record->ledger.entries;
    const struct ledger_entry *end = outage + record->ledger.count;
    struct time_control control = {record->play.periods, record->play.period_count};
    struct sanki_clock clock = {.remaining = control.periods[0].duration};
    size_t length = chain_length(&judging->chain);
    int64_t anchor = (int64_t)record->play.start;
    int64_t counted_to = anchor;
    int64_t taken = 0;
    while (outage < end && outage->fact != FACT_OUTAGE)
        outage++;

    for (size_t slot = 0; slot <= length; slot++) {
        int64_t moved = slot < length ? later(anchor, chain_timing(&judging->chain, slot)) : NEVER;
        bool on_move = (int)(slot % 2) == loser;
        for (; outage < end && outage->fact == FACT_OUTAGE && outage->span.from < moved; outage++) {
            int64_t from = later(later(outage->span.from, anchor), counted_to);
            int64_t until = earlier(outage->span.until + RECONNECTING, moved);
            if (on_move && until > from && !would_flag(control, clock, from - anchor)) {
                taken += until - from;
                counted_to = until;
                if (would_flag(control, clock, until - anchor + taken))
                    return outage->span;
            }
            if (outage->span.until + RECONNECTING > moved)
                break; /* it reaches into the next turn */
        }
        if (moved == NEVER || (on_move && !s2_charge(control, &clock, (uint64_t)(moved - anchor))))
            break;
        anchor = moved;
    }
    return (struct span){NEVER, NEVER};
}
