/* The listening port: our own relay, and HTTP. */
#pragma once

#include "daemon/club/admission.h"
#include "daemon/readers/readers.h"
#include "daemon/status/status.h"

/* All are borrowed. */
struct feed_parts {
    struct lws_context *lws;
    int socket; /* listening */
    const struct config *config;
    struct library *const *library;
    const struct id *pubkey; /* that signs the results */
    struct store *store;     /* for quick reads */
    struct readers *readers;
    struct admission *admission;
    struct status_source status;
};

struct feed *feed_create(const struct feed_parts *parts, struct buffer *error);

/* Call on each turn of the loop. Does about two milliseconds of work at most. */
void feed_take_turn(struct feed *feed);

/* Delivers events that were just committed to the subscriptions that want them. */
void feed_announce(struct feed *feed, const int64_t *events, size_t count);

/* Has the watched games that the news bears on told again. */
void feed_tell_spectators(struct feed *feed, const struct news *news);

struct feed_status {
    size_t connections, subscriptions;
};

struct feed_status feed_status(const struct feed *feed);

/* Submits no more items or jobs. */
void feed_stop(struct feed *feed);

/* Closes every connection. After the pipeline and the jobs are gone, and before the lws context. */
void feed_destroy(struct feed *feed);
