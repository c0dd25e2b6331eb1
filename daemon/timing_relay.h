/* The built-in relay's clock, and its word to the core that time has passed. */
#pragma once

#include "daemon/daemon.h"

struct timing_relay *timing_relay_create(struct daemon *daemon, struct buffer *error);
void timing_relay_stop(struct timing_relay *relay);
void timing_relay_destroy(struct timing_relay *relay);

/* There may be new sessions waiting for their horizon. */
void timing_relay_wake(struct timing_relay *relay);

/*
 * The relay's number and its clock, which never goes back. Test an event's window against
 * received_at and submit it without returning to the loop: verdicts rest on that order.
 */
struct arrival timing_relay_arrival(struct timing_relay *relay);
