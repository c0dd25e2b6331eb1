/*
 * House rules travel with a dump, as the member "rules" on the Game Session's line: the manifest,
 * then its movement tables. The session names them by digest, so nobody has to vouch for them.
 */
#pragma once

#include "nostr/event.h"
#include "validator/library.h"

/* `out` ends with the event's JSON. Adds the member to it, if the library has such documents. */
void house_rules_attach(const struct library *library, const struct event *event,
                        struct buffer *out);

/* Takes the rules from a Game Session's JSON, if it has usable ones. False when out of memory. */
bool house_rules_adopt(struct library *library, const struct event *event, struct text json);
