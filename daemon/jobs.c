#include "daemon/jobs.h"

#include <pthread.h>
#include <stdlib.h>

struct job_list {
    struct job *first, *last;
};

/* One thread and one connection for quick jobs, and another for lengthy ones. */
struct lane {
    struct jobs *jobs;
    struct store *store;
    struct job_list waiting;
    pthread_t thread;
    bool runs;
};

struct jobs {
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
    struct jobs *jobs = lane->jobs;
    pthread_mutex_lock(&jobs->lock);
    while (lane->waiting.first || !jobs->stopping) {
        struct job *job = lane->waiting.first;
        if (!job) {
            pthread_cond_wait(&jobs->changed, &jobs->lock);
            continue;
        }
        lane->waiting.first = job->next;
        pthread_mutex_unlock(&jobs->lock);
        job->run(job, lane->store);
        pthread_mutex_lock(&jobs->lock);
        push(&jobs->finished, job);
        jobs->wake(jobs->context);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

struct jobs *jobs_create(const char *database, void (*wake)(void *context), void *context,
                         struct buffer *error)
{
    struct jobs *jobs = malloc(sizeof *jobs);
    if (!jobs)
        return NULL;
    *jobs = (struct jobs){.wake = wake,
                          .context = context,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    for (struct lane *lane = jobs->lanes; lane < jobs->lanes + COUNT_OF(jobs->lanes); lane++) {
        lane->jobs = jobs;
        lane->store = store_open(database, STORE_READ, error);
        lane->runs = lane->store && pthread_create(&lane->thread, NULL, run_lane, lane) == 0;
        if (!lane->runs) {
            jobs_destroy(jobs);
            return NULL;
        }
    }
    return jobs;
}

void jobs_destroy(struct jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->stopping = true;
    pthread_cond_broadcast(&jobs->changed);
    pthread_mutex_unlock(&jobs->lock);
    for (struct lane *lane = jobs->lanes; lane < jobs->lanes + COUNT_OF(jobs->lanes); lane++) {
        if (lane->runs)
            pthread_join(lane->thread, NULL);
        store_close(lane->store);
    }
    jobs_collect(jobs);
    free(jobs);
}

void jobs_submit(struct jobs *jobs, struct job *job)
{
    pthread_mutex_lock(&jobs->lock);
    push(&jobs->lanes[job->lengthy].waiting, job);
    pthread_cond_broadcast(&jobs->changed);
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_collect(struct jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    struct job *job = jobs->finished.first;
    jobs->finished.first = NULL;
    pthread_mutex_unlock(&jobs->lock);
    while (job) {
        struct job *next = job->next;
        job->done(job);
        job = next;
    }
}
