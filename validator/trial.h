/* The two halves of a judgement. Private to validator/. */
#pragma once

#include "validator/watch.h"

struct trial {
    struct dossier dossier;
    struct watch watch;
    struct chain chain; /* when the watch has gaps, or the dossier a newcomer */
    int64_t due;
    bool lacks;
    bool awaits_module;
};

/*
 * Reads the dossier that the caller began and fills each filing's finding and expected verdict.
 * False when the archive failed or memory ran out. Finish the trial either way.
 */
bool trial_run(struct trial *trial);
void trial_finish(struct trial *trial);
void trial_judgement(const struct trial *trial, const struct filing *filing,
                     struct judgement *judgement);

/* What the evidence held gives, as if it were complete. Every right claim is `canonical` here. */
bool merits_weigh(struct trial *trial);

/* Whether the Game Session has no timing, or one that voids it. */
bool merits_session_fails(const struct dossier *dossier, struct finding *finding);

/* Replaces each finding that incomplete or untrusted evidence could have got wrong. */
void finality_apply(struct trial *trial);

/* Whether the witness can time this session at all. */
bool finality_is_possible(const struct dossier *dossier);

/* Whether a query has proved the record complete as far as this Conclusion needs. */
bool finality_is_reached(const struct dossier *dossier, const struct filing *filing);

/* Whether everything timed up to `timing` has been seen, in a self-timed session. */
bool finality_covers(const struct trial *trial, int64_t timing);
