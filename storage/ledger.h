/* What is known of each relay, as intervals of time: see validator/ledger.h. */
#pragma once

#include "storage/store.h"
#include "validator/trust.h"

/* As archive->ledger. The entries are kept in `entries`, which is emptied first. */
struct ledger store_ledger(struct store *store, int64_t relay, struct span span,
                           struct buffer *entries);

/* What a source now says of a fact that lasts until it says otherwise. */
struct declaration {
    enum fact fact;
    enum ledger_source source;
    int64_t value;      /* 0: it does not hold */
    int64_t since;      /* from when it holds, if it did not before */
    bool names_start;   /* `since` counts even if it did */
    int64_t held_until; /* when what was said before is last known to have held */
};

/* These return whether the ledger changed. */
bool store_declare(struct store *store, int64_t relay, struct declaration declaration);

/* Joins it with the entries of that fact that it overlaps. */
bool store_add_span(struct store *store, int64_t relay, enum fact fact, enum ledger_source source,
                    struct span span);
bool store_remove_span(struct store *store, int64_t relay, enum fact fact, struct span span);

/*
 * Adds a watch, or moves its end. True when it is new. Times read off a relay's clock are too
 * coarse to tell two watches apart, so each has a `key`, and none begins before the last has ended.
 */
bool store_set_watch(struct store *store, int64_t relay, int64_t key, struct span span);

/* The same for a run of the relay's plugin, during which it kept evidence; known by its start. */
bool store_set_plugin_run(struct store *store, int64_t relay, struct span span);

/* When the last of those ended; -1 if there is none. */
int64_t store_plugin_ran_until(struct store *store, int64_t relay);

/* All that is stored until now counts as held before the loss. */
void store_add_loss(struct store *store, int64_t relay, struct span span);

/* Forgets the proofs and entries dated after `now`, which a clock that ran ahead left behind. */
void store_forget_future(struct store *store, int64_t relay, int64_t now);

/* The entry of that fact that begins last; from -1 until -1 when there is none. */
struct span store_last_span(struct store *store, int64_t relay, enum fact fact);

/* So many of them, the last first. Returns how many there are. */
size_t store_last_spans(struct store *store, int64_t relay, enum fact fact, struct span *spans,
                        size_t capacity);

/* Whether one watch brought the Game Session, and lasted until all of that date had been pushed. */
bool store_has_watched(struct store *store, int64_t relay, const struct id *session, int64_t date);

/* Since when the built-in relay has been a clock and lost nothing. */
int64_t store_unbroken_since(struct store *store, int64_t relay);

/* How a relay stands now. */
struct relay_standing {
    struct declared declared;
    struct span distrusted; /* the last such span; or from -1 */
    struct span no_clock;   /* the last time that it was seen to be none; or from -1 */
    struct span outage;     /* its last; or from -1 */
    int64_t outages, outage_seconds;
};

struct relay_standing store_standing(struct store *store, int64_t relay);
