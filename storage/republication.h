/* How far `sankictl republish` has got, as it walks the judgements in the order of their numbers.
 */
#pragma once

#include "storage/store.h"

/* Starts from the first judgement, also when it was under way. */
void store_begin_republication(struct store *store);

/* About how many judgements are left; 0 when none is under way. */
int64_t store_republication_left(struct store *store);

/* The next Conclusion. False at the end, after which the present key signs all that stands. */
bool store_next_to_republish(struct store *store, struct id *conclusion);
void store_pass_republished(struct store *store, int64_t judgement);

/* Whether the event still waits in some outbox as a correction. */
bool store_is_correcting(struct store *store, int64_t event);

/* Has a notice take over the ids of the one that it replaces, so that a retraction names them. */
void store_inherit_ids(struct store *store, int64_t notice, int64_t replaced);

void store_set_notice(struct store *store, int64_t judgement, int64_t notice);
