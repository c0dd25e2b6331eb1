/* Reading that may take a while, done away from the loop and the writer. */
#pragma once

#include "storage/store.h"

/* Each has a thread and a connection, so a job waits only for others of its own queue. */
enum read_queue {
    READ_FOR_OPERATOR,
    READ_FOR_PLUGIN,
    READ_FOR_PUBLIC,
    READ_LARGE_SESSION,
    READ_SETTINGS, /* compiling modules takes seconds */
    READ_QUEUE_COUNT
};

/* Embed it in a struct that holds the arguments and results. */
struct job {
    /* On another thread, with a reading connection and no transaction open. */
    void (*run)(struct job *job, struct store *store);
    /* Then on the loop's thread, also while stopping; it may free the job. */
    void (*done)(struct job *job);
    enum read_queue queue;
    struct job *next;
};

struct readers;

struct readers *readers_create(const char *database, void (*wake)(void *context), void *context,
                               struct buffer *error);

/* Runs and completes every job that was submitted. */
void readers_destroy(struct readers *readers);

/* These two are for the loop's thread. Submitters bound how many jobs they have waiting. */
void readers_submit(struct readers *readers, struct job *job);
void readers_collect(struct readers *readers);

/* Whether a job has met damage to the database, which the writer may never read. */
bool readers_saw_damage(const struct readers *readers);
