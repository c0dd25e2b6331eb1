/* The loop's end of the pipeline. */
#include "daemon/ingest/pipeline_state.h"

#include <assert.h>
#include <stdlib.h>

enum {
    FLUSH_COUNT = 256
};

static bool start_threads(struct pipeline *pipeline)
{
    size_t wanted = usable_cores();
    while (pipeline->worker_count < wanted) {
        struct worker *worker = &pipeline->workers[pipeline->worker_count];
        *worker = (struct worker){.pipeline = pipeline, .verifier = verifier_create()};
        if (!worker->verifier ||
            pthread_create(&worker->thread, NULL, pipeline_run_worker, worker) != 0) {
            verifier_destroy(worker->verifier);
            return false;
        }
        pipeline->worker_count++;
    }
    pipeline->writer_runs =
        pthread_create(&pipeline->writer, NULL, pipeline_run_writer, pipeline) == 0;
    return pipeline->writer_runs;
}

struct pipeline *pipeline_create(struct ingest *ingest, void (*wake)(void *context), void *context)
{
    struct pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    *pipeline = (struct pipeline){.ingest = ingest,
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
    for (struct item *item; (item = queue_pop(&items));) {
        assert(item->outcome != OUTCOME_UNDECIDED);
        pipeline->in_flight -= item->counted;
        pipeline->status.outcomes[item->outcome] += !item->request;
        pipeline->status.signature_checks += item->checked;
        if (item->done)
            item->done(item);
        free(item);
    }
}

void pipeline_destroy(struct pipeline *pipeline)
{
    complete(pipeline, queue_take_all(&pipeline->committed));
    struct queue *left[] = {&pipeline->ahead, &pipeline->ready, &pipeline->checking,
                            &pipeline->unscreened, &pipeline->submitted};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        while (left[i]->first) {
            for (struct item *item = left[i]->first; item; item = item->next)
                item->outcome = OUTCOME_FAILED;
            complete(pipeline, queue_take_all(left[i]));
        }
    }
    news_finish(&pipeline->news);
    pthread_cond_destroy(&pipeline->writer_needed);
    free(pipeline);
}

static void send_on(struct pipeline *pipeline, struct queue *to, struct queue items)
{
    pthread_mutex_lock(&pipeline->lock);
    queue_append(to, items);
    if (items.first->prompt)
        pipeline->ingest->move_waits = true;
    pthread_cond_signal(&pipeline->writer_needed);
    pthread_mutex_unlock(&pipeline->lock);
}

void pipeline_flush(struct pipeline *pipeline)
{
    if (pipeline->submitted.first && !pipeline->stopped)
        send_on(pipeline, &pipeline->unscreened, queue_take_all(&pipeline->submitted));
}

void pipeline_submit(struct pipeline *pipeline, struct item *item)
{
    assert(!item->ahead || !item->request);
    item->counted = true;
    item->next = NULL;
    pipeline->in_flight++;
    if (item->ahead) {
        send_on(pipeline, &pipeline->ahead, (struct queue){item, item, 1});
        return;
    }
    queue_push(&pipeline->submitted, item);
    /* A timer submits just before the loop sleeps, so the loop is told not to. */
    if (pipeline->submitted.count == 1 && !pipeline->stopped)
        pipeline->wake(pipeline->context);
    if (pipeline->submitted.count == FLUSH_COUNT)
        pipeline_flush(pipeline);
}

void pipeline_collect(struct pipeline *pipeline, struct news *news)
{
    pipeline->loop_core = sched_getcpu();
    pthread_mutex_lock(&pipeline->lock);
    struct queue items = queue_take_all(&pipeline->committed);
    *news = pipeline->news;
    pipeline->news = (struct news){0};
    pthread_mutex_unlock(&pipeline->lock);
    complete(pipeline, items);
}

void pipeline_count_refusal(struct pipeline *pipeline, enum outcome outcome)
{
    pipeline->status.outcomes[outcome]++;
}

void pipeline_rejudge(struct pipeline *pipeline, const struct id *session)
{
    /* Without memory, the appointment that the session already has will do. */
    struct item *item = item_of_request(&(struct request){REQUEST_REJUDGE, .rejudge = *session});
    if (item) {
        item->urgent = true;
        send_on(pipeline, &pipeline->unscreened, (struct queue){item, item, 1});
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
