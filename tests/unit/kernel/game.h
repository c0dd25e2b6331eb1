/* Builds sessions for the tests. */
#pragma once

#include "base/text.h"
#include "kernel/sanki.h"
#include "tests/unit/unit.h"

enum {
    T0 = 100,
    GAME_PLIES_MAX = 700
};

#define ROOKS "r3k^3/8/8/8/8/8/8/4K^2R / W/w"

struct game {
    struct sanki_session session;
    struct sanki_period periods[3];
    struct sanki_ply plies[GAME_PLIES_MAX];
    char contents[GAME_PLIES_MAX][SANKI_MOVE_SIZE];
    struct sanki_replay *replay;
};

/* With 1,000 seconds each. */
struct game *game_create(const char *feen);
void game_destroy(struct game *game);

/* Four characters are a move, such as "e2e4"; anything else is the content itself. Ids ascend. */
struct sanki_ply *game_add(struct game *game, size_t slot, const char *move, uint64_t timing);

/* Adds moves, separated by spaces, to the slots after those of the Plies so far: one a second. */
void game_continue(struct game *game, const char *moves);

/* Replays the Plies as they now are. */
struct sanki_state game_state(struct game *game, uint64_t cutoff);
