/* Which games a list or the standings are about. HTTP and the admin socket spell it alike. */
#pragma once

#include "validator/game_summary.h"

enum game_state {
    GAME_RUNNING,
    GAME_ENDED, /* on the board or the clock, and nobody has claimed it */
    GAME_CONCLUDED,
    GAME_ANY_STATE
};

const char *game_state_name(enum game_state state);

struct game_filter {
    bool by_player, by_rules;
    struct id player, rules;
    char variants[2][33]; /* in either order; "" is any */
    enum cadence cadence; /* CADENCE_COUNT is any */
    enum game_state state;
    int64_t since, until; /* on the start, inclusive */

    int64_t now;
    int64_t limit;
    bool continues;   /* from the page that gave `after` as its "next" */
    int64_t after[2]; /* a game's start and number; or a rank */
};

/* The first page of all the games that have started. */
struct game_filter game_filter_at(int64_t now);

/* Returns what is wrong, as a static sentence, or NULL. An empty value changes nothing. */
const char *game_filter_set(struct game_filter *filter, struct text name, struct text value);
