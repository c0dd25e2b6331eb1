#include "daemon/follow/live.h"

#include "daemon/follow/audit.h"
#include "daemon/follow/bounds.h"
#include "daemon/follow/selection.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* A relay's limits may spread the filters over several REQs. */
    REQS_MAX = 32,
    /* Failures in a row: after which a hint is no longer believed, and queries no longer wait. */
    SUSPICIONS_MAX = 2,
    PATIENCE = 4,
    /* Seconds without a Ply, in pushes or answers, that may mean that the relay hid them. */
    PLYLESS_MIN = 2 * DATE_LEAD_MAX,
    PLYLESS_WATCHES_MAX = 32
};

/* A watch that has ended, and in whose last part the relay showed no Ply. */
struct plyless_watch {
    int64_t opened_ms, from;
    struct span tail;
};

/* From one subscribing to its end. */
struct attempt {
    enum {
        CLOSED,
        OPENING,
        OPEN
    } state;
    struct buffer filters; /* struct selection */
    struct req_size size;
    size_t reqs;
    bool stored_sent[REQS_MAX];
    bool with_deletions, delivered;
    bool noticed, rebuked; /* while it was opening */
    int64_t asked_at, answer_by, opened_ms;
    struct span watch;
    int64_t reported_until;
    int64_t ply_pushed_at; /* other kinds may go on coming while Plies are hidden */
    int64_t ply_shown_at;  /* in any way; or the latest date among them, if that is later */
    struct audit audit;
};

struct live {
    struct upstream *upstream;
    struct timers *timers;
    struct complaints *complaints;
    struct relay_limits *limits;
    struct submitter *submitter;
    const struct buffer *timestampers;

    struct attempt now;
    uint64_t attempts, lapses;
    unsigned failures;
    int64_t due_ms;
    bool ever_delivered, access_may_be_late;
    struct plyless_watch plyless[PLYLESS_WATCHES_MAX];
    size_t plyless_ever;
};

struct live *live_create(struct upstream *upstream, struct timers *timers,
                         struct complaints *complaints, struct relay_limits *limits,
                         struct submitter *submitter, const struct buffer *timestampers)
{
    struct live *live = malloc(sizeof *live);
    if (live)
        *live = (struct live){upstream, timers,    complaints,
                              limits,   submitter, .timestampers = timestampers};
    return live;
}

void live_destroy(struct live *live)
{
    if (!live)
        return;
    audit_finish(&live->now.audit);
    buffer_finish(&live->now.filters);
    free(live);
}

struct live_id {
    char text[32];
};

/* Two sets take turns, so that what is left of one attempt is not taken for the next. */
static struct live_id id_of(const struct live *live, size_t req)
{
    struct live_id id;
    snprintf(id.text, sizeof id.text, "live%zu%c", req, live->attempts % 2 ? 'a' : 'b');
    return id;
}

static void add_filter(struct live *live, unsigned kinds, size_t authors)
{
    const size_t *allowed = live->limits->allowed.of;
    struct buffer *filters = &live->now.filters;
    size_t *size = live->now.size.of;
    struct selection selection = {kinds, .lists[LIST_AUTHORS].count = authors, .until = FOREVER};
    size_t at = filters->size;
    for (buffer_add(filters, &selection, sizeof selection);
         at < filters->size && !filters->failed;) {
        struct selection *next = (struct selection *)(filters->bytes + at);
        if (selection_fit(next, allowed[MEASURE_VALUES], allowed[MEASURE_KINDS], &selection)) {
            buffer_add(filters, &selection, sizeof selection);
            continue;
        }
        if (kinds_count(next->kinds) > size[MEASURE_KINDS])
            size[MEASURE_KINDS] = kinds_count(next->kinds);
        if (selection_width(next) > size[MEASURE_VALUES])
            size[MEASURE_VALUES] = selection_width(next);
        at += sizeof selection;
    }
}

static bool report_watch(struct live *live, int64_t opened_ms, struct span span)
{
    struct request request = {REQUEST_WATCH, .watch = {live->submitter->relay, opened_ms, span}};
    return submit_request(live->submitter, &request, text_of(""), false);
}

