/* Gives one follower its sockets and its timer. */
#pragma once

#include "daemon/follow/dialer.h"
#include "daemon/follow/followers.h"

struct transport;

/* Borrows the setup. NULL when memory or the store fails. */
struct transport *transport_create(const struct followers_setup *setup,
                                   const struct relay_config *config, struct dialer *dialer);
struct follower *transport_follower(const struct transport *transport);

/* False when that configuration needs a new transport. */
bool transport_reconfigure(struct transport *transport, const struct relay_config *config,
                           const struct dialer *dialer);
void transport_stop(struct transport *transport);

/* After transport_stop, once its follower has no item in flight. */
void transport_destroy(struct transport *transport);
