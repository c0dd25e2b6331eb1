/* What the operator says of each relay, and what we have learnt of it. */
#pragma once

#include "nostr/url.h"
#include "storage/store.h"

/* A time that has not come about is -1. */
struct relay_record {
    int64_t no;
    char name[RELAY_URL_MAX];

    /* From the configuration. */
    int64_t followed, built_in;
    int64_t past_tolerance, trusted_since, keeps_evidence;
    int64_t settle, grace;

    /* Learnt, on the relay's clock. */
    int64_t nip11_read_at; /* or found absent */
    int64_t scanned_at;    /* when a query of its whole history began that ran to its end */
};

/* False when there is none. */
bool store_relay(struct store *store, int64_t no, struct relay_record *relay);
bool store_relay_named(struct store *store, const char *name, struct relay_record *relay);

/* The relay with the least number above `no`; start from 0. */
bool store_relay_after(struct store *store, int64_t no, struct relay_record *relay);

/* Gives it a number if it has none. */
void store_save_relay(struct store *store, struct relay_record *relay);

int64_t store_timestamper_relay(struct store *store, const struct id *timestamper);

/* Replaces the relay's timestampers. True when that changed anything. */
bool store_set_timestampers(struct store *store, int64_t relay, const struct id *timestampers,
                            size_t count);

/* When the built-in relay last received an event, if that was lately; else 0. */
int64_t store_last_received(struct store *store, int64_t relay);
