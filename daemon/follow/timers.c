#include "daemon/follow/timers.h"

#include "daemon/follow/bounds.h"

bool timers_set(struct timers *timers, struct moment now)
{
    int64_t elapsed = now.monotonic_ms - timers->now.monotonic_ms;
    bool frozen = elapsed > 2 * (int64_t)HEARTBEAT;
    if (timers->paused || frozen)
        timers->inattentive_ms += timers->paused ? elapsed : elapsed - HEARTBEAT;
    timers->now = now;
    return frozen;
}

void timers_begin_tick(struct timers *timers)
{
    timers->ticking = true;
    timers->due_ms = timers->now.monotonic_ms + HEARTBEAT;
}

int64_t timers_end_tick(struct timers *timers)
{
    timers->ticking = false;
    return later(timers->due_ms, timers->now.monotonic_ms);
}

int64_t timers_relay_time(const struct timers *timers)
{
    return relay_clock_ms(&timers->clock, timers->now) / 1000;
}

int64_t timers_backoff(struct timers *timers, uint64_t failures, int64_t least, int64_t most)
{
    int64_t pause = failures < 32 && least << failures < most ? least << failures : most;
    return pause - (int64_t)dice_below(&timers->dice, (uint64_t)(pause / 2 + 1));
}

int64_t timers_retry_at(struct timers *timers, unsigned failures)
{
    return timers->now.monotonic_ms +
           timers_backoff(timers, failures, RETRY_PAUSE_MIN, RETRY_PAUSE_MAX);
}

void timers_wake(struct timers *timers)
{
    timers_wake_at(timers, 0);
}

void timers_wake_at(struct timers *timers, int64_t monotonic_ms)
{
    if (monotonic_ms >= timers->due_ms)
        return;
    timers->due_ms = monotonic_ms;
    if (!timers->ticking)
        timers->wake(timers->context);
}

bool timers_reached(struct timers *timers, int64_t monotonic_ms)
{
    if (timers->now.monotonic_ms >= monotonic_ms)
        return true;
    timers_wake_at(timers, monotonic_ms);
    return false;
}

int64_t timers_attentive_ms(const struct timers *timers)
{
    return timers->now.monotonic_ms - timers->inattentive_ms;
}

bool timers_overdue(struct timers *timers, int64_t attentive_ms)
{
    return !timers->paused && timers_reached(timers, attentive_ms + timers->inattentive_ms);
}
