/* The connections to the configured relays. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/follow/follower.h"

struct followers *followers_create(struct daemon *daemon, struct buffer *error);

/* daemon->config was replaced, and the store knows its relays. The old one is freed afterwards. */
void followers_reconfigure(struct followers *followers);

/* There are new inquiries or outbox entries. */
void followers_wake(struct followers *followers);

/* Of config->relays[index]. */
struct follower_status followers_status(const struct followers *followers, size_t index);

/* Submits its last reports, and nothing after. */
void followers_stop(struct followers *followers);

/* After the pipeline and the lws context are gone. */
void followers_destroy(struct followers *followers);
