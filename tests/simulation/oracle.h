/* Holds what the validators published against what the script knows. It never asks the product. */
#pragma once

#include "tests/simulation/game.h"

enum failure {
    HONEST_ACCUSED,
    TRUTH_ACCUSED,
    WINNER_LOST,
    LOST_TO_OUTAGE,
    FALSE_RESULT,
    VALIDATORS_DIFFER,
    RESULT_REVERSED,
    /* From here on, something right was not said, or not kept to. */
    RESULT_WITHDRAWN,
    WIN_UNJUDGED,
    GAME_UNJUDGED,
    LIE_UNNOTICED,
    FAILURES
};

/* What the manual says remains possible. */
enum exception {
    NO_EXCEPTION,
    LYING_RELAY,
    LATE_WITHIN_SETTLE,
    DOWN_UNKNOWN,
    VANISHED_IN_GAP,
    MACHINE_ROLLED_BACK,
    OWN_WIN_DELETED,
    FIRST_SESSION_DELETED,
    ATTESTED_LATE,
    EXCEPTIONS
};

struct finding {
    enum failure failure;
    enum exception exception;
    const struct game *game;
    int node;
    const struct post *conclusion;
    int64_t ms; /* when the node published it; now, if it is something that it has not */
};

struct share {
    uint64_t all, judged;
};

/* Of each game at each validator, without and with a fault while it ran. */
struct shares {
    struct share wins[2], games[2], lies[2];
};

/* Takes in an event that the node has signed. */
void oracle_read(int node, const struct event *event);

/* Reports each failure so far. */
void oracle_examine(const struct game *game, struct shares *shares,
                    void (*report)(const struct finding *finding));

const char *failure_name(enum failure failure);
const char *exception_name(enum exception exception);

/* timeline.c */
void timeline_print(const struct finding *finding);
