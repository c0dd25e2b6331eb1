#include "daemon/readers/readers.h"

#include "base/cores.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    PUBLIC_NICENESS = 10
};

struct job_list {
    struct job *first, *last;
};

struct reader {
    struct readers *readers;
    struct store *store;
    struct job_list waiting;
    pthread_cond_t needed;
    pthread_t thread;
    bool runs;
};

struct readers {
    void (*wake)(void *context);
    void *context;
    pthread_mutex_t lock;
    struct reader each[READ_QUEUE_COUNT];
    struct job_list finished;
    bool stopping;
    atomic_bool saw_damage;
};

static void push(struct job_list *list, struct job *job)
{
    job->next = NULL;
    *(list->first ? &list->last->next : &list->first) = job;
    list->last = job;
}

static void *run_reader(void *argument)
{
    struct reader *reader = argument;
    struct readers *readers = reader->readers;
    /* Strangers can keep these two busy. */
    bool is_public =
        reader == &readers->each[READ_FOR_PUBLIC] || reader == &readers->each[READ_LARGE_SESSION];
    if (is_public)
        give_way(PUBLIC_NICENESS);
    pthread_mutex_lock(&readers->lock);
    while (reader->waiting.first || !readers->stopping) {
        struct job *job = reader->waiting.first;
        if (!job) {
            pthread_cond_wait(&reader->needed, &readers->lock);
            continue;
        }
        reader->waiting.first = job->next;
        pthread_mutex_unlock(&readers->lock);
        job->run(job, reader->store);
        if (store_damaged(reader->store))
            readers->saw_damage = true;
        pthread_mutex_lock(&readers->lock);
        push(&readers->finished, job);
        pthread_mutex_unlock(&readers->lock);
        readers->wake(readers->context);
        if (is_public)
            store_let_log_restart(reader->store);
        pthread_mutex_lock(&readers->lock);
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
    *readers =
        (struct readers){.wake = wake, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (struct reader *reader = readers->each; reader < readers->each + COUNT_OF(readers->each);
         reader++) {
        *reader = (struct reader){.readers = readers, .needed = PTHREAD_COND_INITIALIZER};
        reader->store = store_open(database, STORE_READ, error);
        reader->runs =
            reader->store && pthread_create(&reader->thread, NULL, run_reader, reader) == 0;
        if (!reader->runs) {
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
    for (size_t i = 0; i < READ_QUEUE_COUNT; i++)
        pthread_cond_signal(&readers->each[i].needed);
    pthread_mutex_unlock(&readers->lock);
    for (struct reader *reader = readers->each; reader < readers->each + COUNT_OF(readers->each);
         reader++) {
        if (reader->runs)
            pthread_join(reader->thread, NULL);
        store_close(reader->store);
    }
    readers_collect(readers);
    free(readers);
}

void readers_submit(struct readers *readers, struct job *job)
{
    struct reader *reader = &readers->each[job->queue];
    pthread_mutex_lock(&readers->lock);
    assert(!readers->stopping);
    push(&reader->waiting, job);
    pthread_cond_signal(&reader->needed);
    pthread_mutex_unlock(&readers->lock);
}

bool readers_saw_damage(const struct readers *readers)
{
    return readers->saw_damage;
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
