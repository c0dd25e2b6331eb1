/* Reads the relay's history, what came while we were away, and every so often the last moments. */
#pragma once

#include "daemon/follow/query.h"
#include "storage/cursors.h"

struct backfill;

/* Borrows all but `saved`, which is NULL for a relay that was never read. */
struct backfill *backfill_create(struct timers *timers, struct complaints *complaints,
                                 struct submitter *submitter, struct live *live,
                                 struct queries *queries, const struct buffer *timestampers,
                                 const struct relay_cursor *saved);
void backfill_destroy(struct backfill *backfill);

/* `keeps_evidence` by the operator's word or its own. */
void backfill_tick(struct backfill *backfill, bool keeps_evidence);

/* The connection has ended. */
void backfill_close(struct backfill *backfill);

/* What was read on this connection is to be read again. */
void backfill_start_over(struct backfill *backfill);

/* Whether what the relay held when we connected has been read and stored. */
bool backfill_has_caught_up(const struct backfill *backfill);

/* We have asked for all that it held by then; -1 at first. */
int64_t backfill_complete_to(const struct backfill *backfill);

/* The history under way is about to answer every inquiry that was due by then; or -1. */
int64_t backfill_will_prove(const struct backfill *backfill);
