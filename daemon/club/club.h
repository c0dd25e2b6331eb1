/* Runs the built-in relay's clock on the loop. */
#pragma once

#include "daemon/ingest/pipeline.h"

struct lws_context;
struct club;

/* The writer must know the relay by that name. NULL after appending to `error`, or out of memory.
 */
struct club *club_create(struct lws_context *lws, struct pipeline *pipeline, struct store *store,
                         const char *name, struct alive alive, struct buffer *error);

/* Submits no more. It is freed at once, or when its last tick is done. NULL is fine. */
void club_stop(struct club *club);

/*
 * The relay's number and its clock, which never goes back. Test an event's window against
 * received_at and submit it without returning to the loop: verdicts rest on that order.
 */
struct arrival club_arrival(struct club *club);

/* A move that came at that monotonic time has failed, or has waited too long. */
void club_delayed(struct club *club, int64_t since_ms);

/* As club_clock_describe. */
void club_describe(const struct club *club, struct store *store, struct buffer *out);
