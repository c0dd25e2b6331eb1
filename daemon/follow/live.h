/* The live subscription, and the span for which we can say that we watched the relay. */
#pragma once

#include "daemon/follow/relay_limits.h"
#include "daemon/follow/submitter.h"
#include "daemon/follow/upstream.h"

struct live;

/* Borrows all. `timestampers` is a pool with one slice. */
struct live *live_create(struct upstream *upstream, struct timers *timers,
                         struct complaints *complaints, struct relay_limits *limits,
                         struct submitter *submitter, const struct buffer *timestampers);
void live_destroy(struct live *live);

void live_tick(struct live *live, bool wants_deletions);

/* Reports the watch. The next tick subscribes again. */
void live_close(struct live *live);

/* The relay may admit us a moment after saying so: if the next brings nothing, try once more. */
void live_expect_late_access(struct live *live);

/* False when the message is for another subscription. */
bool live_receive(struct live *live, const struct relay_message *message);

/* The relay said something that may have been meant for any subscription. */
void live_doubt(struct live *live, const struct relay_message *message);

/* The relay has answered something that we sent then, on its clock. */
void live_confirm(struct live *live, int64_t sent_at);
void live_report(struct live *live);

/* A query brought this event. */
void live_audit(struct live *live, const struct event *event);

/* Whether the watch that would be reported now takes in all that queries found by then. */
bool live_has_audited(struct live *live, int64_t time);

bool live_is_open(const struct live *live);

/* It is open, or has failed so often that queries should not wait for it. */
bool live_is_settled(const struct live *live);

/* Grows whenever it may have missed an event. */
uint64_t live_lapses(const struct live *live);

/* Whether it was there to be pushed every event of that date. */
bool live_covers(const struct live *live, uint64_t date);

/* Whether it has ever brought a Sanki event. */
bool live_has_delivered(const struct live *live);
