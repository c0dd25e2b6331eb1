/* The live subscription, and the span for which we can say that we watched the relay. */
#include "daemon/follow/state.h"
#include "daemon/ingest/item.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* strfry refuses a subscription with an EOSE and then a NOTICE, within these milliseconds. */
    REFUSAL_DELAY = 2000,
    /* Seconds: how far ahead a clock lets an event be dated, and how late it may be pushed. */
    DATE_LEAD_MAX = 5,
    PUSH_DELAY_MAX = 3
};

static struct selection attestations(const struct follower *follower)
{
    struct selection selection = {.kinds = KINDS_ATTESTATION, .until = FOREVER};
    selection.lists[LIST_AUTHORS].count = follower->timestampers.size / sizeof(struct id);
    return selection;
}

static const struct selection play = {.kinds = KINDS_UNATTESTED & ~KINDS_RULE_SYSTEM,
                                      .until = FOREVER};

static bool wants_deletions(const struct follower *follower)
{
    return !follower->keeps_evidence && !follower->meeting.keeps_evidence;
}

static struct selection untimed(const struct live *live)
{
    return (struct selection){
        .kinds = KINDS_RULE_SYSTEM | (live->with_deletions ? KINDS_DELETION : 0), .until = FOREVER};
}

/* With no `since`, which would hide a live event that is dated a moment ago. */
static void subscribe(struct follower *follower)
{
    struct live *live = &follower->live;
    struct selection attested = attestations(follower);
    live->state = LIVE_OPENING;
    live->asked_at = follower_time(follower);
    live->with_deletions = wants_deletions(follower);
    struct selection others = untimed(live);
    audit_init(&live->audit, live->asked_at, follower_random(follower));
    live->answer_by = follower_attentive_ms(follower) + ANSWER_TIMEOUT;
    follower_expect(follower, live->answer_by);
    snprintf(live->name, sizeof live->name, "live-%" PRIu64, ++follower->subscriptions);
    struct buffer *out = follower_begin_message(follower, "REQ");
    buffer_printf(out, "\"%s\",", live->name);
    selection_write(&play, &follower->timestampers, 1, out);
    buffer_add_char(out, ',');
    selection_write(&others, &follower->timestampers, 1, out);
    if (follower->timestampers.size > 0) {
        buffer_add_char(out, ',');
        selection_write(&attested, &follower->timestampers, 1, out);
    }
    follower_send(follower);
}

void live_confirm(struct follower *follower, int64_t time)
{
    struct live *live = &follower->live;
    if (live->state == LIVE_OPEN && time > live->watch.until)
        live->watch.until = time;
}

void live_report(struct follower *follower)
{
    struct live *live = &follower->live;
    if (live->state != LIVE_OPEN || !live->delivered || live->watch.until < live->watch.from ||
        live->watch.until == live->reported_until)
        return;
    if (follower_submit(follower, item_of_request(&(struct request){
                                      REQUEST_WATCH, .watch = {follower->relay, live->watch}})))
        live->reported_until = live->watch.until;
}

void live_close(struct follower *follower)
{
    struct live *live = &follower->live;
    if (audit_waits_since(&live->audit) != NEVER) {
        int64_t missed =
            (int64_t)(audit_earliest_unpushed(&live->audit) & INT64_MAX) - DATE_LEAD_MAX;
        int64_t until = missed < live->pushed_at ? missed : live->pushed_at;
        if (until < live->watch.until)
            live->watch.until = until > live->watch.from ? until : live->watch.from;
    }
    live_report(follower);
    audit_finish(&live->audit);
    if (live->state != LIVE_CLOSED)
        follower_send_close(follower, "CLOSE", live->name);
    *live = (struct live){.failures = live->failures};
}

