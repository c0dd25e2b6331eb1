#include "daemon/readers/readers.h"

#include <pthread.h>
#include <stdlib.h>

struct job_list {
    struct job *first, *last;
};

/* One thread and one connection for quick jobs, and another for lengthy ones. */
struct lane {
    struct readers *readers;
    struct store *store;
    struct job_list waiting;
    pthread_t thread;
    bool runs;
};

struct readers {
    void (*wake)(void *context);
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct lane lanes[2];
    struct job_list finished;
    bool stopping;
};

static void push(struct job_list *list, struct job *job)
{
    job->next = NULL;
    *(list->first ? &list->last->next : &list->first) = job;
    list->last = job;
}

static void *run_lane(void *argument)
{
    struct lane *lane = argument;
    struct readers *readers = lane->readers;
    pthread_mutex_lock(&readers->lock);
    while (lane->waiting.first || !readers->stopping) {
        struct job *job = lane->waiting.first;
        if (!job) {
            pthread_cond_wait(&readers->changed, &readers->lock);
            continue;
        }
        lane->waiting.first = job->next;
        pthread_mutex_unlock(&readers->lock);
        job->run(job, lane->store);
        pthread_mutex_lock(&readers->lock);
        push(&readers->finished, job);
        readers->wake(readers->context);
    }
    pthread_mutex_unlock(&readers->lock);
    return NULL;
}

struct readers *readers_create(const char *database, void (*wake)(void *context), void *context,
                               struct buffer *error)
{
    struct readers *readers = malloc(sizeof *readers);
    if (!readers)
        return NULL;
    *readers = (struct readers){.wake = wake,
                                .context = context,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    for (struct lane *lane = readers->lanes; lane < readers->lanes + COUNT_OF(readers->lanes);
         lane++) {
        lane->readers = readers;
        lane->store = store_open(database, STORE_READ, error);
        lane->runs = lane->store && pthread_create(&lane->thread, NULL, run_lane, lane) == 0;
        if (!lane->runs) {
            readers_destroy(readers);
            return NULL;
        }
    }
    return readers;
}

void readers_destroy(struct readers *readers)
{
    pthread_mutex_lock(&readers->lock);
    readers->stopping = true;
    pthread_cond_broadcast(&readers->changed);
    pthread_mutex_unlock(&readers->lock);
    for (struct lane *lane = readers->lanes; lane < readers->lanes + COUNT_OF(readers->lanes);
         lane++) {
        if (lane->runs)
            pthread_join(lane->thread, NULL);
        store_close(lane->store);
    }
    readers_collect(readers);
    free(readers);
}

void readers_submit(struct readers *readers, struct job *job)
{
    pthread_mutex_lock(&readers->lock);
    push(&readers->lanes[job->lengthy].waiting, job);
    pthread_cond_broadcast(&readers->changed);
    pthread_mutex_unlock(&readers->lock);
}

void readers_collect(struct readers *readers)
{
    pthread_mutex_lock(&readers->lock);
    struct job *job = readers->finished.first;
    readers->finished.first = NULL;
    pthread_mutex_unlock(&readers->lock);
    while (job) {
        struct job *next = job->next;
        job->done(job);
        job = next;
    }
}
