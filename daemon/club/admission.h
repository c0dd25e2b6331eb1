/* The built-in relay's answer to EVENT. It knows nothing of sockets. */
#pragma once

#include "daemon/club/sender.h"
#include "daemon/ingest/pipeline.h"

struct club;
struct admission;

/* Borrows both. It refuses every event until it is opened. NULL when out of memory. */
struct admission *admission_create(struct store *store, const struct config *config);

/* After the pipeline is gone. */
void admission_destroy(struct admission *admission);

void admission_open(struct admission *admission, struct pipeline *pipeline, struct club *club);

/* Admits nothing more, and lets go of the club. What is in flight still gets its answer. */
void admission_close(struct admission *admission);
bool admission_is_open(const struct admission *admission);

/* Appends what the club says of itself in NIP-11. That fails unless it is open. */
void admission_describe(const struct admission *admission, struct buffer *out);

/* Refuses the event, or submits it and answers after its commit. */
void admission_receive(struct sender *sender, struct event *event, size_t json_size);

/* Whether it seems a move in a running game, which should not wait to be received. */
bool admission_takes_as_move(const struct sender *sender, const struct event *event,
                             size_t json_size);

/* Call it on each turn of the loop, and again within the milliseconds that it returns, unless -1.
 */
int64_t admission_advance(struct admission *admission, size_t connections);

/* Counts what was meant as an event, and was refused unread. */
void admission_count_refusal(struct admission *admission, enum outcome outcome);

/* Whether a copy of the event is on its way to the database. */
bool admission_has_in_flight(const struct admission *admission, const struct id *id);
