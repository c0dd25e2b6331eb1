/* Gathers a session's rivals, Plies and Conclusions, and gives each its canonical timing. */
#include "validator/dossier.h"

#include <stdlib.h>

enum {
    STRAY_CONTENT_MAX = 4 * SANKI_CONTENT_MAX
};

static int64_t date_of(const struct event *event)
{
    return (int64_t)(event->created_at < SANKI_TIME_LIMIT ? event->created_at : SANKI_TIME_LIMIT);
}

/* In an attested session it stays UNTIMED until `attest`. */
static struct timing timing_of(const struct dossier *dossier, const struct event *event,
                               const struct delivery *delivery)
{
    bool attested = dossier_attested(dossier);
    int64_t settled = delivery->received_at + (attested ? 0 : dossier->witness.settle);
    return (struct timing){.at = !attested && delivery->by_witness ? date_of(event) : UNTIMED,
                           .received = delivery->received_at,
                           .arrival = delivery->asked_at > 0 ? delivery->asked_at : settled};
}

bool dossier_trusts(const struct dossier *dossier, const struct event *attestation)
{
    struct id attested;
    return dossier_attested(dossier) && attestation->kind == KIND_ATTESTATION &&
           id_equal(&attestation->pubkey, &dossier->session.terms.designation.timestamper) &&
           !attestation_read(&attested, attestation);
}

struct attester {
    const struct dossier *dossier;
    struct timing *timing;
};

static void take_attestation(void *reader, const struct event *event,
                             const struct delivery *delivery)
{
    const struct attester *attester = reader;
    struct timing *timing = attester->timing;
    if (!dossier_trusts(attester->dossier, event))
        return;
    if (timing->at == UNTIMED || delivery->received_at < timing->received)
        timing->received = delivery->received_at;
    if (timing->at == UNTIMED || date_of(event) < timing->at)
        timing->at = date_of(event);
}

static bool visit_about(const struct dossier *dossier, const struct id *subject,
                        exhibit_visitor *visit, void *reader)
{
    const struct witness *witness = dossier->witness.relay ? &dossier->witness : NULL;
    return dossier->archive->about(dossier->archive->context, subject, witness, visit, reader);
}

static bool attest(const struct dossier *dossier, const struct id *id, struct timing *timing)
{
    return !dossier_attested(dossier) ||
           visit_about(dossier, id, take_attestation, &(struct attester){dossier, timing});
}

static bool witness_read(struct dossier *dossier)
{
    struct timing timing = {.at = UNTIMED};
    return attest(dossier, &dossier->id, &timing) &&
           dossier->archive->witness(
               dossier->archive->context, &dossier->id, &dossier->session.terms.designation,
               timing.at == UNTIMED ? date_of(dossier->session.event) : timing.at,
               &dossier->witness);
}

struct rival {
    struct id id;
    struct timing timing;
};

struct contest {
    struct dossier *dossier;
    struct buffer rivals;
};

static void take_rival(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct contest *contest = reader;
    struct rival rival = {event->id, timing_of(contest->dossier, event, delivery)};
    if (id_equal(&event->id, &contest->dossier->id))
        contest->dossier->timing = rival.timing;
    else if (setup_has_rival(contest->dossier, event))
        buffer_add(&contest->rivals, &rival, sizeof rival);
}

static bool rivals_read(struct dossier *dossier)
{
    struct contest contest = {.dossier = dossier};
    bool read = visit_about(dossier, &dossier->inquiry.founding, take_rival, &contest) &&
                !contest.rivals.failed && attest(dossier, &dossier->id, &dossier->timing);
    struct rival *rivals = (struct rival *)contest.rivals.bytes;
    int64_t earliest = dossier->timing.at;
    dossier->rival = dossier->id;
    for (size_t i = 0; read && i < contest.rivals.size / sizeof *rivals; i++) {
        read = attest(dossier, &rivals[i].id, &rivals[i].timing);
        int64_t at = rivals[i].timing.at;
        if (at == UNTIMED || at > earliest ||
            (at == earliest && id_compare(&rivals[i].id, &dossier->rival) > 0))
            continue;
        earliest = at;
        dossier->rival = rivals[i].id;
        dossier->displaced = true;
    }
    buffer_finish(&contest.rivals);
    return read;
}

static void take_ply(struct dossier *dossier, const struct event *event,
                     const struct delivery *delivery)
{
    int seat = player_index(dossier->session.players, &event->pubkey);
    if (seat < 0)
        return;
    struct ply form;
    struct sanki_ply ply = {.seat = (enum sanki_seat)seat, .timing = (uint64_t)UNTIMED};
    if (!ply_read(&form, event) && form.step <= dossier->rulebook.max_step &&
        id_equal(&form.opponent, &dossier->session.players[!seat])) {
        dossier->joined[seat] = true;
        ply.step = form.step;
        ply.draw = form.draw;
        ply.timing = (uint64_t)timing_of(dossier, event, delivery).at;
    }
    memcpy(ply.id, &event->id, sizeof ply.id);
    ply.content_size = event->content.size <= STRAY_CONTENT_MAX ? event->content.size : 0;
    buffer_add(&dossier->contents, event->content.bytes, ply.content_size);
    buffer_add(&dossier->plies, &ply, sizeof ply);
}

