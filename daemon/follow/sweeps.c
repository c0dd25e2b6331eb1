/* Reads the relay's history, what came while we were away, and every so often the last moments. */
#include "base/log.h"
#include "base/sha256.h"
#include "daemon/follow/state.h"
#include "daemon/ingest/item.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Conclusions come last, so that each finds its evidence waiting and is judged once. */
static const unsigned groups[] = {KINDS_SETUP, KINDS_PLY, KINDS_ATTESTATION, KINDS_CONCLUSION};

enum {
    GROUP_OF_ATTESTATIONS = 2,
    /* A history that fails this often in a row no longer holds back inquiries. */
    PATIENCE = 2
};

/* The numbers of a saved position, in order. */
enum saved {
    POSITION,
    TIMESTAMPERS,
    ALL_ATTESTATIONS,
    RUNNING,
    CUT,
    BEGUN_AT,
    FLOOR,
    GROUP,
    UNTIL,
    SAVED_COUNT
};

static void save(struct follower *follower)
{
    const struct sweeps *sweeps = &follower->sweeps;
    const struct sweep *deep = &sweeps->deep;
    const uint64_t numbers[SAVED_COUNT] = {
        [POSITION] = (uint64_t)sweeps->position,
        [TIMESTAMPERS] = sweeps->timestampers,
        [ALL_ATTESTATIONS] = sweeps->all_attestations,
        [RUNNING] = deep->running,
        [CUT] = deep->cut,
        [BEGUN_AT] = (uint64_t)deep->begun_at,
        [FLOOR] = deep->floor,
        [GROUP] = deep->group,
        [UNTIL] = deep->until,
    };
    struct request request = {REQUEST_CURSOR, .cursor.relay = follower->relay};
    char *text = request.cursor.position;
    size_t size = 0;
    for (size_t i = 0; i < SAVED_COUNT; i++)
        size +=
            (size_t)snprintf(text + size, RELAY_POSITION_MAX - size, "%" PRIu64 " ", numbers[i]);
    follower_submit(follower, item_of_request(&request));
}

void sweeps_load(struct follower *follower, const char *position)
{
    uint64_t numbers[SAVED_COUNT];
    follower->sweeps.position = -1;
    for (size_t i = 0; i < SAVED_COUNT; i++) {
        char *end;
        numbers[i] = strtoull(position, &end, 10);
        if (end == position)
            return;
        position = end;
    }
    if (numbers[GROUP] > COUNT_OF(groups))
        return;
    follower->sweeps = (struct sweeps){
        .position = (int64_t)numbers[POSITION],
        .timestampers = numbers[TIMESTAMPERS],
        .all_attestations = numbers[ALL_ATTESTATIONS],
        .deep = {.running = numbers[RUNNING],
                 .cut = numbers[CUT],
                 .begun_at = (int64_t)numbers[BEGUN_AT],
                 .floor = numbers[FLOOR],
                 .group = (unsigned)numbers[GROUP],
                 .until = numbers[UNTIL]},
    };
}

static void start(struct follower *follower, struct sweep *sweep, int64_t floor)
{
    *sweep = (struct sweep){
        .running = true,
        .begun_at = follower_time(follower),
        .floor = floor > 0 ? (uint64_t)floor : 0,
        .until = FOREVER,
    };
}

static void plan(struct follower *follower)
{
    struct sweeps *sweeps = &follower->sweeps;
    struct sweep *deep = &sweeps->deep;
    int64_t now = follower_time(follower);
    /* A clock that ran ahead dated it, so there is no telling how long we were away. */
    if (sweeps->position > now + CATCH_UP_MARGIN) {
        sweeps->position = -1;
        deep->running = false;
    }
    sweeps->recent_ms = 0;
    if (deep->running && (deep->group > 0 || deep->until != FOREVER)) {
        /* While we were away, old events may have been added where it has already been. */
        deep->cut = true;
    } else {
        start(follower, deep,
              deep->running ? (int64_t)deep->floor : sweeps->position - CATCH_UP_MARGIN);
        sweeps->position = now;
        sweeps->recent_ms = follower->now.monotonic_ms + REQUERY_INTERVAL;
    }
    /* If it is a page of ours that breaks the connection, inquiries get their turn first. */
    if (sweeps->interruptions >= PATIENCE) {
        deep->failures = sweeps->interruptions;
        deep->retry_ms = follower_retry_at(follower, sweeps->interruptions);
        sweeps->recent_ms = sweeps->recent_ms ? sweeps->recent_ms : deep->retry_ms;
    }

    uint64_t digest;
    struct text timestampers = buffer_text(&follower->timestampers);
    memcpy(&digest, sha256(timestampers.bytes, timestampers.size).bytes, sizeof digest);
    if (digest != sweeps->timestampers) {
        sweeps->timestampers = digest;
        sweeps->all_attestations = true;
        if (deep->group >= GROUP_OF_ATTESTATIONS) {
            deep->group = GROUP_OF_ATTESTATIONS;
            deep->until = FOREVER;
        }
    }
    sweeps->planned = true;
    save(follower);
}

