/* What an id has to do with games, when it is not a session's or a Conclusion's own. */
#pragma once

#include "storage/store.h"
#include "validator/kinds.h"

/*
 * The session of a Ply, a result, a challenge or a Pairing, or the Conclusion of a notice. False
 * when no such event is held, or no game has come of it.
 */
bool store_game_behind(struct store *store, const struct id *id, struct id *game);

bool store_is_player(struct store *store, const struct id *pubkey);

/* Who played in a session, even a pruned one. False when that is not known. */
bool store_lineup(struct store *store, const struct id *session, struct lineup *lineup);