static void take_conclusion(struct dossier *dossier, const struct event *event,
                            const struct delivery *delivery)
{
    struct conclusion form;
    struct filing filing = {.id = event->id,
                            .signer = event->pubkey,
                            .created_at = event->created_at,
                            .names_session = !id_equal(&event->id, &dossier->id),
                            .seat = -1,
                            .fault = conclusion_read(&form, event),
                            .timing = {.at = UNTIMED}};
    if (dossier->playable) {
        filing.seat = player_index(dossier->session.players, &event->pubkey);
        if (!filing.fault &&
            memcmp(form.players, dossier->session.players, sizeof form.players) != 0)
            filing.fault = "its players and seats must be the session's";
        if (!filing.fault) {
            dossier->joined[filing.seat] = true;
            filing.timing = timing_of(dossier, event, delivery);
        }
    }
    if (!filing.fault)
        filing.claimed = form.claim;
    if (!dossier->newcomer || event == dossier->newcomer)
        buffer_add(&dossier->filing_list, &filing, sizeof filing);
}

static void take_play(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct dossier *dossier = reader;
    if (event->kind == KIND_CONCLUSION)
        take_conclusion(dossier, event, delivery);
    else if (event->kind == KIND_PLY && dossier->playable)
        take_ply(dossier, event, delivery);
}

/* Times the Plies, and moves those that are inputs to the front. */
static bool plies_sort(struct dossier *dossier)
{
    struct sanki_ply *plies = (struct sanki_ply *)dossier->plies.bytes;
    size_t count = dossier->plies.size / sizeof *plies;
    size_t inputs = 0;
    const char *content = buffer_text(&dossier->contents).bytes;
    for (size_t i = 0; i < count; i++) {
        struct sanki_ply ply = plies[i];
        struct timing timing = {.at = (int64_t)ply.timing};
        if (ply.step > 0 && !attest(dossier, (const struct id *)ply.id, &timing))
            return false;
        ply.timing = (uint64_t)timing.at;
        ply.content = content;
        content += ply.content_size;
        size_t place = timing.at == UNTIMED ? i : inputs++;
        plies[i] = plies[place];
        plies[place] = ply;
    }
    dossier->play.plies = plies;
    dossier->play.ply_count = inputs;
    dossier->stray_count = count - inputs;
    return true;
}

static int filing_order(const void *one, const void *other)
{
    const struct filing *a = one;
    const struct filing *b = other;
    if (a->timing.at != b->timing.at)
        return (uint64_t)a->timing.at < (uint64_t)b->timing.at ? -1 : 1;
    return id_compare(&a->id, &b->id);
}

static bool filings_sort(struct dossier *dossier)
{
    dossier->filings = (struct filing *)dossier->filing_list.bytes;
    dossier->filing_count = dossier->filing_list.size / sizeof(struct filing);
    for (size_t i = 0; dossier->playable && i < dossier->filing_count; i++) {
        struct filing *filing = &dossier->filings[i];
        if (!filing->fault && !attest(dossier, &filing->id, &filing->timing))
            return false;
    }
    if (dossier->filing_count > 1)
        qsort(dossier->filings, dossier->filing_count, sizeof(struct filing), filing_order);
    return true;
}

static bool terms_note(struct dossier *dossier)
{
    const struct game_session *session = &dossier->session;
    time_control_read(dossier->founding.event, &dossier->periods);
    dossier->play = (struct sanki_session){
        .position = session->event->content.bytes,
        .position_size = session->event->content.size,
        .periods = (const struct sanki_period *)dossier->periods.bytes,
        .period_count = dossier->periods.size / sizeof(struct sanki_period),
        .start = (int64_t)session->start_at > dossier->timing.at ? session->start_at
                                                                 : (uint64_t)dossier->timing.at};
    dossier->joined[player_index(session->players, &session->event->pubkey)] = true;
    return !dossier->periods.failed;
}

bool dossier_read(struct dossier *dossier)
{
    dossier->timing.at = UNTIMED;
    if (!setup_read(dossier) ||
        (dossier->playable &&
         !(witness_read(dossier) && rivals_read(dossier) && terms_note(dossier))) ||
        !visit_about(dossier, &dossier->id, take_play, dossier))
        return false;
    if (dossier->newcomer)
        take_conclusion(dossier, dossier->newcomer, &(struct delivery){.by_witness = true});
    return !dossier->plies.failed && !dossier->contents.failed && !dossier->filing_list.failed &&
           plies_sort(dossier) && filings_sort(dossier);
}

void dossier_finish(struct dossier *dossier)
{
    for (size_t i = 0; i < PAPER_COUNT; i++)
        event_finish(&dossier->papers[i]);
    buffer_finish(&dossier->periods);
    buffer_finish(&dossier->plies);
    buffer_finish(&dossier->contents);
    buffer_finish(&dossier->filing_list);
}
