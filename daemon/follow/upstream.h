/* The connection to the relay: it connects, sends, knows how far we have read, and notices when the
 * relay has gone. */
#pragma once

#include "daemon/follow/complaints.h"
#include "daemon/follow/follower.h"
#include "validator/ledger.h"

enum upstream_state {
    UPSTREAM_DOWN,
    UPSTREAM_OPENING,
    UPSTREAM_UP,
    UPSTREAM_STOPPED
};

struct upstream;

struct upstream *upstream_create(const struct follower_hooks *hooks, struct timers *timers,
                                 struct complaints *complaints);
void upstream_destroy(struct upstream *upstream);

enum upstream_state upstream_state(const struct upstream *upstream);
int64_t upstream_reconnections(const struct upstream *upstream);

/* Returns NULL, or why the caller must call upstream_lose. */
const char *upstream_tick(struct upstream *upstream);

void upstream_establish(struct upstream *upstream);
void upstream_lose(struct upstream *upstream, const char *why);

/* Nothing is sent afterwards. */
void upstream_stop(struct upstream *upstream);

/* Cuts short the pause before the next attempt. */
void upstream_hurry(struct upstream *upstream);

/* Starts a message, up to the comma after its verb. upstream_send closes it. */
struct buffer *upstream_begin_message(struct upstream *upstream, const char *verb);
void upstream_send(struct upstream *upstream);
void upstream_send_close(struct upstream *upstream, const char *verb, const char *name);

/* Ends the event, which has its kind, date and tags, signs it, sends it and finishes it. */
struct id upstream_send_signed(struct upstream *upstream, const char *verb, struct event *event,
                               const char *content, const struct signer *signer);

/* A message of that size came. */
void upstream_hear(struct upstream *upstream, size_t size);

/* Returns when we sent the ping that this answers, on the relay's clock; -1 if we sent none. */
int64_t upstream_take_pong(struct upstream *upstream);

/* Has it ping every second, so as to notice when the relay stalls. */
void upstream_watch_closely(struct upstream *upstream, bool closely);

/* A stall that has ended since the last call, on the relay's clock; or from NEVER. */
struct span upstream_take_stall(struct upstream *upstream);

void upstream_pause(struct upstream *upstream, bool paused);

/* What we read next may have been sent long ago. */
void upstream_fall_behind(struct upstream *upstream);

/* We have read all that the relay sent before then, on its clock. */
int64_t upstream_read_to(const struct upstream *upstream);
