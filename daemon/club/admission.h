/* The built-in relay's answer to EVENT. It knows nothing of sockets. */
#pragma once

#include "daemon/ingest/pipeline.h"

struct club;
struct admission;

/* Where events come from. Embed it, with the private part zero. */
struct sender {
    struct admission *admission;
    void (*answer)(struct sender *sender, const struct id *id, bool accepted, const char *reason);
    /* One of its events is done with. If that leaves it idle, it may be freed. */
    void (*relieved)(struct sender *sender);

    size_t in_flight; /* private */
};

/* Borrows both. It refuses every event until it is opened. NULL when out of memory. */
struct admission *admission_create(struct store *store, const struct config *config);

/* After the pipeline is gone. */
void admission_destroy(struct admission *admission);

void admission_open(struct admission *admission, struct pipeline *pipeline, struct club *club);

/* Admits nothing more, and lets go of the club. What is in flight still gets its answer. */
void admission_close(struct admission *admission);
bool admission_is_open(const struct admission *admission);

/* Refuses the event, or submits it and answers after its commit. */
void admission_receive(struct sender *sender, struct event *event, size_t json_size);

/* Counts what was meant as an event, and was refused unread. */
void admission_count_refusal(struct admission *admission, enum outcome outcome);

/* Whether a copy of the event is on its way to the database. */
bool admission_has_in_flight(const struct admission *admission, const struct id *id);

/* Whether to stop reading from the sender until it is relieved. */
bool sender_must_wait(const struct sender *sender);

static inline bool sender_is_idle(const struct sender *sender)
{
    return sender->in_flight == 0;
}
