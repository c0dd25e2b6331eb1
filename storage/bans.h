/* Keys that may start no game on the built-in relay. */
#pragma once

#include "storage/store.h"

bool store_is_banned(struct store *store, const struct id *pubkey);
void store_set_ban(struct store *store, const struct id *pubkey, bool banned, int64_t now);

/* Appends each banned key as a struct id. */
void store_load_bans(struct store *store, struct buffer *pubkeys);
