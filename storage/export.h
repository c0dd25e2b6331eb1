/* Getting events, or the whole database, out. */
#pragma once

#include "storage/store.h"
#include "validator/library.h"

struct export_range {
    int64_t after, last; /* event numbers; `after` moves on, and reaches `last` at the end */
    int64_t relay;       /* what it delivered; 0 for all that we received; or RELAY_OURSELVES */
};

/* Appends about `size` bytes of events, with commas between, in the order that they came. */
void store_export(struct store *store, struct export_range *range, size_t size, struct buffer *out);

/*
 * Appends what counts as a session's evidence, and its house rules, with `separator` between the
 * events. It stops once `out` is larger than `size`.
 */
void store_export_session(struct store *store, const struct library *library,
                          const struct id *session, char separator, size_t size,
                          struct buffer *out);
