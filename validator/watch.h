/* Whether a Ply could have come and gone on the witness without our seeing it. */
#pragma once

#include "validator/record.h"

enum {
    /* A Game Session that took longer than this to reach us was not seen live. */
    LIVE_DELAY_MAX = 120
};

struct watch {
    bool from_start; /* or no watch has begun yet */
    int64_t until;   /* the end of the run of watches that holds the Game Session */
    bool can_grow;
    const struct span *spans; /* that run; its gaps are the short ones */
    size_t span_count;

    /* Filled by watch_weigh_gaps. */
    int64_t reply_from;      /* cutoffs from here on follow what may be a reply to a lost Ply */
    struct buffer stretches; /* struct stretch, one for each slot that the chain comes to */
};

struct watch watch_read(const struct record *record);
void watch_finish(struct watch *watch);

/* Works out what the short gaps may hide. False when out of memory. */
bool watch_weigh_gaps(struct watch *watch, const struct sanki_session *play,
                      const struct chain *chain);

/* Whether a Ply lost in a short gap could explain the evidence, or make a wrong claim right. */
bool watch_doubts(const struct watch *watch, const struct invocation *invocation);
