/* The connections to the configured relays. */
#pragma once

#include "daemon/follow/follower.h"
#include "daemon/ingest/pipeline.h"

/* All is borrowed. */
struct followers_setup {
    struct lws_context *lws;
    const struct config *config;
    struct store *store; /* for quick reads */
    struct pipeline *pipeline;
    const struct signer *signer;
};

struct followers *followers_create(struct followers_setup setup, struct buffer *error);

/* The configuration has new contents, and the store knows its relays. */
void followers_reconfigure(struct followers *followers);

/* There are new inquiries or outbox entries. */
void followers_wake(struct followers *followers);

/* Of config->relays[index]. */
struct follower_status followers_status(const struct followers *followers, size_t index);

/* Submits its last reports, and nothing after. */
void followers_stop(struct followers *followers);

/* After the pipeline and the lws context are gone. */
void followers_destroy(struct followers *followers);
