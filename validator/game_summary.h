/* What lists and results say of a game, beside its judgement. */
#pragma once

#include "validator/judge.h"

/* How Sashité's lobbies and ratings group time controls. The database stores these numbers. */
enum cadence {
    CADENCE_BLITZ,
    CADENCE_RAPID,
    CADENCE_BYOYOMI,
    CADENCE_CORRESPONDENCE,
    CADENCE_COUNT
};

const char *cadence_name(enum cadence cadence);

/* For a founding that conforms. */
enum cadence cadence_of(const struct event *founding);

struct game_summary {
    struct lineup lineup;
    struct id rules;
    enum cadence cadence;
    int64_t started_at;
    int64_t plies; /* -1 when unknown */

    /* How and when it ended. With no status, `ends_at` is the last second for the next move. */
    char status[33];
    int64_t ends_at;
};

/*
 * Fills in what a Game Session and its founding say by themselves, which takes its date for its
 * timing. False when the Game Session is ill-formed.
 */
bool game_summary_read(struct game_summary *summary, const struct event *game_session,
                       const struct event *founding);

/*
 * Replays all that is held of a session, whatever is claimed. This is no verdict: moves may be
 * missing. `*playable` is false when the session is void or can't be played out. Returns false
 * when the archive failed or memory ran out.
 */
bool game_summary_replay(struct game_summary *summary, bool *playable,
                         const struct archive *archive, struct library *library,
                         const struct id *session, struct displacers *displacers);
