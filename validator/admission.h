/* What a timing relay lets in. The built-in relay and the strfry plugin share these checks. */
#pragma once

#include "nostr/event.h"

struct window {
    int64_t back, ahead; /* seconds around the relay's clock, both ends included */
};

#define STRICT_WINDOW ((struct window){1, 5})

/* A NIP-01 refusal such as "invalid: ...", worded so that Sashité's bot re-stamps when it can. */
struct refusal {
    char text[200];
};

/* False when an event of a timed kind (3418 to 3425) is stamped outside the window. */
bool admit_timing(const struct event *event, struct window window, int64_t now,
                  struct refusal *refusal);

/* Appends the members of NIP-11's `limitation` that advertise what admit_timing does. */
void window_write(struct window window, struct buffer *out);

/*
 * False when a Sanki event can count in no session under any rules, whatever else is published.
 * Never false for meaning: an illegal move and a false claim are well formed.
 */
bool admit_form(const struct event *event, struct refusal *refusal);
