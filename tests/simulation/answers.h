/* What a relay says to one client, with the faults that real relays have. */
#pragma once

#include "nostr/filter.h"
#include "tests/simulation/game.h"

enum {
    SUBSCRIPTIONS_MAX = 20,
    FILTERS_MAX = 32
};

struct subscription {
    char name[65];
    struct filter filters[FILTERS_MAX];
    size_t filter_count;
};

/* A rate that a relay allows, as a debt that time pays off. */
struct allowance {
    int64_t paid_ms;
};

/* Set the first three; the rest starts at zero. */
struct client {
    void (*hear)(struct client *client, struct text message);
    int node;
    bool elsewhere;

    struct id probe; /* that waits for the writer, if `is_probing` */
    bool is_probing;
    int64_t member_from_ms, failed_ms;
    struct allowance filters, messages;
    struct subscription subscriptions[SUBSCRIPTIONS_MAX];
};

void client_greet(struct client *client);
void client_answer(struct client *client, struct text message);
void client_push(struct client *client, const struct post *post);
void client_forget(struct client *client);

/* Whether it has that fault now, and then one time in `odds`. */
bool client_suffers(const struct client *client, int fault, int64_t odds);

/* Appends the NIP-11 document, and returns the HTTP status, or 0 for no answer. */
int client_describe(const struct client *client, struct buffer *document);
