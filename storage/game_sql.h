/* What the queries of the games and of the standings share. Private to storage/. */
#pragma once

#include "storage/game_filter.h"
#include "storage/sql.h"

/* The categories that a filter allows. Its arguments are ?1 to ?4. */
#define CATEGORIES                                                                                 \
    "SELECT no FROM categories WHERE (?1 IN ('', first_variant) AND ?2 IN ('', second_variant)"    \
    " OR ?1 = second_variant AND ?2 IN ('', first_variant))"                                       \
    " AND ?3 IN (-1, cadence) AND (?4 IS NULL OR ?4 = rules)"
#define CATEGORY_ARGS(filter)                                                                      \
    TEXT(text_of((filter)->variants[0])), TEXT(text_of((filter)->variants[1])),                    \
        INT((filter)->cadence == CADENCE_COUNT ? -1 : (int)(filter)->cadence),                     \
        ID_OR_NULL((filter)->by_rules, &(filter)->rules)

/* 0 when the key is in no game. */
int64_t games_find_player(struct store *store, const struct id *pubkey);

/* Counts the game's share once more, or with -1 once less. False when it has none. */
bool standings_add_score(struct store *store, int64_t session, int count);

/* Appends the members "pubkey" and "name". */
void games_write_player(struct store *store, int64_t player, struct buffer *out);

/* The filter's games after its place. Each step gives a session, or 0, and moves the place to it.
 */
sqlite3_stmt *games_query(struct store *store, const struct game_filter *filter, int64_t limit);
int64_t games_next(struct store *store, sqlite3_stmt *rows, struct game_filter *filter);
