/* Asks the relay for all that it holds of the sessions whose verdicts wait for that. */
#include "daemon/follow/state.h"
#include "daemon/ingest/item.h"
#include "storage/inquiries.h"

#include <stdlib.h>

enum {
    /* An inquiry that came due within these seconds is a live game's. Some batches are kept free
     * for those, so that a backlog does not delay them. */
    FRESH_AGE = 10,
    FRESH_BATCHES = 2,
    SUSPECTS_MAX = 4096,
    REST_MIN = 50,
    REST_MAX = 2000
};

static void free_batch(struct follower *follower, struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        id_map_remove(&follower->inquirer.busy, &batch->inquiries[i].session);
    query_finish(follower, &batch->query);
    free(batch->inquiries);
    buffer_finish(&batch->returned);
    *batch = (struct batch){0};
    follower->inquirer.stale = true;
    follower_due(follower, 0);
}

static void rest(struct follower *follower)
{
    struct inquirer *inquirer = &follower->inquirer;
    inquirer->rest_ms = follower->now.monotonic_ms +
                        follower_backoff(follower, inquirer->failures++, REST_MIN, REST_MAX);
    follower_due(follower, inquirer->rest_ms);
}

enum field {
    MISSING,
    SESSIONS,
    FOUNDINGS,
    PLAYERS,
    TIMESTAMPERS
};

static struct slice gather(struct batch *batch, enum field field)
{
    struct buffer *pool = &batch->query.pool;
    size_t size = pool->size;
    for (const struct inquiry *one = batch->inquiries; one < batch->inquiries + batch->count;
         one++) {
        if (field == MISSING)
            buffer_add(pool, one->ids, one->id_count * sizeof *one->ids);
        else if (field == SESSIONS && one->conclusive)
            buffer_add(pool, &one->session, sizeof one->session);
        else if (field == FOUNDINGS && one->conclusive)
            buffer_add(pool, &one->founding, sizeof one->founding);
        else if (field == PLAYERS && one->conclusive)
            buffer_add(pool, one->players, sizeof one->players);
        else if (field == TIMESTAMPERS && one->conclusive && one->attested)
            buffer_add(pool, &one->timestamper, sizeof one->timestamper);
    }
    return slice_close(pool, size);
}

static void add(struct query *query, unsigned kinds, enum list list, struct slice values,
                struct slice authors)
{
    struct selection selection = {.kinds = kinds, .until = FOREVER};
    selection.lists[list] = values;
    selection.lists[LIST_AUTHORS] = authors;
    if (values.count > 0)
        query_add(query, (struct part){.selection = selection});
}

/* Only the players' events count, so strangers can't crowd them out of a page. */
static void ask_for_evidence(struct follower *follower, struct batch *batch)
{
    struct query *query = &batch->query;
    batch->state = BATCH_EVIDENCE;
    batch->begun_at = follower_time(follower);
    query_begin(follower, query, batch->begun_at);
    query->collects = true;
    batch->attested = gather(batch, TIMESTAMPERS).count > 0;
    struct slice players = gather(batch, PLAYERS);
    add(query, KINDS_PLY | KINDS_CONCLUSION, LIST_SUBJECTS, gather(batch, SESSIONS), players);
    add(query, KINDS_GAME_SESSION, LIST_SUBJECTS, gather(batch, FOUNDINGS), players);
    add(query, KINDS_SETUP, LIST_IDS, gather(batch, MISSING), (struct slice){0});
    query_resume(follower, query);
}

static void ask_for_attestations(struct follower *follower, struct batch *batch)
{
    struct query *query = &batch->query;
    batch->state = BATCH_ATTESTATIONS;
    query_begin(follower, query, batch->begun_at);
    buffer_add(&query->pool, batch->returned.bytes, batch->returned.size);
    gather(batch, SESSIONS);
    struct slice attested = slice_close(&query->pool, 0);
    add(query, KINDS_ATTESTATION, LIST_SUBJECTS, attested, gather(batch, TIMESTAMPERS));
    query_resume(follower, query);
}

