/* Signs one of our events again, with proof of work or today's date. */
#pragma once

#include "daemon/follow/query.h"

struct reissue;

/* With `too_old`, it first asks whether the relay holds the event. NULL when out of memory. */
struct reissue *reissue_create(struct timers *timers, struct queries *queries,
                               const struct signer *signer, const struct event *event,
                               unsigned difficulty, bool too_old);
void reissue_destroy(struct reissue *reissue);

enum reissue_state {
    REISSUE_WORKING,
    REISSUE_NEEDLESS, /* the relay has the event as it is */
    REISSUE_SIGNED,
    REISSUE_FAILED
};

/* Call it on each tick. It works for about a millisecond. */
enum reissue_state reissue_advance(struct reissue *reissue);

const struct event *reissue_event(const struct reissue *reissue);
