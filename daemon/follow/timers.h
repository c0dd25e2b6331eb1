/* A follower's times. Each part asks, on every tick, for the next one that it needs. */
#pragma once

#include "base/dice.h"
#include "daemon/follow/relay_clock.h"
#include "validator/ledger.h"

struct timers {
    struct moment now;
    struct relay_clock clock;
    struct dice dice;
    bool paused; /* we are not reading, so the relay's deadlines stand still */

    void (*wake)(void *context);
    void *context;

    /* Private. */
    int64_t due_ms, inattentive_ms;
    bool ticking;
};

/* True when we were frozen since the last call. */
bool timers_set(struct timers *timers, struct moment now);

/* Between the two, nothing calls `wake`. The second returns when the next tick is due. */
void timers_begin_tick(struct timers *timers);
int64_t timers_end_tick(struct timers *timers);

/* Seconds on the relay's clock. */
int64_t timers_relay_time(const struct timers *timers);

/* `least`, doubled for each failure up to `most`, less up to half by chance. */
int64_t timers_backoff(struct timers *timers, uint64_t failures, int64_t least, int64_t most);
int64_t timers_retry_at(struct timers *timers, unsigned failures);

/* Asks for a tick at once, or by then; timers_reached does so unless that time has come. */
void timers_wake(struct timers *timers);
void timers_wake_at(struct timers *timers, int64_t monotonic_ms);
bool timers_reached(struct timers *timers, int64_t monotonic_ms);

/* For the relay's deadlines: a clock that stands while we are paused or frozen. */
int64_t timers_attentive_ms(const struct timers *timers);
bool timers_overdue(struct timers *timers, int64_t attentive_ms);
