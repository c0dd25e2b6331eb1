/*
 * Judging a large session would hold up every move, so it is done on another thread, one session at
 * a time, from a snapshot. The writer stores that ruling as if it had made it then.
 */
#pragma once

#include "storage/archive.h"
#include "validator/game_summary.h"
#include "validator/judge.h"

struct large_session {
    /* The writer's alone. */
    int64_t no; /* 0 unless one is away */
    uint64_t ticket;
    int64_t placeholder_ms; /* it stays on the agenda for then, in case the ruling is lost */
    bool touched;           /* it was due again while it was away */

    /* While it is away, these are the other thread's. */
    struct id id;
    struct library *library;
    bool judged, playable;
    int64_t last_event;
    struct ruling ruling;
    struct game_summary game; /* if it is playable, and no Conclusion may have ended it */
    struct store_archive archive;
};

/* On that other thread, with a reading connection. */
void large_session_judge(struct large_session *large, struct store *store);

void large_session_finish(struct large_session *large);
