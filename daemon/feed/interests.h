/*
 * Finds the connections that may want a live event, without trying them all. A connection is filed
 * once under a key however many of its filters have it; it matches the event in its own time.
 */
#pragma once

#include "daemon/feed/subscriptions.h"

/* Files the connection under the values of one list of each filter. False when out of memory. */
bool interests_add(struct subscription *subscription);
void interests_remove(struct subscription *subscription);

/* Visits each once. No subscription may end meanwhile. */
void interests_visit(struct feed *feed, const struct event *event, int64_t no,
                     void (*visit)(struct connection *, int64_t no));