static void ask_group(struct follower *follower, struct sweep *sweep)
{
    struct query *query = &sweep->query;
    struct selection selection = {.kinds = groups[sweep->group], .until = sweep->until};
    bool attestations = sweep->group == GROUP_OF_ATTESTATIONS;
    query_begin(follower, query, sweep->begun_at);
    if (sweep == &follower->sweeps.recent) {
        /* Events dated far ahead need not be read every half minute until then. */
        selection.since = sweep->floor;
        selection.until = (uint64_t)sweep->begun_at + CATCH_UP_MARGIN;
    } else if (!attestations || !follower->sweeps.all_attestations) {
        query->floor = sweep->floor;
    }
    if (attestations) {
        buffer_add(&query->pool, follower->timestampers.bytes, follower->timestampers.size);
        selection.lists[LIST_AUTHORS] = slice_close(&query->pool, 0);
    }
    if (!attestations || follower->timestampers.size > 0)
        query_add(query, (struct part){.selection = selection});
    query->reached = selection.until;
    query_resume(follower, query);
}

/* Moves it on, and says whether its place has changed. It stops running at its end. */
static bool advance(struct follower *follower, struct sweep *sweep)
{
    struct query *query = &sweep->query;
    bool moved = false;
    if (query->state == QUERY_FAILED && sweep->retry_ms == 0) {
        sweep->retry_ms = follower_retry_at(follower, sweep->failures++);
        follower->inquirer.stale = true;
    }
    if (query->state == QUERY_FAILED && follower_reached(follower, sweep->retry_ms)) {
        sweep->retry_ms = 0;
        query_resume(follower, query);
    }
    if (query->state != QUERY_IDLE) {
        moved = query->reached != sweep->until || query->state == QUERY_ENDED;
        sweep->until = query->reached;
        sweep->cut |= query->cut;
    }
    if (query->state == QUERY_ENDED) {
        query_finish(follower, query);
        sweep->group++;
        sweep->until = FOREVER;
    }
    if (moved)
        sweep->failures = 0;
    sweep->running = sweep->group < COUNT_OF(groups);
    if (sweep->running && query->state == QUERY_IDLE &&
        follower_reached(follower, sweep->retry_ms)) {
        sweep->retry_ms = 0;
        ask_group(follower, sweep);
    }
    return moved;
}

static void take_scan_commit(struct item *item)
{
    struct follower *follower = item->owner;
    follower->sweeps.proving = false;
    follower_wake(follower);
    follower_release(item);
}

static void end_deep(struct follower *follower)
{
    struct sweep *deep = &follower->sweeps.deep;
    follower->sweeps.all_attestations = false;
    follower->sweeps.interruptions = 0;
    follower->sweeps.unstored = follower->items_in_flight;
    follower->inquirer.stale = true;
    if (deep->floor == 0 && !deep->cut && deep->begun_at <= follower_time(follower)) {
        live_report(follower);
        struct item *report = item_of_request(
            &(struct request){REQUEST_SCAN, .scan = {follower->relay, deep->begun_at}});
        if (report) {
            report->urgent = true;
            report->done = take_scan_commit;
            follower->sweeps.proving = follower_submit(follower, report);
        }
    }
    log_line(LOG_INFO, "%s: caught up%s", follower->url.name,
             deep->cut ? ", with gaps: each game will be fetched by itself" : "");
}

void sweeps_tick(struct follower *follower)
{
    struct sweeps *sweeps = &follower->sweeps;
    struct sweep *recent = &sweeps->recent;
    if (!sweeps->planned)
        plan(follower);
    if (sweeps->deep.running && advance(follower, &sweeps->deep)) {
        if (!sweeps->deep.running)
            end_deep(follower);
        save(follower);
    }

    if (!recent->running && follower_reached(follower, sweeps->recent_ms)) {
        int64_t now = follower_time(follower);
        start(follower, recent, (now < sweeps->position ? now : sweeps->position) - REQUERY_MARGIN);
        sweeps->recent_ms = follower->now.monotonic_ms + REQUERY_INTERVAL;
    }
    if (recent->running && advance(follower, recent) && !recent->running) {
        sweeps->position = recent->begun_at;
        save(follower);
        follower_due(follower, sweeps->recent_ms);
    }
}

void sweeps_close(struct follower *follower)
{
    struct sweeps *sweeps = &follower->sweeps;
    sweeps->interruptions += query_waits(&sweeps->deep.query) || query_waits(&sweeps->recent.query);
    sweeps->deep.cut |= sweeps->deep.query.cut;
    query_finish(follower, &sweeps->deep.query);
    query_finish(follower, &sweeps->recent.query);
    sweeps->deep.retry_ms = 0;
    sweeps->recent.running = sweeps->planned = false;
}

int64_t sweeps_will_prove(const struct follower *follower)
{
    const struct sweep *deep = &follower->sweeps.deep;
    bool hopeful = deep->running && deep->floor == 0 && !deep->cut && deep->failures < PATIENCE;
    return hopeful || follower->sweeps.proving ? deep->begun_at : -1;
}