static void ask_for_deletions(struct follower *follower, struct batch *batch)
{
    struct query *query = &batch->query;
    struct selection selection = {KINDS_DELETION, .since = FOREVER, .until = FOREVER};
    batch->state = BATCH_DELETIONS;
    query_begin(follower, query, follower_time(follower));
    for (const struct inquiry *one = batch->inquiries; one < batch->inquiries + batch->count;
         one++) {
        if (!one->conclusive || !one->wants_deletions)
            continue;
        buffer_add(&query->pool, one->players, sizeof one->players);
        if ((uint64_t)one->deletions_since < selection.since)
            selection.since = (uint64_t)one->deletions_since;
    }
    selection.lists[LIST_AUTHORS] = slice_close(&query->pool, 0);
    if (selection.lists[LIST_AUTHORS].count > 0)
        query_add(query, (struct part){.selection = selection});
    query_resume(follower, query);
}

static void take_commit(struct item *item)
{
    struct follower *follower = item->owner;
    free_batch(follower, &follower->inquirer.batches[item->index]);
    follower_release(item);
}

static void report(struct follower *follower, struct batch *batch, bool ended)
{
    live_report(follower);
    struct buffer *tail = &follower->out;
    buffer_clear(tail);
    for (size_t i = 0; i < batch->count; i++) {
        struct session_answer answer = {.session = batch->inquiries[i].session,
                                        .conclusive = batch->inquiries[i].conclusive};
        answer.deletions_asked = ended && batch->inquiries[i].wants_deletions;
        answer.deletions_listed[0] = answer.deletions_listed[1] =
            answer.deletions_asked && batch->deletions_listed;
        buffer_add(tail, &answer, sizeof answer);
    }
    buffer_add(tail, batch->returned.bytes, batch->returned.size);
    struct request request = {REQUEST_ANSWERS,
                              .answers = {follower->relay, batch->begun_at, ended, batch->count}};
    struct item *item = tail->failed ? NULL : item_of_long_request(&request, buffer_text(tail));
    if (!item) {
        free_batch(follower, batch);
        rest(follower);
        return;
    }
    query_finish(follower, &batch->query);
    batch->state = BATCH_REPORTED;
    item->urgent = batch->fresh;
    item->done = take_commit;
    item->index = (size_t)(batch - follower->inquirer.batches);
    follower_submit(follower, item);
}

/* The sessions of a batch that failed come again in smaller ones, until the culprit is alone. */
static void conclude(struct follower *follower, struct batch *batch, bool ended)
{
    struct inquirer *inquirer = &follower->inquirer;
    bool split = !ended && batch->count > 1;
    if (inquirer->widths.count > SUSPECTS_MAX)
        id_map_finish(&inquirer->widths);
    for (size_t i = 0; i < batch->count; i++) {
        const struct id *session = &batch->inquiries[i].session;
        if (ended)
            id_map_remove(&inquirer->widths, session);
        else if (!id_map_put(&inquirer->widths, session, (batch->count + 3) / 4))
            split = false;
    }
    if (batch->query.state == QUERY_FAILED)
        rest(follower);
    else
        inquirer->failures = 0;
    if (split)
        free_batch(follower, batch);
    else
        report(follower, batch, ended);
}

static void advance(struct follower *follower, struct batch *batch)
{
    struct query *query = &batch->query;
    if (batch->state == BATCH_AUDIT) {
        if (audit_waits_since(&follower->live.audit) > batch->ended_at)
            conclude(follower, batch, true);
    } else if (query->state == QUERY_FAILED || (query->cut && batch->count > 1)) {
        conclude(follower, batch, false);
    } else if (query->state != QUERY_ENDED) {
        return;
    } else if (batch->state == BATCH_DELETIONS) {
        batch->deletions_listed = !query->cut;
        batch->state = BATCH_AUDIT;
        batch->ended_at = follower_time(follower);
        query_finish(follower, query);
        follower_due(follower, 0);
    } else if (query->cut) {
        conclude(follower, batch, false);
    } else {
        if (batch->state == BATCH_EVIDENCE) {
            batch->returned = query->found;
            query->found = (struct buffer){0};
        }
        if (batch->state == BATCH_EVIDENCE && batch->attested)
            ask_for_attestations(follower, batch);
        else
            ask_for_deletions(follower, batch);
    }
}

