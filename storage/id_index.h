/*
 * Finds an event by id alone. Ids are random, and a random insert into a large index costs a page.
 * So a new event is indexed within its run of 65,536, and whole runs are later merged, in order of
 * fingerprint, into one table. A search probes that, and the few runs that are not yet in it.
 */
#pragma once

#include "storage/store.h"

/* 0 when it is not held. */
int64_t store_find_event(struct store *store, const struct id *id);

/* Merges a few hundred entries. True when there may be more. */
bool store_merge_ids(struct store *store);

/* For an event that is being removed. */
void store_unindex_id(struct store *store, int64_t no, const struct id *id);
