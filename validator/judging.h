/* The steps of a judgement, in order. Private to validator/. */
#pragma once

#include "validator/record.h"

/* Each `bool` function here is false when the archive failed or memory ran out, unless it asks. */
struct judging {
    struct record record;
    struct chain chain;     /* at the last cutoff, on the record as it is held */
    size_t length;          /* of the chain on which the canonical Conclusion is right */
    struct buffer closings; /* struct closing: those that this judgement makes */
    int64_t due;
    bool lacks;
    bool awaits_module;
    int64_t effort[2][2]; /* spent on views, by purpose and by the signer's seat */
};

/* Reads the record that the caller began, and judges each invocation. Finish it either way. */
bool judging_run(struct judging *judging);
void judging_finish(struct judging *judging);
void judging_judgement(const struct judging *judging, const struct invocation *invocation,
                       struct judgement *judgement);

/* claims.c: what the record gives, as if it were complete. Every right claim is `canonical`. */
bool claims_check(struct judging *judging);

/* Asks whether the Game Session has no timing, or one that voids it. */
bool session_timing_fails(const struct record *record, struct finding *finding);

/* Asks whether some game could end as claimed, with that signer. */
bool claim_is_conceivable(const struct invocation *invocation);

static inline int claim_share(const struct claim *claim, int seat)
{
    return seat == SANKI_FIRST ? claim->first : claim->second;
}

/* closing.c: how far the record is closed, and what stands in the way of the rest. */

/*
 * Gives each invocation its closing, stored or new. One that has none gets a `cutoff` of -1, and a
 * finding that says why.
 */
bool closings_find(struct judging *judging, struct closing *closings);

/* Sets `ended_before_crowd`. */
bool closing_weigh_crowd(struct record *record);

/* These ask whether anything in the session can be final; and all that is timed up to then. */
bool closing_is_possible(const struct record *record);
bool closing_is_proved(const struct record *record, const struct timing *timing);

/* finality.c: replaces each finding that incomplete or untrusted evidence could have got wrong. */
bool finality_apply(struct judging *judging);

/* views.c: the session as a player may have seen it, without some Plies or with some more. */
enum view_search {
    VIEW_FOUND,
    VIEW_NONE,
    VIEW_TOO_MANY,
    VIEW_OUT_OF_MEMORY
};

enum {
    /* Going through the Plies costs about this many times less effort than replaying them. */
    SORTING_RATIO = 32
};

enum presence {
    PLY_ABSENT,
    PLY_PRESENT,
    PLY_OPTIONAL
};

struct view_rules {
    /* `timing` starts as the Ply's, and may be changed. */
    enum presence (*presence)(const struct view_rules *rules, const struct held_ply *held,
                              int64_t *timing);
    const struct record *record;
    const struct invocation *invocation;
    const struct closing *closing;
    int64_t since;    /* for `presence` */
    int64_t earliest; /* the claim may be right at any cutoff from this to its own */
    int64_t leeway;   /* or so many seconds after that */
    int64_t *effort;  /* Plies replayed so far, which the search adds to and stops at its limit */
    int64_t effort_max;
};

/*
 * Looks for a view on which the claim is right. If one is found, `used` has a flag for each of the
 * record's Plies and `length` its chain's; both may be NULL.
 */
enum view_search views_search(const struct view_rules *rules, bool *used, size_t *length);

/* deleted.c: the rules for a relay on which events have vanished. */
bool deleted_weigh_rivals(struct record *record);
bool deleted_weigh(struct judging *judging, struct invocation *invocation,
                   const struct closing *closing, bool game_over);

/* outage.c: the outage that cost the player who lost on time his game; from NEVER if none did. */
struct span outage_that_flagged(const struct judging *judging, int loser);

/* fault.c: sets `at_fault`, or adds to the message why the signer is not. */
bool fault_weigh(struct judging *judging, struct invocation *invocation,
                 const struct closing *closing);
