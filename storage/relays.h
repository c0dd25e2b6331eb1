/* What the operator says of each relay, and what we have learnt of it. */
#pragma once

#include "nostr/url.h"
#include "storage/store.h"
#include "validator/archive.h"

enum {
    RELAY_POSITION_MAX = 256
};

/* A time that has not come about is -1. */
struct relay_record {
    int64_t no;
    char name[RELAY_URL_MAX];

    /* From the configuration. */
    int64_t followed, built_in;
    int64_t past_tolerance, trusted_since, keeps_evidence;
    int64_t settle, grace;
    int64_t publish_notices, publish_results;

    /* Learnt, on the relay's clock. */
    int64_t met_at;               /* when its NIP-11 was last read, or found absent */
    int64_t vouched_since;        /* the first meeting at which past_tolerance was set */
    int64_t advertised_tolerance; /* 0 when its NIP-11 makes it no clock */
    int64_t advertised_since;     /* 0 if we never saw it otherwise */
    int64_t advertised_keeps;     /* its NIP-11 says that it keeps evidence */
    int64_t keeps_since;          /* 0 if we never saw it otherwise */
    int64_t scanned_at;           /* when a query of its whole history began that ran to its end */
    char position[RELAY_POSITION_MAX]; /* the follower's saved place; "" at first */
};

/* False when there is none. */
bool store_relay(struct store *store, int64_t no, struct relay_record *relay);
bool store_relay_named(struct store *store, const char *name, struct relay_record *relay);

/* The relay with the least number above `no`; start from 0. */
bool store_relay_after(struct store *store, int64_t no, struct relay_record *relay);

/* Gives it a number if it has none. */
void store_save_relay(struct store *store, struct relay_record *relay);

/* Fills all but the watches and complete_at; `name` borrows from the record. */
void relay_as_witness(const struct relay_record *relay, int64_t from, struct witness *witness);

int64_t store_timestamper_relay(struct store *store, const struct id *timestamper);

/* Replaces the relay's timestampers. True when that changed anything. */
bool store_set_timestampers(struct store *store, int64_t relay, const struct id *timestampers,
                            size_t count);

/* Adds a span, or extends the one that begins at the same time. True for its first ever. */
bool store_add_watch(struct store *store, int64_t relay, struct span span);

/* Appends, as struct span, the watches from the last one that began by `from` onward. */
void store_load_watches(struct store *store, int64_t relay, int64_t from, struct buffer *spans);

void store_add_hole(struct store *store, int64_t relay, struct span span);

/* Where the first hole begins that a session could have fallen into; 0 when there is none. */
int64_t store_hole_after(struct store *store, int64_t relay, int64_t game_session, int64_t from);

/* Forgets the proofs and watches dated after `now`, which a clock that ran ahead left behind. */
void store_forget_future(struct store *store, int64_t relay, int64_t now);

/* When the built-in relay last received an event, if that was lately; else 0. */
int64_t store_last_received(struct store *store, int64_t relay);
