/* How far each session's record is closed: see struct closing. */
#pragma once

#include "storage/store.h"
#include "validator/archive.h"

/* Fills `closings`, and returns the relay that the last was made on, or 0. */
int64_t store_load_closings(struct store *store, int64_t session, struct buffer *closings);

/* It holds all that is stored until now. `began` is the Game Session's timing. */
void store_add_closing(struct store *store, int64_t session, int64_t relay, int64_t began,
                       int64_t last_event, const struct closing *closing);

/* What distrusting a relay for a span would withdraw. */
struct withdrawal {
    int64_t results, notices;
    int64_t pruned; /* sessions in the span that cannot be judged again, whose verdicts stand */
};

/* Appends the ids of the first `most` sessions that would lose a result or a notice. */
struct withdrawal store_withdrawal(struct store *store, int64_t relay, struct span span,
                                   struct buffer *sessions, size_t most);

/* Puts the sessions that were closed on the relay, and were played in the span, on the agenda. */
void store_schedule_played(struct store *store, int64_t relay, struct span span);
