/* What the pipeline's threads share. Private to this folder. */
#pragma once

#include "base/cores.h"
#include "daemon/ingest/pipeline.h"
#include "daemon/ingest/queue.h"

#include <pthread.h>

struct worker {
    struct pipeline *pipeline;
    struct verifier *verifier;
    pthread_t thread;
};

/* An item passes through the queues in the order that they are declared, or else through `ahead`.
 */
struct pipeline {
    struct ingest *ingest;
    void (*wake)(void *context);
    void *context;
    pthread_t writer;
    bool writer_runs;
    struct worker workers[CORES_MAX];
    size_t worker_count;

    struct queue submitted; /* the loop's own */
    size_t in_flight;
    atomic_int loop_core; /* where it last ran */

    pthread_mutex_t lock; /* for everything below */
    pthread_cond_t writer_needed, workers_needed;
    struct queue unscreened, checking, ready, committed;
    struct queue ahead; /* the writer checks these itself, and each batch begins with them all */
    struct item *unchecked, *last_unchecked; /* those in `checking` that no worker has taken */
    size_t unchecked_count;
    bool ready_is_urgent;
    bool moves_alone; /* the last batch was of `ahead` alone, so the next is not */
    bool stopping, stopped;
    struct news news;
    struct pipeline_status status;
    int64_t busy_since;
};

/* With the lock held: moves the checked items at the head of `checking` to `ready`. */
void pipeline_advance(struct pipeline *pipeline);
bool pipeline_has_batch(const struct pipeline *pipeline);

void *pipeline_run_worker(void *argument);
void *pipeline_run_writer(void *argument);
