#include "daemon/club/clock.h"

#include "base/log.h"
#include "base/time_text.h"
#include "storage/ledger.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* A change of the system clock by more than this is a step, not a correction of drift. */
    STEP_MS = 2000,
    /* Following a step forward can't be undone, so it must last. */
    STEP_BELIEVED_AFTER_MS = 120000,
    /* It divides a second, so that a verdict waits for no tick once its second has come. */
    TICK_INTERVAL_MS = 250,
    /* A tick that takes longer from when it was due shows that a move would have too. */
    SERVICE_DELAY_MAX_MS = 1000
};

static const struct span no_outage = {NEVER, -1};

static void note_outage(struct club_clock *clock, int64_t from_ms)
{
    clock->outage.from = earlier(clock->outage.from, earlier(from_ms, clock->latest) / 1000);
    clock->outage.until = later(clock->outage.until, clock->latest / 1000);
}

static void read_clock(struct club_clock *clock, struct moment now)
{
    int64_t offset = now.wall_ms - now.monotonic_ms;
    bool stepped = llabs(offset - clock->offset) > STEP_MS;
    if (stepped && (!clock->doubting || llabs(offset - clock->step) > STEP_MS)) {
        clock->step = offset;
        clock->step_seen_at = now.monotonic_ms;
        log_line(LOG_WARNING,
                 "the system clock stepped by %lld s; the relay's clock follows if that lasts %d s",
                 (long long)(offset - clock->offset) / 1000, STEP_BELIEVED_AFTER_MS / 1000);
    }
    clock->doubting = stepped && now.monotonic_ms - clock->step_seen_at < STEP_BELIEVED_AFTER_MS;
    if (!clock->doubting)
        clock->offset = offset;
    int64_t reading = now.monotonic_ms + clock->offset;
    clock->latest = later(clock->latest, reading);
    /* Whichever clock is right, players who go by the other have their moves refused. */
    if (stepped || clock->latest - reading > STEP_MS)
        note_outage(clock, clock->served_until);
}

void club_clock_init(struct club_clock *clock, struct store *store, const char *name,
                     int64_t served_until, struct moment now)
{
    struct relay_record relay = {0};
    store_relay_named(store, name, &relay);
    int64_t read = later(relay.scanned_at, store_last_received(store, relay.no));
    *clock = (struct club_clock){.relay = relay.no,
                                 .offset = now.wall_ms - now.monotonic_ms,
                                 .latest = later(read * 1000, now.wall_ms),
                                 .tick_due = now.monotonic_ms,
                                 .outage = no_outage,
                                 .logged_until = -1};
    clock->served_until = clock->latest;
    if (later(served_until, read) > 0)
        note_outage(clock, later(served_until, read) * 1000);
    if (read > now.wall_ms / 1000 + 1)
        log_line(LOG_WARNING,
                 "the system clock is %lld s behind what the relay's clock has read, which never "
                 "goes back: games are refused until it catches up",
                 (long long)(read - now.wall_ms / 1000));
}

struct arrival club_clock_arrival(struct club_clock *clock, struct moment now)
{
    read_clock(clock, now);
    return (struct arrival){clock->relay, WAY_PUSHED, clock->latest / 1000, clock->latest / 1000};
}

void club_clock_delayed(struct club_clock *clock, int64_t since_ms, struct moment now)
{
    read_clock(clock, now);
    note_outage(clock, since_ms + clock->offset);
}

static bool is_overdue(const struct club_clock *clock, struct moment now)
{
    return now.monotonic_ms - clock->tick_due > SERVICE_DELAY_MAX_MS;
}

/* With one tick in flight at a time, none can prove a second before we know how it was served. */
bool club_clock_tick(struct club_clock *clock, struct moment now, struct request *tick)
{
    if (clock->ticking || now.monotonic_ms < clock->tick_due)
        return false;
    read_clock(clock, now);
    if (is_overdue(clock, now)) {
        note_outage(clock, clock->served_until);
        clock->tick_due = now.monotonic_ms;
    }
    clock->ticking = true;
    clock->ticked_at = clock->latest;
    clock->submitted = clock->outage;
    *tick =
        (struct request){REQUEST_TICK, .tick = {clock->relay, clock->latest / 1000, clock->outage}};
    return true;
}

static void log_outage(struct club_clock *clock, struct span outage)
{
    if (outage.from > clock->logged_until + 1)
        log_line(LOG_WARNING,
                 "the relay was out of service from %s for %s: nobody who had no time to spare "
                 "loses on time by it",
                 time_text(outage.from).text,
                 duration_text(later(1, outage.until - outage.from)).text);
    clock->logged_until = outage.until;
}

void club_clock_ticked(struct club_clock *clock, bool committed, struct moment now)
{
    struct span told = clock->submitted;
    clock->ticking = false;
    if (committed && told.from != NEVER)
        log_outage(clock, told);
    if (committed && told.from == clock->outage.from && told.until == clock->outage.until)
        clock->outage = no_outage;
    read_clock(clock, now);
    if (committed && !is_overdue(clock, now))
        clock->served_until = clock->ticked_at;
    else
        note_outage(clock, clock->served_until);

    int64_t reading = now.monotonic_ms + clock->offset;
    bool behind = committed && clock->ticked_at / 1000 < reading / 1000;
    clock->tick_due =
        now.monotonic_ms + (behind ? 0 : TICK_INTERVAL_MS - reading % TICK_INTERVAL_MS);
}

void club_clock_describe(const struct club_clock *clock, struct store *store, struct buffer *out)
{
    struct span outages[NIP11_OUTAGES_MAX];
    store_begin_reading(store);
    int64_t since = store_unbroken_since(store, clock->relay);
    size_t count = store_last_spans(store, clock->relay, FACT_OUTAGE, outages, COUNT_OF(outages));
    out->failed |= !store_commit(store);
    buffer_printf(out,
                  ",\"sankid\":{\"keeps_evidence\":true,\"clock_since\":%" PRId64
                  ",\"outages_until\":%" PRId64 ",\"outages\":[",
                  since, earlier(clock->served_until / 1000, clock->outage.from - 1));
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s[%" PRId64 ",%" PRId64 "]", i ? "," : "", outages[i].from,
                      outages[i].until);
    buffer_add_string(out, "]}");
}
