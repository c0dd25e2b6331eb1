/* Gathers a session's Plies and Conclusions, and what is known of its relay. */
#include "validator/record.h"

#include <stdlib.h>

enum {
    STRAY_CONTENT_MAX = 4 * SANKI_CONTENT_MAX
};

static void take_ply(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct record *record = reader;
    int seat = player_index(record->session.players, &event->pubkey);
    if (seat < 0)
        return;
    struct ply form;
    struct sanki_ply ply = {.seat = (enum sanki_seat)seat};
    struct held_ply held = {.created_at = date_of(event),
                            .timing.at = UNTIMED,
                            .fetched = delivery->way == WAY_FETCHED};
    ply_keep_removal(record, &held, removal_of(event, delivery), false);
    if (!ply_read(&form, event) && form.step <= record->rulebook.max_step &&
        id_equal(&form.opponent, &record->session.players[!seat])) {
        record->joined[seat] = record->moved[seat] = true;
        ply.step = form.step;
        ply.draw = form.draw;
        held.timing = timing_of(record, event, delivery);
    }
    memcpy(ply.id, &event->id, sizeof ply.id);
    ply.content_size = event->content.size <= STRAY_CONTENT_MAX ? event->content.size : 0;
    buffer_add(&record->contents, event->content.bytes, ply.content_size);
    buffer_add(&record->ply_list, &ply, sizeof ply);
    buffer_add(&record->held_list, &held, sizeof held);
}

static void take_conclusion(void *reader, const struct event *event,
                            const struct delivery *delivery)
{
    struct record *record = reader;
    struct conclusion form;
    struct invocation invocation = {.id = event->id,
                                    .signer = event->pubkey,
                                    .created_at = event->created_at,
                                    .names_session = !id_equal(&event->id, &record->id),
                                    .seat = -1,
                                    .fault = conclusion_read(&form, event),
                                    .timing.at = UNTIMED,
                                    .withheld = delivery->withheld,
                                    .vanished = delivery->vanished};
    if (record->playable) {
        invocation.seat = player_index(record->session.players, &event->pubkey);
        if (!invocation.fault &&
            memcmp(form.players, record->session.players, sizeof form.players) != 0)
            invocation.fault = "its players and seats must be the session's";
        if (!invocation.fault) {
            record->joined[invocation.seat] = true;
            invocation.timing = timing_of(record, event, delivery);
        }
    }
    if (!invocation.fault)
        invocation.claimed = form.claim;
    if (!record->newcomer || event == record->newcomer)
        buffer_add(&record->invocation_list, &invocation, sizeof invocation);
}

void record_arrange(struct record *record)
{
    struct held_ply *held = record->plies;
    struct sanki_ply *plies = (struct sanki_ply *)record->ply_list.bytes;
    size_t count = record->ply_list.size / sizeof *plies;
    size_t inputs = 0;
    for (size_t i = 0; i < count; i++) {
        if (held[i].timing.at == UNTIMED || held[i].timing.lateness != ON_TIME || held[i].set_aside)
            continue;
        struct held_ply input = held[i];
        struct sanki_ply ply = plies[i];
        held[i] = held[inputs];
        plies[i] = plies[inputs];
        held[inputs] = input;
        plies[inputs++] = ply;
    }
    record->play.plies = plies;
    record->play.ply_count = inputs;
    record->stray_count = count - inputs;
}

static bool plies_time(struct record *record)
{
    const char *content = buffer_text(&record->contents).bytes;
    record->plies = (struct held_ply *)record->held_list.bytes;
    for (size_t i = 0; i < record->held_list.size / sizeof *record->plies; i++) {
        struct held_ply *held = &record->plies[i];
        struct sanki_ply *ply = (struct sanki_ply *)record->ply_list.bytes + i;
        if (ply->step > 0 && !timing_attest(record, (const struct id *)ply->id, &held->timing))
            return false;
        if (held->timing.at != UNTIMED && ply_removal(record, held)->vanished_at != NEVER)
            record->vanished |= 1u << ply->seat;
        ply->timing = (uint64_t)held->timing.at;
        ply->content = content;
        content += ply->content_size;
    }
    record_arrange(record);
    return true;
}

static int invocation_order(const void *one, const void *other)
{
    const struct invocation *a = one;
    const struct invocation *b = other;
    if (a->timing.at != b->timing.at)
        return (uint64_t)a->timing.at < (uint64_t)b->timing.at ? -1 : 1;
    return id_compare(&a->id, &b->id);
}

static bool invocations_sort(struct record *record)
{
    record->invocations = (struct invocation *)record->invocation_list.bytes;
    record->invocation_count = record->invocation_list.size / sizeof(struct invocation);
    for (size_t i = 0; record->playable && i < record->invocation_count; i++) {
        struct invocation *invocation = &record->invocations[i];
        if (!invocation->fault && !timing_attest(record, &invocation->id, &invocation->timing))
            return false;
    }
    if (record->invocation_count > 1)
        qsort(record->invocations, record->invocation_count, sizeof(struct invocation),
              invocation_order);
    return true;
}

