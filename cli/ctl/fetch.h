/* Asks a relay for one event, or for its NIP-11 document. */
#pragma once

#include "nostr/event.h"
#include "nostr/url.h"

/* Why a fetch failed. It starts as {0}. */
struct fetch_failure {
    bool answered; /* the server was reached, and said something else */
    char text[RELAY_URL_MAX + 400];
};

/* Fills an event that hashes to `id`, and borrows from `text`; its signature is not checked. */
bool fetch_event(const struct relay_url *url, const struct id *id, struct event *event,
                 struct buffer *text, struct fetch_failure *failure);

/* Appends whatever the relay gives as its document. */
bool fetch_nip11(const struct relay_url *url, struct buffer *text, struct fetch_failure *failure);
