/* The sending side of the outbox. Times are seconds on our wall clock. */
#pragma once

#include "nostr/event.h"
#include "storage/store.h"

enum {
    /* No entry is put off for longer, so a later `due` was written by a clock that ran ahead. */
    DELIVERY_PAUSE_MAX = 3600
};

struct outbox_turn {
    int64_t event;
    int64_t attempts;
};

/* Writes up to `capacity` entries that are due, in the order of sending. Returns how many. */
size_t store_due_deliveries(struct store *store, int64_t relay, int64_t now,
                            struct outbox_turn *turns, size_t capacity);

/* When the next entry that was put off comes due; -1 when there is none. */
int64_t store_next_delivery(struct store *store, int64_t relay, int64_t now);

/* What to send: the latest reissue for that relay, or else the event. False when it is gone. */
bool store_load_delivery(struct store *store, int64_t relay, int64_t no, struct event *event);

void store_finish_delivery(struct store *store, int64_t relay, int64_t no);

/* Counts an attempt. */
void store_postpone_delivery(struct store *store, int64_t relay, int64_t no, int64_t due);

/* Drops the entry and counts it. A correction is only put off, since a notice stands meanwhile. */
void store_give_up_delivery(struct store *store, int64_t relay, int64_t no, int64_t due);

/* Does nothing if the entry has left the outbox, as a notice does when it is withdrawn. */
void store_add_reissue(struct store *store, int64_t relay, int64_t no, int64_t created_at,
                       struct text packed);
