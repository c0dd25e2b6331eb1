#include "daemon/follow/inquirer.h"

#include "base/id_map.h"
#include "daemon/follow/bounds.h"
#include "daemon/follow/session_query.h"
#include "storage/inquiries.h"

#include <stdlib.h>

enum {
    /* Each session puts two values in each list of the filter. */
    BATCH_MAX = FILTER_VALUES_MAX / 2,
    /* An inquiry that came due within these seconds is a live game's. One batch is kept free for
     * those, so that a backlog does not delay them. */
    FRESH_AGE = 10,
    SUSPECTS_MAX = 4096,
    REST_MIN = 50,
    REST_MAX = 2000
};

struct inquiry_batch {
    enum {
        BATCH_FREE,
        BATCH_ASKING,
        BATCH_AUDITING, /* what it found and was not pushed may be a gap in the watch */
        BATCH_REPORTED
    } state;
    struct session_query *query;
    struct id sessions[BATCH_MAX];
    size_t count;
    bool fresh, flushed;
    int64_t begun_at, ended_at;
    uint64_t report;
};

struct inquirer {
    struct timers *timers;
    struct complaints *complaints;
    struct relay_limits *limits;
    struct submitter *submitter;
    struct live *live;
    struct queries *queries;
    struct probe *probe;
    struct relay_info *info;
    struct store *store;

    struct inquiry_batch batches[INQUIRY_BATCHES];
    struct id_map busy;   /* sessions in a batch */
    struct id_map widths; /* the largest batch for a session that was in one that failed */
    bool stale;           /* the store must be read again */
    int64_t answered_to, next_due, rest_ms;
    unsigned failures;
};

struct inquirer *inquirer_create(struct timers *timers, struct complaints *complaints,
                                 struct relay_limits *limits, struct submitter *submitter,
                                 struct live *live, struct queries *queries, struct probe *probe,
                                 struct relay_info *info, struct store *store)
{
    struct inquirer *inquirer = malloc(sizeof *inquirer);
    if (!inquirer)
        return NULL;
    *inquirer = (struct inquirer){timers,  complaints, limits, submitter, live,
                                  queries, probe,      info,   store,     .stale = true};
    inquirer->busy.seed = inquirer->widths.seed = dice_roll(&timers->dice);
    return inquirer;
}

void inquirer_destroy(struct inquirer *inquirer)
{
    if (!inquirer)
        return;
    for (size_t i = 0; i < INQUIRY_BATCHES; i++)
        session_query_destroy(inquirer->batches[i].query);
    id_map_finish(&inquirer->busy);
    id_map_finish(&inquirer->widths);
    free(inquirer);
}

void inquirer_wake(struct inquirer *inquirer)
{
    inquirer->stale = true;
}

static void free_batch(struct inquirer *inquirer, struct inquiry_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        id_map_remove(&inquirer->busy, &batch->sessions[i]);
    session_query_destroy(batch->query);
    *batch = (struct inquiry_batch){.state = BATCH_FREE};
    inquirer->stale = true;
}

static void rest(struct inquirer *inquirer)
{
    inquirer->rest_ms = inquirer->timers->now.monotonic_ms +
                        timers_backoff(inquirer->timers, inquirer->failures++, REST_MIN, REST_MAX);
}

static void report(struct inquirer *inquirer, struct inquiry_batch *batch, bool proved)
{
    struct submitter *submitter = inquirer->submitter;
    struct request request = {REQUEST_ANSWERS, .answers = {submitter->relay, batch->begun_at,
                                                           proved, batch->count, batch->flushed}};
    struct buffer tail = {0};
    session_query_write_answers(batch->query, &tail);
    session_query_destroy(batch->query);
    batch->query = NULL;
    batch->state = BATCH_REPORTED;
    live_report(inquirer->live);
    if (tail.failed ||
        !(batch->report = submit_request(submitter, &request, buffer_text(&tail), batch->fresh)))
        rest(inquirer);
    buffer_finish(&tail);
}

/* The sessions of a batch that failed come again in smaller ones, until the culprit is alone. */
static void fail(struct inquirer *inquirer, struct inquiry_batch *batch)
{
    bool split = batch->count > 1;
    if (inquirer->widths.count > SUSPECTS_MAX)
        id_map_finish(&inquirer->widths);
    for (size_t i = 0; i < batch->count; i++)
        split &= id_map_put(&inquirer->widths, &batch->sessions[i], (batch->count + 3) / 4);
    rest(inquirer);
    if (split)
        free_batch(inquirer, batch);
    else
        report(inquirer, batch, false);
}

static void advance(struct inquirer *inquirer, struct inquiry_batch *batch)
{
    switch (batch->state == BATCH_ASKING ? session_query_advance(batch->query) : SESSIONS_ASKING) {
    case SESSIONS_ASKING:
        break;
    case SESSIONS_PROVED:
        for (size_t i = 0; i < batch->count; i++)
            id_map_remove(&inquirer->widths, &batch->sessions[i]);
        inquirer->failures = 0;
        batch->state = BATCH_AUDITING;
        batch->ended_at = timers_relay_time(inquirer->timers);
        break;
    case SESSIONS_UNPROVED:
        fail(inquirer, batch);
        break;
    case SESSIONS_UNPROVABLE:
        rest(inquirer);
        report(inquirer, batch, false);
        break;
    }
    if (batch->state == BATCH_AUDITING && live_has_audited(inquirer->live, batch->ended_at))
        report(inquirer, batch, true);
    if (batch->state == BATCH_REPORTED && submitter_has_stored(inquirer->submitter, batch->report))
        free_batch(inquirer, batch);
}

