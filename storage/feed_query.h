/*
 * Finds the served events that match some filters, newest first. A query holds only its place, so
 * it can go on in another transaction.
 */
#pragma once

#include "nostr/client_message.h"
#include "storage/store.h"

enum {
    /* Under a `limit`, events of one second go lowest id first, in runs of this many. */
    QUERY_TIES_MAX = 4096
};

enum query_step {
    QUERY_FOUND,
    QUERY_PAUSED, /* the effort is spent */
    QUERY_ENDED   /* or the transaction failed */
};

struct feed_query;

/* Borrows the filters. NULL when out of memory. */
struct feed_query *feed_query_create(const struct filters *filters);
void feed_query_destroy(struct feed_query *query);

/* Fills `event` and `no` with the next match. Each look-up is taken off `effort`. */
enum query_step feed_query_next(struct feed_query *query, struct store *store, int *effort,
                                struct event *event, int64_t *no);

/* What its place takes, which grows as it goes. */
size_t feed_query_memory(const struct feed_query *query);

/* Whether some filter has had as many events as it asked for, so that there may be more. */
bool feed_query_reached_limit(const struct feed_query *query);

/* False when the event is gone, or is not on the feed. */
bool store_load_served(struct store *store, int64_t no, struct event *event);

/*
 * Whether it is a result or notice that we did not sign. Anyone can publish one to the built-in
 * relay, so only a filter that names its author or its id gets it.
 */
bool store_is_foreign_verdict(struct store *store, int64_t no, const struct event *event);

static inline bool filter_names_source(const struct filter *filter)
{
    return filter->ids.given || filter->authors.given;
}
