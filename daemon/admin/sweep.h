/* Retention: short tasks on the writer, at intervals, and closer together while work remains. */
#pragma once

#include "daemon/admin/connections.h"
#include "storage/retention.h"

#include <libwebsockets.h>

/* What one task leaves for the next. */
struct sweep_state {
    struct stray_policy strays;
    int64_t pruned_to;             /* the last session looked at in this round */
    int64_t pruned_ms, expired_ms; /* when the last round, and the outbox's expiry, ended */
    int64_t free_bytes;
    bool short_of_space, flooded;
};

struct sweep {
    lws_sorted_usec_list_t timer; /* first, for its callback */
    struct daemon *daemon;
    struct connections *connections;
    struct sweep_state state;
    bool running, hastened, stopped;
};

/* The first task is submitted at once, so that the floor of free space holds from the start. */
void sweep_start(struct sweep *sweep, struct daemon *daemon, struct connections *connections);

/* The settings may have changed. */
void sweep_hasten(struct sweep *sweep);
void sweep_stop(struct sweep *sweep);
