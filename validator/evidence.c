/* The events that a session's judgements rest on. */
#include "validator/record.h"

struct exporter {
    const struct record *record;
    event_visitor *visit;
    void *reader;
    struct buffer timed; /* struct id: the events whose attestations belong too */
};

static void export_timed(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct exporter *exporter = reader;
    const struct record *record = exporter->record;
    if (record->seated && !record_attested(record) && !delivery->by_witness)
        return;
    buffer_add(&exporter->timed, &event->id, sizeof event->id);
    exporter->visit(exporter->reader, event, delivery);
}

static void export_rival(void *reader, const struct event *event, const struct delivery *delivery)
{
    const struct exporter *exporter = reader;
    if (setup_has_rival(exporter->record, event))
        export_timed(reader, event, delivery);
}

static void export_play(void *reader, const struct event *event, const struct delivery *delivery)
{
    const struct record *record = ((const struct exporter *)reader)->record;
    struct ply ply;
    if (event->kind == KIND_CONCLUSION ||
        (event->kind == KIND_PLY && record->seated && !ply_read(&ply, event) &&
         player_index(record->session.players, &event->pubkey) >= 0 &&
         player_index(record->session.players, &ply.opponent) >= 0))
        export_timed(reader, event, delivery);
}

static void export_attestation(void *reader, const struct event *event,
                               const struct delivery *delivery)
{
    const struct exporter *exporter = reader;
    if (record_trusts(exporter->record, event))
        exporter->visit(exporter->reader, event, delivery);
}

static bool export_setup(struct exporter *exporter, const struct witness *witness)
{
    const struct record *record = exporter->record;
    const struct archive *archive = record->archive;
    for (size_t i = 0; i < SETUP_COUNT; i++) {
        const struct id *id = &record->setup[i].id;
        bool wanted = record->held[i];
        for (size_t earlier = 0; earlier < i; earlier++)
            wanted &= !id_equal(id, &record->setup[earlier].id);
        if (wanted && !(i == SETUP_SESSION
                            ? archive->event(archive->context, id, witness, export_timed, exporter)
                            : archive->event(archive->context, id, witness, exporter->visit,
                                             exporter->reader)))
            return false;
    }
    return true;
}

static bool export_all(struct exporter *exporter)
{
    const struct record *record = exporter->record;
    const struct archive *archive = record->archive;
    const struct witness *witness = record->witness.relay ? &record->witness : NULL;
    if (!export_setup(exporter, witness) ||
        (record->seated && !archive->about(archive->context, &record->inquiry.founding, witness,
                                           export_rival, exporter)) ||
        !archive->about(archive->context, &record->id, witness, export_play, exporter) ||
        exporter->timed.failed)
        return false;
    const struct id *ids = (const struct id *)exporter->timed.bytes;
    for (size_t i = 0; record_attested(record) && i < exporter->timed.size / sizeof *ids; i++)
        if (!archive->about(archive->context, &ids[i], witness, export_attestation, exporter))
            return false;
    return true;
}

bool judge_evidence(const struct archive *archive, const struct id *session, event_visitor *visit,
                    void *reader)
{
    struct record record = {.archive = archive, .id = *session};
    struct exporter exporter = {.record = &record, .visit = visit, .reader = reader};
    bool exported = setup_read(&record) &&
                    (!record.seated ||
                     archive->witness(archive->context, session, &record.session.terms.designation,
                                      INT64_MAX / 2, &record.witness)) &&
                    export_all(&exporter);
    buffer_finish(&exporter.timed);
    record_finish(&record);
    return exported;
}
