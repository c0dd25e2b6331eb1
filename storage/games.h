/*
 * The sessions that are games, in order of play. A judging says how a claimed one stands. The rest
 * are marked stale as their moves come, and replayed when the writer has a moment.
 */
#pragma once

#include "storage/store.h"
#include "validator/game_summary.h"

/* After a replay. NULL takes it off the list. A game whose result stands is left as it is. */
void store_list_game(struct store *store, int64_t session, const struct game_summary *game);

/* These two keep the standings. `share` is the first player's, of 100. */
void store_score_game(struct store *store, int64_t session, const struct game_summary *game,
                      int share);
void store_withdraw_score(struct store *store, int64_t session);

/* Whether the session's leading judgement is of a claim that counts, or yet may. */
bool store_is_concluded(struct store *store, int64_t session);

/* After the session's judgements were saved. */
void store_note_judged_game(struct store *store, int64_t session);

/* Marks the games that a new event, filed under `subject`, bears on and no judging will. */
void store_touch_games(struct store *store, unsigned kind, const struct id *id,
                       const struct id *subject);

bool store_has_stale_games(struct store *store);

/* Removes and returns the one that has waited longest; 0 when there is none. */
int64_t store_take_stale_game(struct store *store);
