/* The pages that watch games: docs/story.md has the messages. */
#pragma once

#include "daemon/feed/connection.h"
#include "daemon/ingest/ingest.h"

/* NULL when out of memory. */
struct spectators *spectators_create(const struct feed_parts *parts);

/* Sends nothing more, and submits no more jobs. */
void spectators_stop(struct spectators *spectators);

/* After every spectator has left and the jobs are done. */
void spectators_destroy(struct spectators *spectators);

/* Takes the message if it is a WATCH. The connection then gets a `spectator`. */
bool spectators_receive(struct spectators *spectators, struct connection *connection,
                        struct text message);

void spectators_announce(struct spectators *spectators, const struct news *news);

/* Its connection has written all that it had. Both take NULL too. */
void spectator_resume(struct spectator *spectator);
void spectator_leave(struct spectator *spectator);
