#include "daemon/large_job.h"

static void judge(struct job *job, struct store *store)
{
    large_session_judge(((struct large_job *)job)->large, store);
}

static void hand_back(struct job *job)
{
    struct large_job *own = (struct large_job *)job;
    pipeline_submit(own->pipeline, own->ruling);
}

void large_job_start(struct large_job *job, struct readers *readers, struct news *news)
{
    if (!news->large_ruling)
        return;
    job->job = (struct job){judge, hand_back, .queue = READ_LARGE_SESSION};
    job->ruling = news->large_ruling;
    news->large_ruling = NULL;
    readers_submit(readers, &job->job);
}
