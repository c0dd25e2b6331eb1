/* NIP-42. We answer every challenge, since a relay may hide events without saying why. */
#pragma once

#include "daemon/follow/upstream.h"
#include "nostr/relay_message.h"

struct auth;

/* Borrows all. */
struct auth *auth_create(struct upstream *upstream, struct timers *timers,
                         struct complaints *complaints, const struct signer *signer,
                         const struct relay_url *url, const struct relay_url *public_url);
void auth_destroy(struct auth *auth);

/* The connection has ended. */
void auth_reset(struct auth *auth);

void auth_take_challenge(struct auth *auth, const struct relay_message *message);

/* False when the OK is about another event. */
bool auth_take_ok(struct auth *auth, const struct id *id, const struct relay_message *message);

enum access {
    ACCESS_STEADY,
    ACCESS_CHANGING, /* what the relay answers now proves nothing */
    ACCESS_CHANGED   /* said once: all must be read again */
};

enum access auth_tick(struct auth *auth);