/* Keeps the first inquiry that is in no batch, and as many as may go with it. */
static size_t choose(struct inquirer *inquirer, struct inquiry *inquiries, size_t count)
{
    size_t chosen = 0;
    uint64_t width = 0;
    for (size_t i = 0; i < count && chosen < (width ? width : INQUIRY_BATCH_MAX); i++) {
        const struct id *session = &inquiries[i].session;
        uint64_t own = id_map_get(&inquirer->widths, session);
        if (id_map_get(&inquirer->busy, session) || (chosen > 0 && own != width) ||
            !id_map_put(&inquirer->busy, session, 1))
            continue;
        width = own;
        inquiries[chosen++] = inquiries[i];
    }
    return chosen;
}

/* Starts a batch of inquiries due after that time, if there are any. */
static bool fill(struct follower *follower, struct batch *batch, int64_t after, bool fresh)
{
    struct inquirer *inquirer = &follower->inquirer;
    int64_t now = follower_time(follower);
    size_t capacity = inquirer->busy.count + INQUIRY_BATCH_MAX;
    struct inquiry *inquiries = malloc(capacity * sizeof *inquiries);
    size_t count = 0;
    store_begin_reading(follower->store);
    if (inquiries)
        count =
            store_due_inquiries(follower->store, follower->relay, after, now, inquiries, capacity);
    inquirer->next_due = store_next_inquiry(follower->store, follower->relay, now);
    if (!store_commit(follower->store) || !inquiries) {
        count = 0;
        inquirer->stale = true;
        rest(follower);
    }
    count = choose(inquirer, inquiries, count);
    if (count == 0) {
        free(inquiries);
        return false;
    }
    *batch = (struct batch){.inquiries = inquiries, .count = count, .fresh = fresh};
    ask_for_evidence(follower, batch);
    return true;
}

static void fill_batches(struct follower *follower)
{
    struct batch *batches = follower->inquirer.batches;
    int64_t after = sweeps_will_prove(follower);
    int64_t fresh_after = follower_time(follower) - FRESH_AGE;
    size_t old = 0;
    for (size_t i = 0; i < INQUIRY_BATCHES; i++)
        old += batches[i].state != BATCH_FREE && !batches[i].fresh;
    for (size_t i = 0; i < follower->terms.batches; i++) {
        if (batches[i].state != BATCH_FREE ||
            fill(follower, &batches[i], after > fresh_after ? after : fresh_after, true))
            continue;
        if ((old > 0 && old + FRESH_BATCHES >= follower->terms.batches) ||
            !fill(follower, &batches[i], after, false))
            return;
        old++;
    }
}

void inquirer_tick(struct follower *follower)
{
    struct inquirer *inquirer = &follower->inquirer;
    for (size_t i = 0; i < INQUIRY_BATCHES; i++)
        advance(follower, &inquirer->batches[i]);
    if (follower->live.state == LIVE_OPENING)
        return;
    if (inquirer->next_due >= 0 && inquirer->next_due <= follower_time(follower)) {
        inquirer->next_due = -1;
        inquirer->stale = true;
    }
    if (inquirer->stale && follower_reached(follower, inquirer->rest_ms)) {
        inquirer->stale = false;
        fill_batches(follower);
    }
    if (inquirer->next_due >= 0 && inquirer->next_due < INT64_MAX / 2000)
        follower_due(follower, follower->now.monotonic_ms + inquirer->next_due * 1000 -
                                   relay_clock_ms(&follower->clock, follower->now));
}

void inquirer_close(struct follower *follower)
{
    for (size_t i = 0; i < INQUIRY_BATCHES; i++) {
        struct batch *batch = &follower->inquirer.batches[i];
        /* Its answer may be what broke the connection, and would again. */
        if (follower->link == LINK_DOWN && query_waits(&batch->query))
            conclude(follower, batch, false);
        else if (batch->state != BATCH_REPORTED)
            free_batch(follower, batch);
    }
}
