/* Ids from their first hex digits. */
#pragma once

#include "storage/store.h"

/* The least and greatest ids that start so. They are equal for a whole id. */
struct prefix {
    struct id low, high;
};

/* From 1 to 64 hex digits in either case. */
bool prefix_parse(struct prefix *prefix, struct text digits);

/* Each returns how many ids match, up to two, and gives the first. */

/* Among Conclusions that were judged and the sessions that are held or that they name. */
int store_match_game(struct store *store, const struct prefix *prefix, struct id *id);

/* Among players and banned keys. A whole key always matches. */
int store_match_key(struct store *store, const struct prefix *prefix, struct id *pubkey);
