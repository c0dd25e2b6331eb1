/* Finds the subscriptions that may want a live event, without trying them all. */
#pragma once

#include "daemon/feed/subscriptions.h"

/* Files each filter under the values of one of its lists. False when out of memory. */
bool interests_add(struct subscription *subscription);
void interests_remove(struct subscription *subscription);

/* Visits, once each, the subscriptions that match feed->event. None may end meanwhile. */
void interests_visit(struct feed *feed, void (*visit)(struct subscription *, int64_t no),
                     int64_t no);
