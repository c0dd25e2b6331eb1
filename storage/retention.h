/*
 * Removing what need not be kept. A stray is an event that no held session's judgement reads. Each
 * step does a few rows' work, and returns true when there may be more.
 */
#pragma once

#include "storage/events.h"

enum {
    SPARED_RELAYS_MAX = 128
};

struct stray_policy {
    int64_t now, age, bytes;
    int64_t after; /* the events up to this one were spared; moves on */

    /* Relays that have yet to deliver their history: their strays may find a session in it. */
    int64_t spared[SPARED_RELAYS_MAX];
    size_t spared_count;
};

/* Whether a held session would read the event, were it stored. */
bool store_would_belong(struct store *store, const struct event_row *row);

/* Until when a challenge, Pairing or Open Challenge may be taken up; 0 for any other event. */
int64_t offer_deadline(const struct event *event);

/* Whether a relay that delivered the event has yet to be caught up. */
bool store_is_spared(struct store *store, const struct stray_policy *policy, int64_t no);

/* Lists the strays among events that have had `wait` seconds to find their session. */
bool store_list_strays(struct store *store, int64_t now, int64_t wait);

/*
 * Removes the oldest listed event if it is still a stray, and too old or over the quota. An offer
 * of a game on the built-in relay is set aside until its deadline instead, and then listed again.
 */
bool store_remove_stray(struct store *store, struct stray_policy *policy);
bool store_end_offer(struct store *store, struct stray_policy *policy);

/* {0} begins a round of all sessions. */
struct pruning_place {
    int64_t after;           /* the last that it is done with */
    int64_t reading, key[3]; /* the next, and how far its events are read in their index */
};

/*
 * Looks at the next session, and moves on once it is done with it. If it is settled
 * and has been quiet for `age`, it is sealed, and loses its Plies and Conclusions.
 */
bool store_prune_session(struct store *store, struct pruning_place *place,
                         const struct stray_policy *policy, int64_t age);

/* For the two above: removes an event, and whatever existed only for its sake. */
void store_discard_event(struct store *store, int64_t no);
