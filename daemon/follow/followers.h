/* The connections to the configured relays. */
#pragma once

#include "daemon/daemon.h"

#include <cJSON.h>

struct followers *followers_create(struct daemon *daemon, struct buffer *error);

/* daemon->config was replaced, and the store knows its relays. The old one is freed afterwards. */
void followers_reconfigure(struct followers *followers);

/* There are new inquiries or outbox entries. */
void followers_wake(struct followers *followers);

/*
 * What only the connection knows of config->relays[index]: "state" (connecting, catching_up, live
 * or down), "last_error", "clock_lag", "complete_to" and "reconnections".
 */
void followers_describe(const struct followers *followers, size_t index, cJSON *relay);

/* Submits its last reports, and nothing after. */
void followers_stop(struct followers *followers);

/* After the pipeline and the lws context are gone. */
void followers_destroy(struct followers *followers);
