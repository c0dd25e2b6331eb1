/* The club's members that `sankictl member add` named; the configuration may name more. */
#pragma once

#include "storage/store.h"

bool store_has_members(struct store *store);
bool store_is_member(struct store *store, const struct id *pubkey);

/* Returns whether that changed anything. */
bool store_set_member(struct store *store, const struct id *pubkey, bool member);

/* Appends struct id. */
void store_load_members(struct store *store, struct buffer *pubkeys);
