/*
 * Our events that relays have yet to accept. An entry's rank is one more than the highest that
 * its session or player has waiting, and low ranks go first and are dropped last. So whoever
 * floods the outbox queues behind everyone else.
 */
#pragma once

#include "storage/store.h"

enum {
    RANK_OF_CORRECTIONS = 0
};

struct outbox_entry {
    int64_t event;
    int64_t session;
    struct id player;
    bool correction; /* goes before all else, and is never dropped */
    int64_t queued_at;
};

/* Queues the entry for a relay, which holds at most `capacity` besides corrections. */
void store_enqueue(struct store *store, int64_t relay, const struct outbox_entry *entry,
                   int64_t capacity);

/* Drops the entries, other than corrections, queued before then. Returns how many. */
int64_t store_expire_outbox(struct store *store, int64_t before);

int64_t store_outbox_size(struct store *store, int64_t relay);

/* Appends the ids under which an event was reissued. */
void store_reissues(struct store *store, int64_t event, struct buffer *ids);

struct reissue_date {
    int64_t relay, created_at;
};

/* Appends the latest for each relay that the event was reissued for. */
void store_reissue_dates(struct store *store, int64_t event, struct buffer *dates);
