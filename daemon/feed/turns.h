/*
 * Shares the loop's time. Each turn gives a part to each kind of work, the players' apart from the
 * others', so that neither can starve the other. Within a part, a slice goes to the connection that
 * has cost the least.
 *
 * A connection has two shares, so that its own long query does not delay its opponent's move: one
 * for live events and for being written to, and one for requests. Costs are in microseconds.
 */
#pragma once

#include "daemon/feed/state.h"

enum {
    PART_US = 400,
    SLICE_US = 400
};

/* There is work, so the loop must not sleep. */
void turns_wake(struct feed *feed);

/* Each does nothing if the connection has no such work. */
void turns_ask_live(struct connection *connection);
void turns_ask_requests(struct connection *connection);

/* Takes both its shares out of their queue, and forgets what they have used. */
void turns_leave(struct connection *connection);
