/*
 * Carries items from the loop's thread through the signature checks, on every core, to the one
 * writer, and back. It drops nothing and refuses nothing: each source counts its own items until
 * they are done, and stops reading at its own bound, so that no source can crowd out another.
 */
#pragma once

#include "daemon/ingest/ingest.h"

struct pipeline;

/* `wake` is called from other threads when pipeline_collect has something to do. */
struct pipeline *pipeline_create(struct ingest *ingest, void (*wake)(void *context), void *context);

/* Applies what is in flight (or fails it, if the database fails), and lets go of the core. */
void pipeline_stop(struct pipeline *pipeline);
void pipeline_destroy(struct pipeline *pipeline);

/* On the loop's thread. Takes the item, which starts on its way at the next pipeline_flush. */
void pipeline_submit(struct pipeline *pipeline, struct item *item);
void pipeline_flush(struct pipeline *pipeline);

/* On the loop's thread: completes committed items, and fills `news`, which the caller finishes. */
void pipeline_collect(struct pipeline *pipeline, struct news *news);

/* On the loop's thread: counts an event that was refused without being submitted. */
void pipeline_count_refusal(struct pipeline *pipeline, enum outcome outcome);

/* From any thread: has the session judged again. */
void pipeline_rejudge(struct pipeline *pipeline, const struct id *session);

struct pipeline_status {
    uint64_t outcomes[OUTCOME_COUNT]; /* of events, since the start */
    uint64_t signature_checks, commits;
    size_t in_flight;
    int64_t busy_ms;   /* how long the writer has been at its present transaction */
    char failure[200]; /* why the database can't be written; "" when it can */
    bool damaged;
};

struct pipeline_status pipeline_status(struct pipeline *pipeline);
