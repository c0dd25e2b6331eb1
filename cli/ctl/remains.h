/* What can still be read from a JSON object that is no usable event. */
#pragma once

#include "nostr/keys.h"

/* Each member as it is spelled, borrowed; empty when it is absent. */
struct remains {
    struct text whole;
    struct text id, pubkey, created_at, kind, tags, content, sig;
};

/*
 * Splits the object that starts the text. The values of an event's members need only have their
 * brackets and quotes closed, since relays store some that are not JSON to us.
 */
bool remains_read(struct remains *remains, struct text text);

/* A Sanki kind, as a number or quoted; else 0. */
unsigned remains_kind(const struct remains *remains);

/* Whether the tags have a marker by which an event joins a session. */
bool remains_have_marker(const struct remains *remains);

/* Takes the next run of 64 hex digits off the text. */
bool remains_next_id(struct text *text, struct id *id);

struct provenance {
    /* Which event it was: its stated id, and the hash of its values. One, if that one is signed. */
    struct id ids[2];
    struct id author;
    bool author_known;
    bool as_signed; /* its author signed it in this very spelling, so nothing of it was lost */
};

/* False when out of memory. */
bool remains_trace(const struct remains *remains, struct verifier *verifier,
                   struct provenance *provenance);
