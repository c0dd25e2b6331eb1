/* The sessions that need judging. Times are monotonic milliseconds. */
#pragma once

#include "storage/store.h"

struct appointment {
    /* The earliest goes first, so whatever a stranger can prompt says now, and not 0. */
    int64_t at;
    bool bulk; /* it yields to live games */
};

/*
 * Asks for the session at this subject, if it has Conclusions, and for those interested in it.
 * `copied_by`, unless 0, is a relay that only delivered again what was held.
 */
void store_touch(struct store *store, const struct id *subject, int64_t copied_by,
                 struct appointment when);
void store_schedule(struct store *store, int64_t session, struct appointment when);

/* Unless the session has been given an earlier one since. */
void store_cancel_appointment(struct store *store, int64_t session, int64_t at);

/* Schedules every session that has a Conclusion, and returns how many are on the agenda. */
int64_t store_schedule_all(struct store *store);

/* These schedule in bulk, at once. */
void store_schedule_pending(struct store *store);
void store_schedule_unsettled(struct store *store);
void store_schedule_awaiting_rules(struct store *store);

/* Schedules the sessions whose inquiry at the relay is due by `due`. */
void store_schedule_due(struct store *store, int64_t relay, int64_t due, struct appointment when);

/* Makes everything due now. Monotonic times mean nothing after a restart. */
void store_hasten_agenda(struct store *store);

/* Removes and returns the next session that is due; 0 when there is none. */
int64_t store_take_session(struct store *store, int64_t now);

/* When the next session is due; -1 when the agenda is empty. */
int64_t store_next_appointment(struct store *store);

/* Has the session judged again when something is filed under `subject`. True if that is new. */
bool store_add_interest(struct store *store, const struct id *subject, int64_t session);
