/* The built-in relay's clock, and its word to the core that time has passed. */
#pragma once

#include "daemon/daemon.h"

struct club *club_create(struct daemon *daemon, struct buffer *error);
void club_stop(struct club *relay);
void club_destroy(struct club *relay);

/* There may be new sessions waiting for their horizon. */
void club_wake(struct club *relay);

/*
 * The relay's number and its clock, which never goes back. Test an event's window against
 * received_at and submit it without returning to the loop: verdicts rest on that order.
 */
struct arrival club_arrival(struct club *relay);
