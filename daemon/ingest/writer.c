/* The one thread that runs the writer. */
#include "base/log.h"
#include "daemon/ingest/pipeline_state.h"

#include <malloc.h>
#include <stdio.h>

enum {
    RETRY_MS = 200,
    /* With no event for this long, caches go back to the system. */
    IDLE_MS = 5000,
    /* While games are played here, a transaction takes about this much. */
    BRISK_BATCH_BYTES = 256 << 10,
    INDEXING_BYTES = 192 /* for an item, and for each of its tags */
};

static void screen(struct pipeline *pipeline)
{
    struct queue items = queue_take_all(&pipeline->unscreened);
    pthread_mutex_unlock(&pipeline->lock);
    ingest_screen(pipeline->ingest, items.first);
    pthread_mutex_lock(&pipeline->lock);
    for (struct item *item = items.first; item; item = item->next) {
        item->ready = item->signature != SIGNATURE_UNCHECKED;
        if (item->ready)
            continue;
        *(pipeline->unchecked ? &pipeline->last_unchecked->next_unchecked : &pipeline->unchecked) =
            item;
        pipeline->last_unchecked = item;
        pipeline->unchecked_count++;
    }
    queue_append(&pipeline->checking, items);
    pipeline_advance(pipeline);
    if (pipeline->unchecked)
        pthread_cond_signal(&pipeline->workers_needed);
}

/* Returns whether the batch held an event. */
static bool hand_over(struct pipeline *pipeline, struct queue batch)
{
    struct news *news = &pipeline->ingest->news;
    bool had_event = news->judged.size > 0;
    for (const struct item *item = batch.first; item; item = item->next)
        had_event |= !item->request;
    queue_append(&pipeline->committed, batch);
    /* Listeners are told on a best-effort basis; the database has it all. */
    buffer_add(&pipeline->news.served, news->served.bytes, news->served.size);
    buffer_add(&pipeline->news.judged, news->judged.bytes, news->judged.size);
    buffer_add(&pipeline->news.changed, news->changed.bytes, news->changed.size);
    pipeline->news.game_began |= news->game_began;
    pipeline->news.work |= news->work;
    if (news->large_ruling)
        pipeline->news.large_ruling = news->large_ruling;
    news->large_ruling = NULL;
    news_finish(news);
    pipeline->status.failure[0] = '\0';
    pipeline->status.commits++;
    return had_event;
}

static void put_back(struct pipeline *pipeline, struct queue batch)
{
    const struct store *store = pipeline->ingest->store;
    snprintf(pipeline->status.failure, sizeof pipeline->status.failure, "%s", store_error(store));
    pipeline->status.damaged = store_damaged(store);
    queue_append(&batch, queue_take_all(&pipeline->ready));
    for (struct item *item; (item = queue_pop(&batch));) {
        if (item->impatient && item->signature != SIGNATURE_REFUSED)
            item->outcome = OUTCOME_FAILED;
        queue_push(item->impatient ? &pipeline->committed : &pipeline->ready, item);
    }
    pipeline->ready_is_urgent = true;
}

/* Monotonic milliseconds; -1 for never. */
struct deadlines {
    int64_t agenda, retry, idle;
};

static struct queue take_batch(struct pipeline *pipeline)
{
    struct queue batch = queue_take_all(&pipeline->ahead);
    pipeline->moves_alone =
        atomic_exchange(&pipeline->ingest->move_waits, false) && !pipeline->moves_alone;
    if (pipeline->moves_alone || !pipeline_has_batch(pipeline))
        return batch;
    for (size_t taken = 0; pipeline->ready.first && taken < BRISK_BATCH_BYTES;) {
        struct item *item = queue_pop(&pipeline->ready);
        queue_push(&batch, item);
        if (item_is_offered(item) ? !item->in_bulk : ingest_is_brisk(pipeline->ingest))
            taken += item->size + (1 + item->tag_count) * INDEXING_BYTES;
    }
    pipeline->ready_is_urgent = pipeline->ready.first;
    return batch;
}

static bool apply_and_log(struct ingest *ingest, struct item *items, int64_t *next_ms)
{
    bool was_failing = ingest->failing;
    for (struct item *item = items; item && item->ahead; item = item->next)
        ingest_verify(ingest->verifier, item);
    bool written = ingest_apply(ingest, items, clock_now, next_ms);
    if (written && was_failing)
        log_line(LOG_INFO, "the database can be written again");
    else if (!written && !was_failing)
        log_line(LOG_ERR, "cannot write the database: %s%s", store_error(ingest->store),
                 store_damaged(ingest->store) ? "" : "; will keep trying");
    return written;
}

static bool write_batch(struct pipeline *pipeline, struct deadlines *deadlines)
{
    struct queue batch = take_batch(pipeline);
    pipeline->busy_since = clock_now().monotonic_ms;
    pthread_mutex_unlock(&pipeline->lock);
    /* The system would keep the two together, since they wake each other, and a move needs both. */
    if (ingest_is_brisk(pipeline->ingest))
        step_off_core(pipeline->loop_core);
    deadlines->agenda = 0;
    bool written = apply_and_log(pipeline->ingest, batch.first,
                                 pipeline->moves_alone ? NULL : &deadlines->agenda);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->busy_since = 0;

    int64_t now = clock_now().monotonic_ms;
    if (!written) {
        put_back(pipeline, batch);
        deadlines->agenda = deadlines->retry = now + RETRY_MS;
    } else if (hand_over(pipeline, batch)) {
        deadlines->idle = now + IDLE_MS;
    }
    pthread_mutex_unlock(&pipeline->lock);
    pipeline->wake(pipeline->context);
    if (written)
        store_checkpoint(pipeline->ingest->store, ingest_is_brisk(pipeline->ingest));
    pthread_mutex_lock(&pipeline->lock);
    return written;
}

static void sleep_until(struct pipeline *pipeline, int64_t deadline, int64_t now)
{
    if (deadline < 0) {
        pthread_cond_wait(&pipeline->writer_needed, &pipeline->lock);
        return;
    }
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t nanoseconds = time.tv_nsec + (deadline - now) * 1000000;
    time.tv_sec += nanoseconds / 1000000000;
    time.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(&pipeline->writer_needed, &pipeline->lock, &time);
}

void *pipeline_run_writer(void *argument)
{
    struct pipeline *pipeline = argument;
    struct deadlines deadlines = {0, 0, -1};
    pthread_mutex_lock(&pipeline->lock);
    for (;;) {
        if (pipeline->unscreened.first)
            screen(pipeline);
        int64_t now = clock_now().monotonic_ms;
        bool stopping = pipeline->stopping;
        bool agenda_is_due = !stopping && deadlines.agenda >= 0 && deadlines.agenda <= now;
        if ((pipeline->ahead.first || pipeline_has_batch(pipeline) || agenda_is_due) &&
            (stopping || now >= deadlines.retry)) {
            if (!write_batch(pipeline, &deadlines) && stopping)
                break;
        } else if (pipeline->unscreened.first) {
            continue;
        } else if (stopping && !pipeline->checking.first) {
            break;
        } else if (deadlines.agenda < 0 && deadlines.idle >= 0 && deadlines.idle <= now) {
            deadlines.idle = -1;
            pthread_mutex_unlock(&pipeline->lock);
            store_release_memory(pipeline->ingest->store);
            malloc_trim(0);
            pthread_mutex_lock(&pipeline->lock);
        } else {
            sleep_until(pipeline,
                        stopping                ? -1
                        : deadlines.agenda >= 0 ? deadlines.agenda
                                                : deadlines.idle,
                        now);
        }
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}