static void note_ply(struct live *live, uint64_t created_at)
{
    int64_t time = timers_relay_time(live->timers);
    if (created_at > (uint64_t)time)
        time = created_at < NEVER ? (int64_t)created_at : NEVER;
    live->now.ply_shown_at = later(live->now.ply_shown_at, time);
}

/* A Ply dated in such a tail shows that the relay hid Plies then. */
static void cut_plyless_watches(struct live *live, uint64_t created_at)
{
    for (size_t i = 0; i < live->plyless_ever && i < PLYLESS_WATCHES_MAX; i++) {
        struct plyless_watch *watch = &live->plyless[i];
        if (created_at > (uint64_t)watch->tail.from + DATE_LEAD_MAX &&
            created_at < (uint64_t)watch->tail.until - DATE_LEAD_MAX &&
            report_watch(live, watch->opened_ms, (struct span){watch->from, watch->tail.from}))
            watch->tail.until = watch->tail.from;
    }
}

static void end_attempt(struct live *live)
{
    struct attempt *now = &live->now;
    if (audit_waits_since(&now->audit) != NEVER) {
        int64_t missed = (int64_t)(audit_earliest_unpushed(&now->audit) & INT64_MAX);
        int64_t until = earlier(missed - DATE_LEAD_MAX, now->ply_pushed_at);
        if (until < now->watch.until)
            now->watch.until = later(until, now->watch.from);
    }
    live_report(live);
    if (now->state == OPEN && now->delivered && now->watch.until - PLYLESS_MIN > now->ply_shown_at)
        live->plyless[live->plyless_ever++ % PLYLESS_WATCHES_MAX] = (struct plyless_watch){
            now->opened_ms, now->watch.from, {now->ply_shown_at, now->watch.until}};
    for (size_t req = 0; req < now->reqs; req++)
        upstream_send_close(live->upstream, "CLOSE", id_of(live, req).text);
    live->lapses += now->state == OPEN;
    audit_finish(&now->audit);
    buffer_finish(&now->filters);
    *now = (struct attempt){.state = CLOSED};
}

static void lose(struct live *live, const char *why, struct text said)
{
    struct timers *timers = live->timers;
    const struct attempt *now = &live->now;
    if (now->state == OPEN && timers->now.monotonic_ms - now->opened_ms > RETRY_PAUSE_MAX)
        live->failures = 0;
    complain(live->complaints, HINDERS_SUBSCRIPTION, why, said);
    end_attempt(live);
    live->due_ms = timers_retry_at(timers, live->failures++);
    timers_wake(timers);
}

/*
 * With no `since`, which would hide a live event that is dated a moment ago. The newest stored
 * event comes first, and shows that the relay takes the filter seriously.
 */
static void subscribe(struct live *live, bool with_deletions)
{
    struct attempt *now = &live->now;
    struct timers *timers = live->timers;
    size_t timestampers = live->timestampers->size / sizeof(struct id);
    live->attempts++;
    *now = (struct attempt){OPENING, .with_deletions = with_deletions,
                            .asked_at = timers_relay_time(timers),
                            .answer_by = timers_attentive_ms(timers) + ANSWER_TIMEOUT};
    audit_init(&now->audit, now->asked_at, dice_roll(&timers->dice));
    add_filter(live, KINDS_WINDOWED, 0);
    add_filter(live, KINDS_RULE_SYSTEM | (with_deletions ? KINDS_DELETION : 0), 0);
    if (timestampers > 0)
        add_filter(live, KINDS_ATTESTATION, timestampers);

    const struct selection *filters = (const struct selection *)now->filters.bytes;
    size_t count = now->filters.size / sizeof *filters;
    size_t each = live->limits->allowed.of[MEASURE_FILTERS];
    if (now->filters.failed || count > each * REQS_MAX) {
        lose(live, "the live subscription is too large for it", text_of(""));
        return;
    }
    now->size.of[MEASURE_FILTERS] = count < each ? count : each;
    limits_count_filters(live->limits, count);
    for (size_t i = 0; i < count; now->reqs++) {
        struct buffer *out = upstream_begin_message(live->upstream, "REQ");
        buffer_printf(out, "\"%s\"", id_of(live, now->reqs).text);
        for (; i < count && i / each == now->reqs; i++) {
            buffer_add_char(out, ',');
            selection_write(&filters[i], live->timestampers, 1, out);
        }
        upstream_send(live->upstream);
    }
}

