/* The two halves of a judgement. Private to validator/. */
#pragma once

#include "validator/watch.h"

struct judging {
    struct record record;
    struct watch watch;
    struct chain chain; /* when the watch has gaps, or the record a newcomer */
    int64_t due;
    bool lacks;
    bool awaits_module;
};

/*
 * Reads the record that the caller began and fills each invocation's finding and expected verdict.
 * False when the archive failed or memory ran out. Finish the judging either way.
 */
bool judging_run(struct judging *judging);
void judging_finish(struct judging *judging);
void judging_judgement(const struct judging *judging, const struct invocation *invocation,
                       struct judgement *judgement);

/* What the evidence held gives, as if it were complete. Every right claim is `canonical` here. */
bool claims_check(struct judging *judging);

/* Whether the Game Session has no timing, or one that voids it. */
bool session_timing_fails(const struct record *record, struct finding *finding);

/* Replaces each finding that incomplete or untrusted evidence could have got wrong. */
void finality_apply(struct judging *judging);

/* Whether the witness can time this session at all. */
bool finality_is_possible(const struct record *record);

/* Whether a query has proved the record complete as far as this Conclusion needs. */
bool finality_is_reached(const struct record *record, const struct invocation *invocation);

/* Whether everything timed up to `timing` has been seen, in a self-timed session. */
bool finality_covers(const struct judging *judging, int64_t timing);
