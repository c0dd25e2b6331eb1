/* The rules and Open Challenges that held sessions name. Nothing else leads back from them. */
#pragma once

#include "nostr/event.h"
#include "storage/store.h"

/* Call it once for each Game Session and Pairing, after row it. Also counts "sessions". */
void store_pin_references(struct store *store, const struct event *event);

/* How many sessions name the id. */
int64_t store_pins(struct store *store, const struct id *id);

/* Rule Systems that the operator wants served. With NULL, whether there is any. */
void store_keep_rules(struct store *store, const struct id *id);
bool store_keeps_rules(struct store *store, const struct id *id);

/* How many Game Sessions are filed under the founding, up to two. */
int64_t store_sessions_founded(struct store *store, const struct id *founding);
