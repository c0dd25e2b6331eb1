/* Sends the outbox to the relay, at the pace that it allows, until each event has its OK. */
#pragma once

#include "daemon/follow/query.h"

struct outbox;

struct outbox *outbox_create(struct upstream *upstream, struct timers *timers,
                             struct complaints *complaints, struct relay_limits *limits,
                             struct submitter *submitter, struct queries *queries,
                             struct store *store, const struct signer *signer);
void outbox_destroy(struct outbox *outbox);

void outbox_tick(struct outbox *outbox);
void outbox_take_ok(struct outbox *outbox, const struct id *id,
                    const struct relay_message *message);

/* The store may have new entries. */
void outbox_wake(struct outbox *outbox);

/* The relay said, of no event in particular, that we send too fast. */
void outbox_slow_down(struct outbox *outbox);

/* What has no OK yet will be sent again. */
void outbox_close(struct outbox *outbox);
