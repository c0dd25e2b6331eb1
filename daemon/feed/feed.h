/* The listening port: our own relay, and HTTP. */
#pragma once

#include "daemon/daemon.h"

struct feed *feed_create(struct daemon *daemon, struct buffer *error);

/* The port that it listens on, which the system chooses when the configuration says 0. */
uint16_t feed_port(const struct feed *feed);

/* Call before each turn of the loop. With many sockets, it may first pause for a millisecond. */
void feed_begin_turn(struct feed *feed);

/* Delivers events that were just committed to the subscriptions that want them. */
void feed_announce(struct feed *feed, const int64_t *events, size_t count);

struct feed_status {
    size_t connections, subscriptions;
};

struct feed_status feed_status(const struct feed *feed);

/* Submits no more items or jobs. */
void feed_stop(struct feed *feed);

/* After the pipeline, the jobs and the lws context are gone. */
void feed_destroy(struct feed *feed);
