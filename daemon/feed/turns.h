/*
 * Shares the loop's time among connections. Work is done as it comes while this turn of the loop is
 * young. Past that it waits, and is done in slices, first for whoever has cost the least.
 *
 * A connection has two shares, so that its own long query does not delay its opponent's move: one
 * for live events and for being read, and one for requests. Costs are in microseconds.
 */
#pragma once

#include "daemon/feed/state.h"

enum {
    SLICE_US = 500
};

/* Whether work that has just come may be done at once. */
bool turns_have_time(struct feed *feed);

/* Each does nothing if the connection has no such work. */
void turns_ask_live(struct connection *connection);
void turns_ask_requests(struct connection *connection);

/* What it sent was read past the turn's time, so it is not read again until its share comes. */
void turns_ration(struct connection *connection, size_t size);

/* Does a turn's worth of what waits. */
void turns_take(struct feed *feed);
