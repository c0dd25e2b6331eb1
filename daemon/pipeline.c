#include "daemon/pipeline.h"

#include "daemon/log.h"
#include "storage/agenda.h"
#include "storage/subjects.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORKERS_MAX = 64,
    /* Items a worker takes at once: enough to spare the lock, few enough to share the work. */
    CLAIM_MAX = 32,
    /* Items in bulk are committed in batches of at least this, unless there are no more. */
    BATCH_MIN = 4096,
    FLUSH_COUNT = 256,
    RETRY_MS = 200,
    /* With no event for this long, caches go back to the system. */
    IDLE_MS = 5000
};

struct queue {
    struct item *first, *last;
    size_t count;
};

struct worker {
    struct pipeline *pipeline;
    struct verifier *verifier;
    pthread_t thread;
};

/* An item passes through the queues in the order that they are declared. */
struct pipeline {
    struct core *core;
    void (*wake)(void *context);
    void *context;
    pthread_t writer;
    bool writer_runs;
    struct worker workers[WORKERS_MAX];
    size_t worker_count;

    struct queue submitted; /* the loop's own */
    size_t in_flight;

    pthread_mutex_t lock; /* for everything below */
    pthread_cond_t writer_needed, workers_needed;
    struct queue unscreened, checking, ready, committed;
    struct item *unchecked, *last_unchecked; /* those in `checking` that no worker has taken */
    size_t unchecked_count;
    bool ready_is_urgent;
    bool stopping, stopped;
    struct news news;
    struct pipeline_status status;
    int64_t busy_since;
};

static void push(struct queue *queue, struct item *item)
{
    item->next = NULL;
    *(queue->last ? &queue->last->next : &queue->first) = item;
    queue->last = item;
    queue->count++;
}

static struct item *pop(struct queue *queue)
{
    struct item *item = queue->first;
    if (item && !(queue->first = item->next))
        queue->last = NULL;
    queue->count -= item != NULL;
    return item;
}

static struct queue take_all(struct queue *queue)
{
    struct queue all = *queue;
    *queue = (struct queue){0};
    return all;
}

static void append(struct queue *queue, struct queue more)
{
    if (!more.first)
        return;
    *(queue->last ? &queue->last->next : &queue->first) = more.first;
    queue->last = more.last;
    queue->count += more.count;
}

static bool batch_is_ready(const struct pipeline *pipeline)
{
    return pipeline->ready.first && (pipeline->ready_is_urgent || !pipeline->checking.first ||
                                     pipeline->ready.count >= BATCH_MIN);
}

static void advance_ready(struct pipeline *pipeline)
{
    while (pipeline->checking.first && pipeline->checking.first->ready) {
        pipeline->ready_is_urgent |= pipeline->checking.first->urgent;
        push(&pipeline->ready, pop(&pipeline->checking));
    }
}

