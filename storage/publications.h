/*
 * Every result and notice that we have published, in order. The feed serves only the latest word;
 * here a revision follows what it revises, so a client that keeps its place misses nothing.
 */
#pragma once

#include "nostr/event.h"
#include "storage/store.h"

/* `now` is the wall clock's second. */
void store_log_publication(struct store *store, const struct event *event, int64_t now);

/* The date of the latest; 0 when there is none. */
int64_t store_last_published_at(struct store *store);

struct publication_page {
    bool results;  /* else notices, their retractions and their deletion requests */
    int64_t after; /* moves to the last cursor given */
    int64_t limit; /* less one for each given */
};

/* Appends lines of {"cursor":N,"event":{...}}. True if it stopped because `out` passed `size`. */
bool store_list_publications(struct store *store, struct publication_page *page, size_t size,
                             struct buffer *out);

/* A revised result that may not be signed yet, since it must be dated after `previous_at`. */
struct waiting_result {
    int64_t session;
    int64_t previous_at;
    struct id signer; /* of its Conclusion */
};

/* Replaces any other that waits for that session. */
void store_put_waiting_result(struct store *store, const struct waiting_result *result,
                              struct text packed);

/* Removes the session's, and fills `event` with it. False when there is none. */
bool store_take_waiting_result(struct store *store, int64_t session, struct event *event);

/* Finds one whose `previous_at` is outside the range. False when there is none. */
bool store_find_waiting_result(struct store *store, int64_t from, int64_t until,
                               struct waiting_result *result);
int64_t store_waiting_results(struct store *store);
