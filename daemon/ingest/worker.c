/* The threads that check signatures. */
#include "daemon/ingest/pipeline_state.h"

enum {
    /* Items a worker takes at once: enough to spare the lock, few enough to share the work. */
    CLAIM_MAX = 32,
    /* Items in bulk are committed in batches of at least this, unless there are no more. */
    BATCH_MIN = 4096,
    /* The loop and the writer carry the moves. */
    WORKER_NICENESS = 4
};

bool pipeline_has_batch(const struct pipeline *pipeline)
{
    return pipeline->ready.first && (pipeline->ready_is_urgent || !pipeline->checking.first ||
                                     pipeline->ready.count >= BATCH_MIN);
}

void pipeline_advance(struct pipeline *pipeline)
{
    while (pipeline->checking.first && pipeline->checking.first->ready) {
        pipeline->ready_is_urgent |= pipeline->checking.first->urgent;
        queue_push(&pipeline->ready, queue_pop(&pipeline->checking));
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
        ingest_verify(verifier, claimed[i]);
    pthread_mutex_lock(&pipeline->lock);
    for (size_t i = 0; i < count; i++)
        claimed[i]->ready = true;
    pipeline_advance(pipeline);
    if (pipeline_has_batch(pipeline))
        pthread_cond_signal(&pipeline->writer_needed);
}

void *pipeline_run_worker(void *argument)
{
    struct worker *worker = argument;
    struct pipeline *pipeline = worker->pipeline;
    give_way(WORKER_NICENESS);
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
