/* What `sankictl doctor` asks of the database. None reads more than a few hundred rows. */
#pragma once

#include "storage/store.h"

/* Writes the event numbers of the newest Game Sessions, and returns how many. */
size_t store_newest_sessions(struct store *store, int64_t *events, size_t capacity);

/* Of the entries at the head of a relay's outbox. */
struct outbox_head {
    int64_t queued_at; /* the earliest */
    int64_t refused;   /* how many have been tried in vain */
};

struct outbox_head store_outbox_head(struct store *store, int64_t relay);

/* The results and notices that it has refused for good since it last took one. */
int64_t store_refused_by(struct store *store, int64_t relay);

/* The number of the newest event of that kind on the feed, or 0. */
int64_t store_newest_served(struct store *store, unsigned kind);
