/* Carries a large session from the writer to a reader's thread, and its ruling back. */
#pragma once

#include "daemon/ingest/pipeline.h"
#include "daemon/readers/readers.h"

struct large_job {
    struct job job; /* first, for its callbacks */
    struct large_session *large;
    struct pipeline *pipeline;
    struct item *ruling;
};

/* Takes news->large_ruling, if there is one. */
void large_job_start(struct large_job *job, struct readers *readers, struct news *news);
