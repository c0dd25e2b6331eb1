/* The relays as players find them: what they let in, store, show and delete. */
#pragma once

#include "tests/simulation/game.h"

/* In the order that they were stored, with those that have vanished since. */
struct stock {
    struct post *posts[8192];
    size_t count;
};

const struct stock *relay_stock(bool elsewhere);
void relay_reset(void);

/* The timing relay's clock in seconds, as its clients have it. */
int64_t relay_clock(void);
bool relay_is_loose(void);

/* When that player can next hear from the timing relay. */
int64_t relay_reachable_ms(const struct player *player);

/* Signs the draft and sends it. */
struct post *relay_send(const struct post *draft);

/* What the built-in relay has to say. */
void relay_reads_clock(int64_t second);
void relay_stores(struct post *post);
void relay_refuses(struct post *post);
void relay_loses_since(int64_t ms);