void live_close(struct live *live)
{
    end_attempt(live);
    live->failures = 0;
    live->due_ms = 0;
}

void live_expect_late_access(struct live *live)
{
    live->access_may_be_late = true;
}

void live_confirm(struct live *live, int64_t sent_at)
{
    struct attempt *now = &live->now;
    if (now->state == OPEN && sent_at > now->watch.until)
        now->watch.until = sent_at;
}

void live_report(struct live *live)
{
    struct attempt *now = &live->now;
    if (now->state == OPEN && now->delivered && now->watch.until != now->reported_until &&
        report_watch(live, now->opened_ms, now->watch))
        now->reported_until = now->watch.until;
}

/* When nothing smaller helps, its size was not the reason. */
static void try_smaller(struct live *live)
{
    if (!limits_lower(live->limits, live->now.size))
        limits_forget(live->limits);
}

static void take_eose(struct live *live, size_t req)
{
    struct attempt *now = &live->now;
    struct timers *timers = live->timers;
    now->stored_sent[req] = true;
    if (now->state != OPENING || memchr(now->stored_sent, false, now->reqs))
        return;
    if (now->noticed && !now->rebuked && !now->delivered && live->failures < PATIENCE) {
        try_smaller(live);
        lose(live, "it answered the live subscription with a notice", text_of(""));
        return;
    }
    now->state = OPEN;
    now->opened_ms = timers->now.monotonic_ms;
    /* Here the earlier of two clocks would claim too much. */
    now->watch.from = relay_clock_own_ms(&timers->clock, timers->now) / 1000;
    now->watch.until = later(now->watch.from, now->asked_at);
    now->ply_pushed_at = now->ply_shown_at = now->watch.from;
    if (now->delivered)
        limits_note_answer(live->limits, now->size);
    complaints_withdraw(live->complaints, HINDERS_SUBSCRIPTION);
    live_report(live);
    timers_wake(timers);
}

static bool is_wanted(const struct live *live, const struct event *event)
{
    const struct buffer *filters = &live->now.filters;
    for (size_t at = 0; at < filters->size; at += sizeof(struct selection))
        if (selection_matches((const struct selection *)(filters->bytes + at), live->timestampers,
                              event))
            return true;
    return false;
}

static void take_event(struct live *live, const struct relay_message *message, bool pushed)
{
    struct attempt *now = &live->now;
    int64_t sent_after = pushed ? upstream_read_to(live->upstream) : now->asked_at;
    if (message->verb == RELAY_EVENT) {
        if (!is_wanted(live, message->event))
            return;
        now->delivered |= (kinds_of(message->event->kind) & KINDS_SANKI) != 0;
        live->ever_delivered |= now->delivered;
        if (pushed)
            audit_pushed(&now->audit, message->event, timers_relay_time(live->timers));
        else
            audit_stored(&now->audit, message->event);
        if (pushed && message->event->kind == KIND_PLY) {
            now->ply_pushed_at = sent_after;
            note_ply(live, message->event->created_at);
        }
        /* Ahead of its first event, or a restart could pass for the start of this watch. */
        if (!now->reported_until)
            live_report(live);
    }
    if (submit_event(live->submitter, message, pushed ? WAY_PUSHED : WAY_FETCHED, sent_after) ==
        OUTCOME_FAILED)
        lose(live, "out of memory", text_of(""));
}

static void take_refusal(struct live *live, const struct relay_message *message)
{
    bool refused = live->now.state == OPENING;
    if (relay_says_slow_down(message))
        limits_slow_down(live->limits);
    else if (refused && !relay_reason_is(message, "auth-required:") &&
             !relay_reason_is(message, "restricted:"))
        try_smaller(live);
    lose(live,
         refused ? "it refused the live subscription (a list of members, or strfry's "
                   "filterValidation, usually causes this)"
                 : "it closed the live subscription",
         message->text.raw);
}