static void receipts_apply(struct record *record)
{
    struct session_relay *relay = &record->relay;
    record->by_receipts = relay->receipts_since != NEVER &&
                          (record->deliveries[SETUP_SESSION].receipted ||
                           date_of(record->session.event) > relay->receipts_since + STAMP_AHEAD);
    if (!record->by_receipts || record_attested(record))
        return;
    /* In place of waiting for a stall that rarely comes, we know when there is none. */
    relay->settle = 0;
    relay->scanned_at = -1;
    relay->queried_at = relay->flushed ? relay->queried_at : -1;
}

static bool start_read(struct record *record)
{
    const struct game_session *session = &record->session;
    const struct archive *archive = record->archive;
    if (!archive->relay(archive->context, &record->id, &session->terms.designation, &record->relay))
        return false;
    receipts_apply(record);
    if (!rivals_read(record))
        return false;
    record->date = record->timing.at == UNTIMED ? date_of(session->event) : record->timing.at;
    time_control_read(record->founding.event, &record->periods);
    record->play = (struct sanki_session){
        .position = session->event->content.bytes,
        .position_size = session->event->content.size,
        .periods = (const struct sanki_period *)record->periods.bytes,
        .period_count = record->periods.size / sizeof(struct sanki_period),
        .start = (uint64_t)later((int64_t)session->start_at, record->timing.at)};
    record->joined[record->sessions[0].seat] = true;
    return !record->periods.failed;
}

/* A move that a query had to fetch shows that we were not pushed all, whatever the ledger says. */
static void doubt_watch(struct record *record)
{
    struct span *gap = &record->trust.gap;
    for (size_t i = 0; i < record->play.ply_count; i++) {
        const struct timing *timing = &record->plies[i].timing;
        int64_t due = record_horizon(record, timing->at) + record->relay.settle;
        if (record->plies[i].fetched && due < earlier(timing->arrival, gap->from))
            *gap = (struct span){timing->at, timing->received_at};
    }
}

static bool trust_read(struct record *record)
{
    const struct archive *archive = record->archive;
    /* From before any watch that could pass for our first: see trust.c. */
    struct span span = {record->date - STAMP_AHEAD - 2, record->date};
    for (size_t i = 0; i < record->invocation_count; i++)
        span.until = later(span.until, record->invocations[i].timing.at);
    span.until += LONG_ABSENCE + record->relay.settle;
    struct beginning beginning = {record->date, record->deliveries[SETUP_SESSION],
                                  earlier(record->deliveries[SETUP_SESSION].serial,
                                          record->deliveries[SETUP_FOUNDING].serial),
                                  record->by_receipts};
    if (!archive->ledger(archive->context, record->relay.no, span, &record->ledger))
        return false;
    record->trust = trust_for(&record->ledger, &beginning, span.until);
    if (!record->trust.kept && !record->by_receipts && !record_attested(record))
        doubt_watch(record);
    return true;
}

/* Forgets all that was read, and reads it with those Open Challenges left out. */
static bool read_overlooking(struct record *record, unsigned challenges)
{
    const struct archive *archive = record->archive;
    record_finish(record);
    *record = (struct record){archive,
                              record->library,
                              record->id,
                              record->newcomer,
                              record->displacers,
                              .overlooked = challenges,
                              .timing.at = UNTIMED,
                              .late = {NEVER, -1}};
    if (!setup_read(record) ||
        (record->playable &&
         !(start_read(record) && archive->about(archive->context, &record->id, KIND_PLY,
                                                record->relay.no, take_ply, record))) ||
        !archive->about(archive->context, &record->id, KIND_CONCLUSION, record->relay.no,
                        take_conclusion, record))
        return false;
    if (record->newcomer)
        take_conclusion(record, record->newcomer,
                        &(struct delivery){.by_relay = true, .way = WAY_IMPORTED});
    return !record->ply_list.failed && !record->held_list.failed && !record->removals.failed &&
           !record->contents.failed && !record->invocation_list.failed && plies_time(record) &&
           invocations_sort(record) &&
           (!record->playable || (trust_read(record) && rivals_weigh(record)));
}

/*
 * Once both players have joined, one of them could void the game that he is losing by showing an
 * Open Challenge that he had held back.
 */
static bool came_too_late(const struct record *record)
{
    bool late = record->playable && record->joined[0] && record->joined[1];
    for (unsigned i = 0; late && i < 2; i++) {
        const struct delivery *delivery = &record->deliveries[SETUP_CHALLENGE + i];
        late = !(record->overlooked >> i & 1) ||
               (record->relay.closing_count > 0 &&
                delivery->serial > record->relay.closings[0].last_event) ||
               (delivery->way == WAY_PUSHED && delivery->sent_after > record->date + STAMP_AHEAD);
    }
    return late;
}

bool record_read(struct record *record)
{
    if (!read_overlooking(record, 0))
        return false;
    if (!record->breaking)
        return true;
    return read_overlooking(record, record->breaking) &&
           (came_too_late(record) || read_overlooking(record, 0));
}

void record_finish(struct record *record)
{
    for (size_t i = 0; i < SETUP_COUNT; i++)
        event_finish(&record->setup[i]);
    buffer_finish(&record->periods);
    buffer_finish(&record->session_list);
    buffer_finish(&record->ply_list);
    buffer_finish(&record->held_list);
    buffer_finish(&record->removals);
    buffer_finish(&record->contents);
    buffer_finish(&record->invocation_list);
}
