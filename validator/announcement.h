/* The events by which people find a validator. Each fills an event, with no date or signature. */
#pragma once

#include "nostr/event.h"
#include "nostr/url.h"

/* Other relays get these events too, so a URL that the world can't reach is left out. */
struct announcement {
    const char *name;
    const struct relay_url *feed;
    const struct relay_url *outlets; /* the relays that we publish to */
    size_t outlet_count;
};

/* False when out of memory. */
typedef bool announcement_builder(struct event *event, const struct announcement *announcement);

announcement_builder profile_build;    /* kind 0 */
announcement_builder relay_list_build; /* kind 10002, NIP-65 */
announcement_builder handler_build;    /* kind 31990, NIP-89 */