bool live_receive(struct live *live, const struct relay_message *message)
{
    const struct attempt *now = &live->now;
    size_t req = text_starts(message->subject, "live") ? 0 : now->reqs;
    while (req < now->reqs && !text_is(message->subject, id_of(live, req).text))
        req++;
    if (req == now->reqs)
        return false;
    if (message->verb == RELAY_EVENT || message->verb == RELAY_BAD_EVENT)
        take_event(live, message, now->stored_sent[req]);
    else if (message->verb == RELAY_EOSE)
        take_eose(live, req);
    else if (message->verb == RELAY_CLOSED)
        take_refusal(live, message);
    else if (message->verb == RELAY_UNREADABLE)
        live_doubt(live, message);
    return true;
}

void live_doubt(struct live *live, const struct relay_message *message)
{
    struct attempt *now = &live->now;
    struct timers *timers = live->timers;
    if (message->verb == RELAY_UNREADABLE) {
        live->lapses++;
    } else if (now->state == OPENING) {
        /* Some relays refuse with nothing else. */
        now->answer_by = earlier(now->answer_by, timers_attentive_ms(timers) + NOTICE_DELAY);
        now->noticed = true;
        now->rebuked |= relay_says_slow_down(message);
    } else if (now->state == OPEN && live->failures < SUSPICIONS_MAX &&
               timers->now.monotonic_ms - now->opened_ms < NOTICE_DELAY &&
               !relay_says_slow_down(message)) {
        /* strfry refuses one with an EOSE and then a NOTICE. */
        lose(live, "it sent a notice as we subscribed", message->text.raw);
    }
}

void live_audit(struct live *live, const struct event *event)
{
    struct attempt *now = &live->now;
    if (event->kind == KIND_PLY) {
        /* One that the relay took since we subscribed again may have been backdated. */
        if (now->state != OPEN || event->created_at <= audit_first_floor(&now->audit))
            cut_plyless_watches(live, event->created_at);
        note_ply(live, event->created_at);
    }
    if (now->state != OPEN)
        return;
    if (!now->delivered && live->failures < SUSPICIONS_MAX &&
        kinds_of(event->kind) & KINDS_UNATTESTED &&
        event->created_at < (uint64_t)now->asked_at - DATE_LEAD_MAX)
        lose(live, "it gave the live subscription none of its events", text_of(""));
    else
        audit_fetched(&now->audit, event, timers_relay_time(live->timers));
}

void live_tick(struct live *live, bool wants_deletions)
{
    struct attempt *now = &live->now;
    if (now->state != CLOSED && wants_deletions && !now->with_deletions)
        end_attempt(live);
    if (now->state == OPEN && live->access_may_be_late &&
        timers_reached(live->timers, now->opened_ms + NOTICE_DELAY)) {
        live->access_may_be_late = false;
        if (!now->delivered)
            end_attempt(live);
    }
    if (upstream_read_to(live->upstream) - PUSH_DELAY_MAX >= audit_waits_since(&now->audit))
        lose(live, "it did not push events that it holds", text_of(""));
    if (now->state == OPENING && timers_overdue(live->timers, now->answer_by)) {
        if (!now->rebuked)
            try_smaller(live);
        lose(live, "it did not answer the live subscription", text_of(""));
    }
    if (now->state == CLOSED && timers_reached(live->timers, live->due_ms) &&
        limits_allow_query(live->limits))
        subscribe(live, wants_deletions);
}

bool live_has_audited(struct live *live, int64_t time)
{
    return live_is_settled(live) && audit_waits_since(&live->now.audit) > time;
}

bool live_is_open(const struct live *live)
{
    return live->now.state == OPEN;
}

bool live_is_settled(const struct live *live)
{
    return live->now.state == OPEN || live->failures >= PATIENCE;
}

uint64_t live_lapses(const struct live *live)
{
    return live->lapses;
}

bool live_covers(const struct live *live, uint64_t date)
{
    const struct attempt *now = &live->now;
    return now->state == OPEN && now->delivered && date > audit_first_floor(&now->audit);
}

bool live_has_delivered(const struct live *live)
{
    return live->ever_delivered;
}
