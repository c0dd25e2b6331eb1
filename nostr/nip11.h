/* What we use of a relay's information document (NIP-11). */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum {
    NIP11_LIST_MAX = 256,
    /* A relay that lists this many outages may have had earlier ones. */
    NIP11_OUTAGES_MAX = 100
};

struct nip11_list {
    bool present;
    size_t count;
    uint16_t values[NIP11_LIST_MAX];
};

/* A member of the wrong type reads as absent, and an absent number is 0. */
struct nip11 {
    struct nip11_list supported_nips;

    /* From `limitation`. */
    uint64_t created_at_lower_limit;
    struct nip11_list created_at_window_kinds;
    uint64_t min_pow_difficulty;
    uint64_t max_limit, max_subscriptions, max_message_length, max_filters;

    /* From `sankid`, which a sankid relay adds. */
    bool keeps_evidence;
    uint64_t clock_since;
    uint64_t outages_until; /* the list is whole up to then */
    size_t outage_count;
    struct nip11_outage {
        int64_t from, until;
    } outages[NIP11_OUTAGES_MAX]; /* the latest first */
};

/* False, with everything absent, when the text is not a JSON object. */
bool nip11_read(struct nip11 *nip11, struct text text);

bool nip11_lists(const struct nip11_list *list, unsigned value);
