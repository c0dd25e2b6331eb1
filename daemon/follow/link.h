/* Gives one follower its sockets and its timer. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/follow/dialer.h"
#include "daemon/follow/follower.h"

struct link;

/* NULL when memory or the store fails. */
struct link *link_create(struct daemon *daemon, const struct relay_config *config,
                         struct dialer *dialer);
struct follower *link_follower(const struct link *link);

/* False when that configuration needs a new link. */
bool link_reconfigure(struct link *link, const struct relay_config *config,
                      const struct dialer *dialer);
void link_stop(struct link *link);

/* After link_stop, once its follower has no item in flight. */
void link_destroy(struct link *link);