static void check_some(struct pipeline *pipeline, struct verifier *verifier)
{
    struct item *claimed[CLAIM_MAX];
    size_t share = pipeline->unchecked_count / pipeline->worker_count + 1;
    size_t count = 0;
    for (; pipeline->unchecked && count < share && count < CLAIM_MAX; count++) {
        claimed[count] = pipeline->unchecked;
        pipeline->unchecked = claimed[count]->next_unchecked;
    }
    pipeline->unchecked_count -= count;
    if (pipeline->unchecked)
        pthread_cond_signal(&pipeline->workers_needed);
    pthread_mutex_unlock(&pipeline->lock);
    for (size_t i = 0; i < count; i++)
        core_verify(verifier, claimed[i]);
    pthread_mutex_lock(&pipeline->lock);
    for (size_t i = 0; i < count; i++)
        claimed[i]->ready = true;
    advance_ready(pipeline);
    if (batch_is_ready(pipeline))
        pthread_cond_signal(&pipeline->writer_needed);
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    struct pipeline *pipeline = worker->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->stopped) {
        if (pipeline->unchecked)
            check_some(pipeline, worker->verifier);
        else
            pthread_cond_wait(&pipeline->workers_needed, &pipeline->lock);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

static void screen(struct pipeline *pipeline)
{
    struct queue items = take_all(&pipeline->unscreened);
    pthread_mutex_unlock(&pipeline->lock);
    core_screen(pipeline->core, items.first);
    pthread_mutex_lock(&pipeline->lock);
    for (struct item *item = items.first; item; item = item->next) {
        item->ready = item->trust != TRUST_UNCHECKED;
        if (item->ready)
            continue;
        *(pipeline->unchecked ? &pipeline->last_unchecked->next_unchecked : &pipeline->unchecked) =
            item;
        pipeline->last_unchecked = item;
        pipeline->unchecked_count++;
    }
    append(&pipeline->checking, items);
    advance_ready(pipeline);
    if (pipeline->unchecked)
        pthread_cond_signal(&pipeline->workers_needed);
}

/* Returns whether the batch held an event. */
static bool hand_over(struct pipeline *pipeline, struct queue batch)
{
    struct news *news = &pipeline->core->news;
    bool had_event = news->judged.size > 0;
    for (const struct item *item = batch.first; item; item = item->next)
        had_event |= !item->task;
    append(&pipeline->committed, batch);
    /* Listeners are told on a best-effort basis; the database has it all. */
    buffer_add(&pipeline->news.served, news->served.bytes, news->served.size);
    buffer_add(&pipeline->news.judged, news->judged.bytes, news->judged.size);
    pipeline->news.work |= news->work;
    news_finish(news);
    if (pipeline->status.failure[0])
        log_line(LOG_INFO, "the database can be written again");
    pipeline->status.failure[0] = '\0';
    pipeline->status.commits++;
    return had_event;
}

static void put_back(struct pipeline *pipeline, struct queue batch)
{
    const struct store *store = pipeline->core->store;
    if (!pipeline->status.failure[0])
        log_line(LOG_ERR, "cannot write the database: %s%s", store_error(store),
                 store_damaged(store) ? "" : "; will keep trying");
    snprintf(pipeline->status.failure, sizeof pipeline->status.failure, "%s", store_error(store));
    pipeline->status.damaged = store_damaged(store);
    append(&batch, take_all(&pipeline->ready));
    for (struct item *item; (item = pop(&batch));) {
        if (item->impatient && item->trust != TRUST_REFUSED)
            item->outcome = OUTCOME_FAILED;
        push(item->impatient ? &pipeline->committed : &pipeline->ready, item);
    }
    pipeline->ready_is_urgent = true;
}

/* Monotonic milliseconds; -1 for never. */
struct deadlines {
    int64_t agenda, retry, idle;
};

static bool write_batch(struct pipeline *pipeline, struct deadlines *deadlines)
{
    struct queue batch = {0};
    if (batch_is_ready(pipeline)) {
        batch = take_all(&pipeline->ready);
        pipeline->ready_is_urgent = false;
    }
    pipeline->busy_since = clock_now().monotonic_ms;
    pthread_mutex_unlock(&pipeline->lock);
    bool written = core_apply(pipeline->core, batch.first, clock_now, &deadlines->agenda);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->busy_since = 0;

    int64_t now = clock_now().monotonic_ms;
    if (!written) {
        put_back(pipeline, batch);
        deadlines->agenda = deadlines->retry = now + RETRY_MS;
    } else if (hand_over(pipeline, batch)) {
        deadlines->idle = now + IDLE_MS;
    }
    pipeline->wake(pipeline->context);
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

static void *run_writer(void *argument)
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
        if ((batch_is_ready(pipeline) || agenda_is_due) && (stopping || now >= deadlines.retry)) {
            if (!write_batch(pipeline, &deadlines) && stopping)
                break;
        } else if (pipeline->unscreened.first) {
            continue;
        } else if (stopping && !pipeline->checking.first) {
            break;
        } else if (deadlines.agenda < 0 && deadlines.idle >= 0 && deadlines.idle <= now) {
            deadlines.idle = -1;
            store_release_memory(pipeline->core->store);
            malloc_trim(0);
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

static bool start_threads(struct pipeline *pipeline)
{
    cpu_set_t cores;
    size_t wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    while (pipeline->worker_count < wanted && pipeline->worker_count < WORKERS_MAX) {
        struct worker *worker = &pipeline->workers[pipeline->worker_count];
        *worker = (struct worker){.pipeline = pipeline, .verifier = verifier_create()};
        if (!worker->verifier || pthread_create(&worker->thread, NULL, run_worker, worker) != 0) {
            verifier_destroy(worker->verifier);
            return false;
        }
        pipeline->worker_count++;
    }
    pipeline->writer_runs = pthread_create(&pipeline->writer, NULL, run_writer, pipeline) == 0;
    return pipeline->writer_runs;
}

struct pipeline *pipeline_create(struct core *core, void (*wake)(void *context), void *context)
{
    struct pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    *pipeline = (struct pipeline){.core = core,
                                  .wake = wake,
                                  .context = context,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .workers_needed = PTHREAD_COND_INITIALIZER};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&pipeline->writer_needed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (start_threads(pipeline))
        return pipeline;
    pipeline_stop(pipeline);
    pipeline_destroy(pipeline);
    return NULL;
}

static void raise_flag(struct pipeline *pipeline, bool *flag, pthread_cond_t *condition)
{
    pthread_mutex_lock(&pipeline->lock);
    *flag = true;
    pthread_cond_broadcast(condition);
    pthread_mutex_unlock(&pipeline->lock);
}

void pipeline_stop(struct pipeline *pipeline)
{
    pipeline_flush(pipeline);
    raise_flag(pipeline, &pipeline->stopping, &pipeline->writer_needed);
    if (pipeline->writer_runs)
        pthread_join(pipeline->writer, NULL);
    raise_flag(pipeline, &pipeline->stopped, &pipeline->workers_needed);
    for (size_t i = 0; i < pipeline->worker_count; i++) {
        pthread_join(pipeline->workers[i].thread, NULL);
        verifier_destroy(pipeline->workers[i].verifier);
    }
}

static void complete(struct pipeline *pipeline, struct queue items)
{
    for (struct item *item; (item = pop(&items));) {
        pipeline->in_flight -= item->counted;
        pipeline->status.outcomes[item->outcome] += !item->task;
        pipeline->status.signature_checks += item->checked;
        if (item->done)
            item->done(item);
        free(item);
    }
}

void pipeline_destroy(struct pipeline *pipeline)
{
    complete(pipeline, take_all(&pipeline->committed));
    struct queue *left[] = {&pipeline->ready, &pipeline->checking, &pipeline->unscreened,
                            &pipeline->submitted};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        while (left[i]->first) {
            for (struct item *item = left[i]->first; item; item = item->next)
                item->outcome = OUTCOME_FAILED;
            complete(pipeline, take_all(left[i]));
        }
    }
    news_finish(&pipeline->news);
    pthread_cond_destroy(&pipeline->writer_needed);
    free(pipeline);
}

static void send_on(struct pipeline *pipeline, struct queue items)
{
    pthread_mutex_lock(&pipeline->lock);
    append(&pipeline->unscreened, items);
    pthread_cond_signal(&pipeline->writer_needed);
    pthread_mutex_unlock(&pipeline->lock);
}

void pipeline_flush(struct pipeline *pipeline)
{
    if (pipeline->submitted.first && !pipeline->stopped)
        send_on(pipeline, take_all(&pipeline->submitted));
}

void pipeline_submit(struct pipeline *pipeline, struct item *item)
{
    item->counted = true;
    pipeline->in_flight++;
    push(&pipeline->submitted, item);
    /* A timer submits just before the loop sleeps, so the loop is told not to. */
    if (pipeline->submitted.count == 1 && !pipeline->stopped)
        pipeline->wake(pipeline->context);
    if (pipeline->submitted.count == FLUSH_COUNT)
        pipeline_flush(pipeline);
}

void pipeline_collect(struct pipeline *pipeline, struct news *news)
{
    pthread_mutex_lock(&pipeline->lock);
    struct queue items = take_all(&pipeline->committed);
    *news = pipeline->news;
    pipeline->news = (struct news){0};
    pthread_mutex_unlock(&pipeline->lock);
    complete(pipeline, items);
}

static void schedule_session(struct core *core, struct item *item)
{
    int64_t session = store_subject(core->store, (const struct id *)item->data).no;
    if (session)
        store_schedule(core->store, session, (struct appointment){0, false});
}

void pipeline_rejudge(struct pipeline *pipeline, const struct id *session)
{
    /* Without memory, the appointment that the session already has will do. */
    struct item *item = item_of_task(schedule_session, session, sizeof *session);
    if (item) {
        item->urgent = true;
        send_on(pipeline, (struct queue){item, item, 1});
    }
}

struct pipeline_status pipeline_status(struct pipeline *pipeline)
{
    pthread_mutex_lock(&pipeline->lock);
    struct pipeline_status status = pipeline->status;
    status.in_flight = pipeline->in_flight;
    status.busy_ms = pipeline->busy_since ? clock_now().monotonic_ms - pipeline->busy_since : 0;
    pthread_mutex_unlock(&pipeline->lock);
    return status;
}
