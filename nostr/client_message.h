/* What a client sends to a relay (NIP-01, NIP-42, NIP-45, NIP-77). */
#pragma once

#include "nostr/filter.h"

enum {
    SUBSCRIPTION_ID_MAX = 64, /* characters */
    FILTERS_MAX = 32          /* in one REQ or COUNT */
};

enum client_verb {
    CLIENT_UNKNOWN,
    CLIENT_EVENT,
    CLIENT_REQ,
    CLIENT_COUNT,
    CLIENT_CLOSE,
    CLIENT_AUTH,
    CLIENT_NEG_OPEN,
    CLIENT_NEG_MSG,
    CLIENT_NEG_CLOSE
};

/* The filters of one request; {0} has none. */
struct filters {
    struct filter *each;
    size_t count;
};

void filters_finish(struct filters *filters);

/* {0} is ready to fill, and may be filled again. */
struct client_message {
    enum client_verb verb;
    const char *error; /* a static phrase, or NULL */

    /*
     * What a reply names: the subscription's id, or a faulty event's id as it was sent. Its
     * `bytes` is NULL when none could be read.
     */
    struct text name;

    struct event event;
    size_t event_size;      /* of its JSON */
    struct filters filters; /* the caller may take them, leaving {0} */
    struct text negentropy; /* as spelled, and borrowed from the text */

    char name_bytes[4 * SUBSCRIPTION_ID_MAX]; /* private */
};

static inline bool client_verb_reconciles(enum client_verb verb)
{
    return verb == CLIENT_NEG_OPEN || verb == CLIENT_NEG_MSG || verb == CLIENT_NEG_CLOSE;
}

/* False on a fault. The verb and the name are still set if they could be read. */
bool client_message_read(struct client_message *message, struct text text);
void client_message_finish(struct client_message *message);
