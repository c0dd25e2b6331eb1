/* Stored games as PGN, with the results that stand for them. */
#pragma once

#include "storage/game_filter.h"
#include "storage/store.h"

/* Appends nothing if the session is not known to be a game. */
void store_write_pgn(struct store *store, struct library *library, const struct id *session,
                     struct buffer *out);

/*
 * Appends the next few games, latest first, and moves the filter's place and limit on. A filter
 * for any state gives only games with a result. Returns whether there may be more.
 */
bool store_write_pgns(struct store *store, struct library *library, struct game_filter *filter,
                      struct buffer *out);
