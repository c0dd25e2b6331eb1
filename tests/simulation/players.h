/* The players. Each acts on what the relay has shown him, and on nothing else. */
#pragma once

#include "tests/simulation/game.h"

void games_begin(void);
bool games_are_over(void);

/* From the relay. */
void players_expect(const struct post *post);
void players_show(struct post *post);
void players_hide(struct post *post);
void players_refuse(struct post *post);

/* What a player makes of his view, for a claim stamped `now`. */
struct view {
    struct board board;
    int64_t now;
    struct sanki_state state;
    bool my_turn;
    int step; /* of his next move */
};

/* False while he sees no session; otherwise close the board. */
bool view_open(struct view *view, struct player *player, int64_t now);

/* Drafts. A move that `strays` is any legal one; so is one after `length` that he has no plan for.
 */
struct post draft_move(const struct player *player, const struct view *view, size_t length,
                       bool strays);
struct post draft_claim(const struct player *player, const struct view *view);

/* cheats.c: a cheat is a player who also does these, between his moves and after the game. */
unsigned cheat_choose_tricks(void);
void cheat_on_sight(struct player *player, const struct post *post);
void cheat_on_move(struct player *player, struct post *draft);
void cheat_on_finish(struct player *player);

/* Cheats can tell when a validator is not looking, or the relay's window is open. */
void cheats_seize_moment(int64_t until_ms);
