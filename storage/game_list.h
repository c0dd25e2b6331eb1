/* Reading the games and the standings, as docs/clients.md spells them. */
#pragma once

#include "storage/game_filter.h"
#include "storage/store.h"

/*
 * Appends up to filter->limit games, latest first, as JSON objects with commas between, and one
 * before them if the list `follows` others. Returns how many, and moves the filter's place to the
 * last.
 */
int64_t store_list_games(struct store *store, struct game_filter *filter, bool follows,
                         struct buffer *out);

/* Appends the members "standings" and "players", and moves the filter's place. True if more follow.
 */
bool store_list_standings(struct store *store, struct game_filter *filter, struct buffer *out);

/* Appends a comma and the member "unclaimed": how a game ended that nobody has claimed, or null. */
void store_write_unclaimed(struct store *store, int64_t session, int64_t now, struct buffer *out);

struct running_games {
    int64_t count;
    int64_t deadline; /* when the first flag falls, if no one moves */
};

struct running_games store_running_games(struct store *store, int64_t now);
