/*
 * The built-in relay's clock, which never goes back, and its record of when it was out of service.
 * It has no timer: its owner asks it for ticks, and submits them to the writer.
 */
#pragma once

#include "base/clock.h"
#include "daemon/ingest/requests.h"

/* Its times are milliseconds, on our clock unless they say otherwise. */
struct club_clock {
    int64_t relay;
    int64_t offset;             /* our clock, less the monotonic one */
    int64_t step, step_seen_at; /* the system clock's offset while we doubt it, and since when */
    bool doubting;
    int64_t latest;        /* the most that our clock has read */
    int64_t served_until;  /* when the last tick was sent that came back in time */
    int64_t tick_due;      /* monotonic; when the next tick, or the one in flight, was to be sent */
    bool ticking;          /* one is in flight */
    int64_t ticked_at;     /* when it was sent */
    struct span outage;    /* in seconds, that the writer has yet to commit; or from NEVER */
    struct span submitted; /* what the tick in flight tells of it */
    int64_t logged_until;  /* in seconds */
};

/*
 * Inside a transaction, once the writer knows the relay. `served_until` is struct alive's: the time
 * since then was an outage.
 */
void club_clock_init(struct club_clock *clock, struct store *store, const char *name,
                     int64_t served_until, struct moment now);

struct arrival club_clock_arrival(struct club_clock *clock, struct moment now);

/* A move that came at that monotonic time has failed, or has waited too long. */
void club_clock_delayed(struct club_clock *clock, int64_t since_ms, struct moment now);

/*
 * Fills a REQUEST_TICK, unless one is in flight or `tick_due` has not come. It must follow every
 * event that was admitted before it, and be `impatient`. Answer with club_clock_ticked.
 */
bool club_clock_tick(struct club_clock *clock, struct moment now, struct request *tick);
void club_clock_ticked(struct club_clock *clock, bool committed, struct moment now);

/* Appends the `sankid` member of NIP-11, which tells other validators when they can rely on us. */
void club_clock_describe(const struct club_clock *clock, struct store *store, struct buffer *out);
