/* What one seed decides: a deployment, its games and its faults. */
#pragma once

#include "tests/simulation/check.h"
#include "tests/simulation/schedule.h"

#define TIMING_URL "wss://timing.example.org"
#define OTHER_URL "wss://other.example.org"
#define OPENING_MS INT64_C(1800000000000) /* the first game begins no earlier */

enum {
    GAMES = 32,
    NODES_MAX = 2,
    GAMES_BEGIN_WITHIN_MS = 60000,

    /* In seconds: the relay's window, and the daemon's defaults. */
    WINDOW_BACK = 1,
    WINDOW_AHEAD = 5,
    SETTLE = 12,
    GRACE = 60,
    RETENTION_AGE = 150 /* where a world prunes */
};

enum deployment {
    BUILT_IN, /* the first node is the relay, and any other follows it */
    KEEPING,
    DELETING,
    GUARDED /* strfry with the plugin, beside the only node */
};

struct world {
    uint64_t seed;
    enum deployment deployment;
    int nodes;      /* validators */
    bool attested;  /* every game is, and a foreign relay has no window */
    bool elsewhere; /* followers also follow a relay that takes anything */
    bool vouched;   /* the window is in the settings, and not in NIP-11 */
    bool pruning;
};

extern struct world world;
