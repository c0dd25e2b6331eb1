/* Asks a relay for one event, or for its NIP-11 document. */
#pragma once

#include "cli/ctl/link.h"
#include "nostr/event.h"
#include "nostr/url.h"

/*
 * Fills an event that hashes to `id`, and borrows from `text`; its signature is yet to be checked.
 * Or fails the link.
 */
bool fetch_event(struct link *link, const struct relay_url *url, const struct id *id,
                 struct event *event, struct buffer *text);

/* Appends whatever the relay gives as its document, or fails the link. */
bool fetch_nip11(struct link *link, const struct relay_url *url, struct buffer *text);
