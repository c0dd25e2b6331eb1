/* Gathers a session's rivals, Plies and Conclusions, and gives each its canonical timing. */
#include "validator/record.h"

#include <stdlib.h>

enum {
    STRAY_CONTENT_MAX = 4 * SANKI_CONTENT_MAX
};

static int64_t date_of(const struct event *event)
{
    return (int64_t)(event->created_at < SANKI_TIME_LIMIT ? event->created_at : SANKI_TIME_LIMIT);
}

/* In an attested session it stays UNTIMED until `attest`. */
static struct timing timing_of(const struct record *record, const struct event *event,
                               const struct delivery *delivery)
{
    bool attested = record_attested(record);
    int64_t settled = delivery->received_at + (attested ? 0 : record->witness.settle);
    return (struct timing){.at = !attested && delivery->by_witness ? date_of(event) : UNTIMED,
                           .received = delivery->received_at,
                           .arrival = delivery->asked_at > 0 ? delivery->asked_at : settled};
}

bool record_trusts(const struct record *record, const struct event *attestation)
{
    struct id attested;
    return record_attested(record) && attestation->kind == KIND_ATTESTATION &&
           id_equal(&attestation->pubkey, &record->session.terms.designation.timestamper) &&
           !attestation_read(&attested, attestation);
}

struct attester {
    const struct record *record;
    struct timing *timing;
};

static void take_attestation(void *reader, const struct event *event,
                             const struct delivery *delivery)
{
    const struct attester *attester = reader;
    struct timing *timing = attester->timing;
    if (!record_trusts(attester->record, event))
        return;
    if (timing->at == UNTIMED || delivery->received_at < timing->received)
        timing->received = delivery->received_at;
    if (timing->at == UNTIMED || date_of(event) < timing->at)
        timing->at = date_of(event);
}

static bool visit_about(const struct record *record, const struct id *subject, event_visitor *visit,
                        void *reader)
{
    const struct witness *witness = record->witness.relay ? &record->witness : NULL;
    return record->archive->about(record->archive->context, subject, witness, visit, reader);
}

static bool attest(const struct record *record, const struct id *id, struct timing *timing)
{
    return !record_attested(record) ||
           visit_about(record, id, take_attestation, &(struct attester){record, timing});
}

static bool witness_read(struct record *record)
{
    struct timing timing = {.at = UNTIMED};
    return attest(record, &record->id, &timing) &&
           record->archive->witness(
               record->archive->context, &record->id, &record->session.terms.designation,
               timing.at == UNTIMED ? date_of(record->session.event) : timing.at, &record->witness);
}

struct rival {
    struct id id;
    struct timing timing;
};

struct contest {
    struct record *record;
    struct buffer rivals;
};

static void take_rival(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct contest *contest = reader;
    struct rival rival = {event->id, timing_of(contest->record, event, delivery)};
    if (id_equal(&event->id, &contest->record->id))
        contest->record->timing = rival.timing;
    else if (setup_has_rival(contest->record, event))
        buffer_add(&contest->rivals, &rival, sizeof rival);
}

static bool rivals_read(struct record *record)
{
    struct contest contest = {.record = record};
    bool read = visit_about(record, &record->inquiry.founding, take_rival, &contest) &&
                !contest.rivals.failed && attest(record, &record->id, &record->timing);
    struct rival *rivals = (struct rival *)contest.rivals.bytes;
    int64_t earliest = record->timing.at;
    record->rival = record->id;
    for (size_t i = 0; read && i < contest.rivals.size / sizeof *rivals; i++) {
        read = attest(record, &rivals[i].id, &rivals[i].timing);
        int64_t at = rivals[i].timing.at;
        if (at == UNTIMED || at > earliest ||
            (at == earliest && id_compare(&rivals[i].id, &record->rival) > 0))
            continue;
        earliest = at;
        record->rival = rivals[i].id;
        record->displaced = true;
    }
    buffer_finish(&contest.rivals);
    return read;
}