static void lose(struct follower *follower, const char *why, struct text said)
{
    struct live *live = &follower->live;
    if (live->state == LIVE_OPEN && follower->now.monotonic_ms - live->opened_ms > RETRY_PAUSE_MAX)
        live->failures = 0;
    follower_complain(follower, why, said);
    follower->sweeps.deep.cut = true; /* it may now miss old events added behind it */
    live_close(follower);
    live->due_ms = follower_retry_at(follower, live->failures++);
    follower_due(follower, live->due_ms);
}

static void open_watch(struct follower *follower)
{
    struct live *live = &follower->live;
    live->state = LIVE_OPEN;
    live->opened_ms = follower->now.monotonic_ms;
    /* Here the earlier of two clocks would claim too much. */
    live->watch.from = live->pushed_at = relay_clock_own_ms(&follower->clock, follower->now) / 1000;
    live->watch.until = live->asked_at;
    live_report(follower);
    /* Whatever came while it was closed. */
    if (live->failures > 0)
        follower->sweeps.recent_ms = 0;
    follower_due(follower, 0);
}

static void take(struct follower *follower, const struct relay_message *message)
{
    struct live *live = &follower->live;
    struct selection attested = attestations(follower);
    struct selection others = untimed(live);
    const struct buffer *pool = &follower->timestampers;
    if (message->verb == RELAY_EVENT && !selection_matches(&play, pool, &follower->event) &&
        !selection_matches(&others, pool, &follower->event) &&
        !(pool->size > 0 && selection_matches(&attested, pool, &follower->event)))
        return;
    live->pushed_at = follower->read_to;
    if (message->verb == RELAY_EVENT) {
        live->delivered |= kind_is_sanki(follower->event.kind);
        if (live->state == LIVE_OPEN)
            audit_pushed(&live->audit, &follower->event, follower_time(follower));
        else
            audit_stored(&live->audit, &follower->event);
    }
    if (follower_take(follower, message, live->state == LIVE_OPEN ? 0 : live->asked_at) ==
        INTAKE_LOST)
        lose(follower, "out of memory", text_of(""));
}

void live_receive(struct follower *follower, const struct relay_message *message)
{
    if (message->verb == RELAY_EVENT || message->verb == RELAY_BAD_EVENT)
        take(follower, message);
    else if (message->verb == RELAY_EOSE && follower->live.state == LIVE_OPENING)
        open_watch(follower);
    else if (message->verb == RELAY_CLOSED)
        lose(follower, "it closed the live subscription", message->text.raw);
    else if (message->verb == RELAY_UNREADABLE)
        live_doubt(follower, message);
}

void live_doubt(struct follower *follower, const struct relay_message *message)
{
    const struct live *live = &follower->live;
    bool young = live->state == LIVE_OPEN && live->failures < 2 &&
                 follower->now.monotonic_ms - live->opened_ms < REFUSAL_DELAY;
    if (message->verb == RELAY_UNREADABLE) {
        /* If it was an event, a query may get it whole. */
        int64_t soon = follower->now.monotonic_ms + REFUSAL_DELAY;
        if (soon < follower->sweeps.recent_ms && !follower->sweeps.recent.running)
            follower->sweeps.recent_ms = soon;
        follower_due(follower, soon);
    } else if (young) {
        lose(follower, "it sent a notice as we subscribed", message->text.raw);
    }
}

void live_audit(struct follower *follower, const struct event *event)
{
    if (follower->live.state == LIVE_OPEN)
        audit_fetched(&follower->live.audit, event, follower_time(follower));
}

void live_tick(struct follower *follower)
{
    struct live *live = &follower->live;
    if (live->state != LIVE_CLOSED && wants_deletions(follower) && !live->with_deletions)
        live_close(follower);
    if (follower->read_to - PUSH_DELAY_MAX >= audit_waits_since(&live->audit))
        lose(follower, "it did not push events that it holds", text_of(""));
    if (live->state == LIVE_OPENING && follower_overdue(follower, live->answer_by))
        lose(follower, "it did not answer the live subscription", text_of(""));
    if (live->state == LIVE_CLOSED && follower_reached(follower, live->due_ms))
        subscribe(follower);
}
