/* Asks the writer for retention at intervals, and closer together while work remains. */
#pragma once

#include "daemon/ingest/item.h"

#include <libwebsockets.h>

struct daemon;

struct retention_timer {
    lws_sorted_usec_list_t timer; /* first, for its callback */
    struct daemon *daemon;
    struct retention_progress state;
    struct retention_slice slice; /* with the writer while `running` */
    bool running, hastened, stopped;
};

/* The first slice is asked for at once, so that the floor of free space holds from the start. */
void retention_start(struct retention_timer *retention, struct daemon *daemon);

/* The settings may have changed. */
void retention_hasten(struct retention_timer *retention);
void retention_stop(struct retention_timer *retention);