/* Keeps the first inquiry that is in no batch, and as many as may go with it. */
static void choose(struct inquirer *inquirer, struct inquiry_batch *batch,
                   struct inquiry *inquiries, size_t count)
{
    size_t most = inquirer->limits->allowed.of[MEASURE_VALUES] / 2;
    uint64_t width = 0;
    for (size_t i = 0; i < count && batch->count < (width && width < most ? width : most); i++) {
        const struct id *session = &inquiries[i].session;
        uint64_t own = id_map_get(&inquirer->widths, session);
        if (id_map_get(&inquirer->busy, session) || (batch->count > 0 && own != width) ||
            !id_map_put(&inquirer->busy, session, 1))
            continue;
        width = own;
        batch->sessions[batch->count] = *session;
        inquiries[batch->count++] = inquiries[i];
    }
}

/*
 * A query speaks for this time. A relay with the plugin must have stored what it took until then,
 * and a sankid relay have told its outages.
 */
static int64_t provable_to(const struct inquirer *inquirer)
{
    int64_t now =
        earlier(timers_relay_time(inquirer->timers), relay_info_outages_until(inquirer->info));
    return probe_has_plugin(inquirer->probe) ? earlier(now, probe_flushed_at(inquirer->probe))
                                             : now;
}

/* Starts a batch of inquiries due after that time, if there are any. */
static bool fill(struct inquirer *inquirer, struct inquiry_batch *batch, int64_t after, bool fresh)
{
    struct store *store = inquirer->store;
    int64_t relay = inquirer->submitter->relay;
    int64_t now = provable_to(inquirer);
    size_t capacity = inquirer->busy.count + BATCH_MAX;
    struct inquiry *inquiries = malloc(capacity * sizeof *inquiries);
    store_begin_reading(store);
    size_t count =
        inquiries ? store_due_inquiries(store, relay, after, now, inquiries, capacity) : 0;
    inquirer->next_due = store_next_inquiry(store, relay, now);
    bool read = store_commit(store) && inquiries;
    if (read)
        choose(inquirer, batch, inquiries, count);
    if (batch->count > 0)
        batch->query = session_query_create(inquirer->queries, inquirer->complaints, inquirer->live,
                                            store, relay, inquiries, batch->count, now);
    free(inquiries);
    if (batch->query) {
        batch->state = BATCH_ASKING;
        batch->fresh = fresh;
        batch->flushed = probe_has_plugin(inquirer->probe);
        batch->begun_at = now;
        advance(inquirer, batch);
    } else if (!read || batch->count > 0) {
        free_batch(inquirer, batch);
        rest(inquirer);
    }
    return batch->state != BATCH_FREE;
}

/* At a slow pace one batch asks at a time, so that all that falls due meanwhile shares the next. */
static void fill_batches(struct inquirer *inquirer)
{
    struct inquiry_batch *batches = inquirer->batches;
    bool pacing = limits_are_pacing(inquirer->limits);
    int64_t after = inquirer->answered_to;
    int64_t fresh_after = timers_relay_time(inquirer->timers) - FRESH_AGE;
    size_t old = 0;
    for (size_t i = 0; i < INQUIRY_BATCHES; i++) {
        if (pacing && batches[i].state == BATCH_ASKING)
            return;
        old += batches[i].state != BATCH_FREE && !batches[i].fresh;
    }
    inquirer->stale = false;
    for (struct inquiry_batch *batch = batches; batch < batches + INQUIRY_BATCHES; batch++) {
        if (batch->state != BATCH_FREE)
            continue;
        if (pacing) {
            fill(inquirer, batch, after, true);
            return;
        }
        if (!fill(inquirer, batch, later(after, fresh_after), true) &&
            (++old == INQUIRY_BATCHES || !fill(inquirer, batch, after, false)))
            return;
    }
}

void inquirer_tick(struct inquirer *inquirer, int64_t answered_to)
{
    struct timers *timers = inquirer->timers;
    for (size_t i = 0; i < INQUIRY_BATCHES; i++)
        advance(inquirer, &inquirer->batches[i]);
    inquirer->stale |= answered_to != inquirer->answered_to;
    inquirer->answered_to = answered_to;
    if (inquirer->next_due >= 0 && inquirer->next_due <= provable_to(inquirer)) {
        inquirer->next_due = -1;
        inquirer->stale = true;
    }
    if (inquirer->stale && live_is_settled(inquirer->live) &&
        timers_reached(timers, inquirer->rest_ms) && limits_allow_query(inquirer->limits))
        fill_batches(inquirer);
    bool is_held_up = inquirer->next_due > provable_to(inquirer) &&
                      inquirer->next_due <= timers_relay_time(timers);
    if (is_held_up && inquirer->next_due > relay_info_outages_until(inquirer->info))
        relay_info_want_outages(inquirer->info);
    else if (is_held_up)
        probe_flush(inquirer->probe);
    else if (inquirer->next_due >= 0 && inquirer->next_due < INT64_MAX / 2000)
        timers_wake_at(timers, timers->now.monotonic_ms + inquirer->next_due * 1000 -
                                   relay_clock_ms(&timers->clock, timers->now));
}

void inquirer_close(struct inquirer *inquirer, bool blamed)
{
    for (size_t i = 0; i < INQUIRY_BATCHES; i++) {
        struct inquiry_batch *batch = &inquirer->batches[i];
        if (blamed && batch->state == BATCH_ASKING && session_query_is_waiting(batch->query))
            fail(inquirer, batch);
        else if (batch->state != BATCH_REPORTED)
            free_batch(inquirer, batch);
    }
}
