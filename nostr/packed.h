/*
 * An event in about 40% of its JSON size, with no value lost. The database holds this form, so it
 * may gain nothing and change nothing without a migration.
 */
#pragma once

#include "nostr/event.h"

/* How every packed event starts: all that a signature check needs. */
struct packed_head {
    struct id id;
    struct id pubkey;
    uint8_t sig[SIGNATURE_SIZE];
};

void event_pack(const struct event *event, struct buffer *out);

/* False when the bytes are damaged or memory ran out. */
bool event_unpack(struct event *event, struct text packed);
