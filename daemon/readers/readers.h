/* Reading that may take a while, done away from the loop and the writer. */
#pragma once

#include "storage/store.h"

/* Embed it in a struct that holds the arguments and results. */
struct job {
    /* On another thread, with a reading connection and no transaction open. */
    void (*run)(struct job *job, struct store *store);
    /* Then on the loop's thread, also while stopping; it may free the job. */
    void (*done)(struct job *job);
    bool lengthy; /* takes seconds: it waits only for others like it, and delays no other kind */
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
