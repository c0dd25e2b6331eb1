/* The moves of one game: random legal ones, steered toward an ending. */
#pragma once

#include "base/dice.h"
#include "tools/games/games.h"

enum aim {
    AIM_NOTHING, /* stay in play for `length` moves */
    AIM_MATE,
    AIM_REPETITION
};

/* Returns how many moves it wrote. An aim may be missed, and a draw may lie on the way. */
size_t line_play(struct sanki_move line[GAMES_PLIES_MAX], const char *feen, size_t length,
                 enum aim aim, struct dice *dice);