static void take_ply(struct record *record, const struct event *event,
                     const struct delivery *delivery)
{
    int seat = player_index(record->session.players, &event->pubkey);
    if (seat < 0)
        return;
    struct ply form;
    struct sanki_ply ply = {.seat = (enum sanki_seat)seat, .timing = (uint64_t)UNTIMED};
    if (!ply_read(&form, event) && form.step <= record->rulebook.max_step &&
        id_equal(&form.opponent, &record->session.players[!seat])) {
        record->joined[seat] = true;
        ply.step = form.step;
        ply.draw = form.draw;
        ply.timing = (uint64_t)timing_of(record, event, delivery).at;
    }
    memcpy(ply.id, &event->id, sizeof ply.id);
    ply.content_size = event->content.size <= STRAY_CONTENT_MAX ? event->content.size : 0;
    buffer_add(&record->contents, event->content.bytes, ply.content_size);
    buffer_add(&record->plies, &ply, sizeof ply);
}

static void take_conclusion(struct record *record, const struct event *event,
                            const struct delivery *delivery)
{
    struct conclusion form;
    struct invocation invocation = {.id = event->id,
                                    .signer = event->pubkey,
                                    .created_at = event->created_at,
                                    .names_session = !id_equal(&event->id, &record->id),
                                    .seat = -1,
                                    .fault = conclusion_read(&form, event),
                                    .timing = {.at = UNTIMED}};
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

static void take_play(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct record *record = reader;
    if (event->kind == KIND_CONCLUSION)
        take_conclusion(record, event, delivery);
    else if (event->kind == KIND_PLY && record->playable)
        take_ply(record, event, delivery);
}

/* Times the Plies, and moves those that are inputs to the front. */
static bool plies_sort(struct record *record)
{
    struct sanki_ply *plies = (struct sanki_ply *)record->plies.bytes;
    size_t count = record->plies.size / sizeof *plies;
    size_t inputs = 0;
    const char *content = buffer_text(&record->contents).bytes;
    for (size_t i = 0; i < count; i++) {
        struct sanki_ply ply = plies[i];
        struct timing timing = {.at = (int64_t)ply.timing};
        if (ply.step > 0 && !attest(record, (const struct id *)ply.id, &timing))
            return false;
        ply.timing = (uint64_t)timing.at;
        ply.content = content;
        content += ply.content_size;
        size_t place = timing.at == UNTIMED ? i : inputs++;
        plies[i] = plies[place];
        plies[place] = ply;
    }
    record->play.plies = plies;
    record->play.ply_count = inputs;
    record->stray_count = count - inputs;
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
        if (!invocation->fault && !attest(record, &invocation->id, &invocation->timing))
            return false;
    }
    if (record->invocation_count > 1)
        qsort(record->invocations, record->invocation_count, sizeof(struct invocation),
              invocation_order);
    return true;
}

static bool terms_note(struct record *record)
{
    const struct game_session *session = &record->session;
    time_control_read(record->founding.event, &record->periods);
    record->play = (struct sanki_session){
        .position = session->event->content.bytes,
        .position_size = session->event->content.size,
        .periods = (const struct sanki_period *)record->periods.bytes,
        .period_count = record->periods.size / sizeof(struct sanki_period),
        .start = (int64_t)session->start_at > record->timing.at ? session->start_at
                                                                : (uint64_t)record->timing.at};
    record->joined[player_index(session->players, &session->event->pubkey)] = true;
    return !record->periods.failed;
}

bool record_read(struct record *record)
{
    record->timing.at = UNTIMED;
    if (!setup_read(record) ||
        (record->playable &&
         !(witness_read(record) && rivals_read(record) && terms_note(record))) ||
        !visit_about(record, &record->id, take_play, record))
        return false;
    if (record->newcomer)
        take_conclusion(record, record->newcomer, &(struct delivery){.by_witness = true});
    return !record->plies.failed && !record->contents.failed && !record->invocation_list.failed &&
           plies_sort(record) && invocations_sort(record);
}

void record_finish(struct record *record)
{
    for (size_t i = 0; i < SETUP_COUNT; i++)
        event_finish(&record->setup[i]);
    buffer_finish(&record->periods);
    buffer_finish(&record->plies);
    buffer_finish(&record->contents);
    buffer_finish(&record->invocation_list);
}
