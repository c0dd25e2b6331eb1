/* Sessions that wait for a relay's answer, and the proofs that answers gave. */
#pragma once

#include "storage/store.h"
#include "validator/judge.h"

/* The earliest `due` above `after` for that relay, on its clock; -1 when there is none. */
int64_t store_next_inquiry(struct store *store, int64_t relay, int64_t after);

/* Writes up to `capacity` inquiries with after < due <= now, earliest first. Returns how many. */
size_t store_due_inquiries(struct store *store, int64_t relay, int64_t after, int64_t now,
                           struct inquiry *inquiries, size_t capacity);

struct attempts {
    int64_t count;
    int64_t tried_at; /* when the last one began */
};

/* Those made since the inquiry last changed. */
struct attempts store_attempts(struct store *store, int64_t session, int64_t relay,
                               const struct inquiry *inquiry);
void store_put_inquiry(struct store *store, int64_t session, int64_t relay, int64_t due,
                       struct attempts attempts, const struct inquiry *inquiry);

/* Counts an attempt, and puts the next one off until `due`. */
void store_add_attempt(struct store *store, int64_t session, int64_t relay, int64_t begun_at,
                       int64_t due);

/* Has the followed relays asked at once for all that is missing, however often they have been. */
void store_renew_inquiries(struct store *store);

void store_drop_inquiries(struct store *store, int64_t session, int64_t except_relay);

/* A query for one session that ran to its true end: see struct session_relay. */
struct proof {
    int64_t begun_at, crowded_at;
    bool deletions;
    unsigned unlisted;
    bool flushed;
};

void store_add_proof(struct store *store, int64_t session, int64_t relay, struct proof proof);
