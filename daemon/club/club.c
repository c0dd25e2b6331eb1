#include "daemon/club/club.h"

#include "base/log.h"
#include "daemon/ingest/item.h"
#include "storage/inquiries.h"

#include <libwebsockets.h>
#include <stdlib.h>

enum {
    /* A change of the system clock by more than this is a step, not a correction of drift. */
    STEP_MS = 2000,
    /* Following a step forward flags every running game and can't be undone, so it must last. */
    STEP_BELIEVED_AFTER_MS = 120000,
    RETRY_MS = 1000
};

struct club {
    lws_sorted_usec_list_t timer;
    struct daemon *daemon;
    int64_t no;
    int64_t offset_ms;             /* our clock, less the monotonic one */
    int64_t step_ms, step_seen_at; /* the system clock's offset while we doubt it, and since when */
    int64_t latest;                /* the greatest second that our clock has read */
    int64_t reported;              /* the last second that the core was told had come */
    bool stopped;
};

static int64_t read_clock_ms(struct club *relay)
{
    struct moment now = clock_now();
    int64_t offset = now.wall_ms - now.monotonic_ms;
    if (llabs(offset - relay->offset_ms) <= STEP_MS) {
        relay->offset_ms = offset;
        relay->step_seen_at = 0;
    } else if (!relay->step_seen_at || llabs(offset - relay->step_ms) > STEP_MS) {
        relay->step_ms = offset;
        relay->step_seen_at = now.monotonic_ms;
        log_line(LOG_WARNING,
                 "the system clock stepped by %lld s; the relay's clock follows if that lasts %d s",
                 (long long)(offset - relay->offset_ms) / 1000, STEP_BELIEVED_AFTER_MS / 1000);
    } else if (now.monotonic_ms - relay->step_seen_at >= STEP_BELIEVED_AFTER_MS) {
        relay->offset_ms = offset;
    }
    int64_t clock_ms = now.monotonic_ms + relay->offset_ms;
    if (clock_ms / 1000 > relay->latest)
        relay->latest = clock_ms / 1000;
    return clock_ms;
}

struct arrival club_arrival(struct club *relay)
{
    read_clock_ms(relay);
    return (struct arrival){relay->no, WAY_PUSHED, relay->latest, relay->latest};
}

static void on_timer(lws_sorted_usec_list_t *timer)
{
    club_wake(lws_container_of(timer, struct club, timer));
}

static void wake_in(struct club *relay, int64_t delay_ms)
{
    lws_sul_schedule(relay->daemon->lws, 0, &relay->timer, on_timer, delay_ms * LWS_US_PER_MS);
}

/* Everything admitted before this second is ahead of the report in the pipeline. */
static bool report_time(struct club *relay)
{
    struct item *item =
        item_of_request(&(struct request){REQUEST_SCAN, .scan = {relay->no, relay->latest}});
    if (!item)
        return false;
    item->urgent = true;
    relay->reported = relay->latest;
    pipeline_submit(relay->daemon->pipeline, item);
    return true;
}

void club_wake(struct club *relay)
{
    struct store *store = relay->daemon->store;
    while (!relay->stopped) {
        store_begin(store);
        int64_t due = store_next_inquiry(store, relay->no, relay->reported);
        bool read = store_commit(store);
        int64_t now_ms = read_clock_ms(relay);
        if (read && due < 0)
            return;
        if (read && due > relay->latest) {
            int64_t delay_ms = due - relay->latest > 60 ? 60000 : due * 1000 - now_ms;
            wake_in(relay, delay_ms);
            return;
        }
        if (!read || !report_time(relay)) {
            wake_in(relay, RETRY_MS);
            return;
        }
    }
}

struct club *club_create(struct daemon *daemon, struct buffer *error)
{
    struct relay_record record = {0};
    store_begin(daemon->store);
    store_relay_named(daemon->store, daemon->config->public_url.name, &record);
    int64_t received = store_last_received(daemon->store, record.no);
    if (!store_commit(daemon->store)) {
        buffer_printf(error, "cannot read %s: %s", daemon->database, store_error(daemon->store));
        return NULL;
    }
    struct club *relay = malloc(sizeof *relay);
    if (!relay)
        return NULL;
    struct moment now = clock_now();
    *relay = (struct club){
        .daemon = daemon,
        .no = record.no,
        .offset_ms = now.wall_ms - now.monotonic_ms,
        .latest = received > record.scanned_at ? received : record.scanned_at,
        .reported = -1,
    };
    if (relay->latest > now.wall_ms / 1000 + 1)
        log_line(LOG_WARNING,
                 "the system clock is %lld s behind what the relay's clock has read, which never "
                 "goes back: games are refused until it catches up",
                 (long long)(relay->latest - now.wall_ms / 1000));
    wake_in(relay, 1);
    return relay;
}

void club_stop(struct club *relay)
{
    relay->stopped = true;
    lws_sul_cancel(&relay->timer);
}

void club_destroy(struct club *relay)
{
    free(relay);
}
