/* The ids that events are filed under, numbered in order of first appearance. */
#pragma once

#include "storage/store.h"

struct subject {
    int64_t no; /* 0 when nothing is known under the id */
    int64_t event;
    bool concluded, wanted, sealed;
    bool known_stale; /* it is among the stale games; only remembered, so it may be forgotten */
};

struct subject store_subject(struct store *store, const struct id *id);

/* Gives the subject a number if it has none. */
struct subject store_ensure_subject(struct store *store, const struct id *id);
void store_update_subject(struct store *store, const struct id *id, const struct subject *subject);
void store_remember_stale(struct store *store, const struct id *id, bool stale);
bool store_subject_id(struct store *store, int64_t no, struct id *id);

/* The writer remembers subjects. Call this after changing their table in any other way. */
void store_forget_subjects(struct store *store);
