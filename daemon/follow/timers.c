/* The follower's times. Each part asks, on every tick, for the next one that it needs. */
#include "base/log.h"
#include "daemon/follow/state.h"

void follower_set_time(struct follower *follower, struct moment now)
{
    if (follower->paused)
        follower->paused_ms += now.monotonic_ms - follower->now.monotonic_ms;
    if (now.monotonic_ms - follower->now.monotonic_ms > 2 * (int64_t)HEARTBEAT) {
        /* We were frozen, so what we read next may have been sent long ago. */
        follower->backlogged = true;
        follower->pinged_since_pause = false;
        follower->ping_ms = 0;
    }
    follower->now = now;
    if (relay_clock_stepped(&follower->clock, now)) {
        log_line(LOG_WARNING, "%s: the system clock stepped, so its clock is read again",
                 follower->url.name);
        follower->meeting.due_ms = 0;
        follower_wake(follower);
    }
}

int64_t follower_time(const struct follower *follower)
{
    return relay_clock_ms(&follower->clock, follower->now) / 1000;
}

uint64_t follower_random(struct follower *follower)
{
    return dice_roll(&follower->dice);
}

int64_t follower_backoff(struct follower *follower, uint64_t failures, int64_t least, int64_t most)
{
    int64_t pause = failures < 32 && least << failures < most ? least << failures : most;
    return pause - (int64_t)(follower_random(follower) % (uint64_t)(pause / 2 + 1));
}

int64_t follower_retry_at(struct follower *follower, unsigned failures)
{
    return follower->now.monotonic_ms +
           follower_backoff(follower, failures, RETRY_PAUSE_MIN, RETRY_PAUSE_MAX);
}

void follower_due(struct follower *follower, int64_t monotonic_ms)
{
    if (monotonic_ms >= follower->due_ms)
        return;
    follower->due_ms = monotonic_ms;
    if (!follower->ticking)
        follower->hooks.wake(follower->hooks.context);
}

bool follower_reached(struct follower *follower, int64_t monotonic_ms)
{
    if (follower->now.monotonic_ms >= monotonic_ms)
        return true;
    follower_due(follower, monotonic_ms);
    return false;
}

int64_t follower_attentive_ms(const struct follower *follower)
{
    return follower->now.monotonic_ms - follower->paused_ms;
}

void follower_expect(struct follower *follower, int64_t deadline)
{
    if (!follower->paused)
        follower_due(follower, deadline + follower->paused_ms);
}

bool follower_overdue(struct follower *follower, int64_t deadline)
{
    return !follower->paused && follower_reached(follower, deadline + follower->paused_ms);
}
