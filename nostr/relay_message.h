/* What a relay sends to a client (NIP-01, NIP-42, NIP-45, NIP-77). */
#pragma once

#include "nostr/event.h"

enum relay_verb {
    RELAY_UNREADABLE, /* `subject` is set if the message got that far */
    RELAY_OTHER,      /* a verb that we don't use */
    RELAY_EVENT,
    RELAY_BAD_EVENT, /* a whole EVENT message around something that is no event */
    RELAY_EOSE,
    RELAY_CLOSED,
    RELAY_OK,
    RELAY_NOTICE,
    RELAY_AUTH,
    RELAY_COUNT,
    RELAY_NEG_MSG,
    RELAY_NEG_ERR
};

/* Its texts borrow from the message, and are spelled as there. */
struct relay_message {
    enum relay_verb verb;
    struct text subject;     /* the subscription, or the event that an OK is about */
    struct json_string text; /* the reason, notice, challenge or negentropy message */
    bool accepted;           /* OK */
    bool finish, more;       /* EOSE: the hints of NIP-67 */
    struct event *event;     /* EVENT */
    size_t event_size;       /* EVENT: the size of the event's text */
    bool dated;              /* RELAY_BAD_EVENT: `created_at` could be read all the same */
    uint64_t created_at;
};

/* Fills `event` for RELAY_EVENT. Running out of memory makes a message unreadable. */
struct relay_message relay_message_read(struct text text, struct event *event);

/* Whether the reason has that machine-readable prefix, such as "pow:". */
bool relay_reason_is(const struct relay_message *message, const char *prefix);

/* Whether a reason or a notice says that we send too fast, in the words that relays use. */
bool relay_says_slow_down(const struct relay_message *message);
