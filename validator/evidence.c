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
    if (record->relay.no && !record_attested(record) && !delivery->by_relay)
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

static void export_ply(void *reader, const struct event *event, const struct delivery *delivery)
{
    const struct record *record = ((const struct exporter *)reader)->record;
    struct ply ply;
    if (!ply_read(&ply, event) && player_index(record->session.players, &event->pubkey) >= 0 &&
        player_index(record->session.players, &ply.opponent) >= 0)
        export_timed(reader, event, delivery);
}

static void export_attestation(void *reader, const struct event *event,
                               const struct delivery *delivery)
{
    const struct exporter *exporter = reader;
    if (timing_counts_attestation(exporter->record, event))
        exporter->visit(exporter->reader, event, delivery);
}

static bool export_setup(struct exporter *exporter, int64_t relay)
{
    const struct record *record = exporter->record;
    const struct archive *archive = record->archive;
    for (size_t i = 0; i < SETUP_COUNT; i++) {
        const struct id *id = &record->setup[i].id;
        bool wanted = record->held[i];
        for (size_t earlier = 0; earlier < i; earlier++)
            wanted &= !id_equal(id, &record->setup[earlier].id);
        if (wanted &&
            !(i == SETUP_SESSION
                  ? archive->event(archive->context, id, relay, export_timed, exporter)
                  : archive->event(archive->context, id, relay, exporter->visit, exporter->reader)))
            return false;
    }
    return true;
}

static bool export_all(struct exporter *exporter)
{
    const struct record *record = exporter->record;
    const struct archive *archive = record->archive;
    int64_t relay = record->relay.no;
    if (!export_setup(exporter, relay) ||
        (record->seated && !archive->about(archive->context, &record->inquiry.founding,
                                           KIND_GAME_SESSION, relay, export_rival, exporter)) ||
        (record->seated &&
         !archive->about(archive->context, &record->id, KIND_PLY, relay, export_ply, exporter)) ||
        !archive->about(archive->context, &record->id, KIND_CONCLUSION, relay, export_timed,
                        exporter) ||
        exporter->timed.failed)
        return false;
    const struct id *ids = (const struct id *)exporter->timed.bytes;
    for (size_t i = 0; record_attested(record) && i < exporter->timed.size / sizeof *ids; i++)
        if (!archive->about(archive->context, &ids[i], KIND_ATTESTATION, relay, export_attestation,
                            exporter))
            return false;
    return true;
}

bool judge_evidence(const struct archive *archive, const struct id *session, event_visitor *visit,
                    void *reader)
{
    struct record record = {.archive = archive, .id = *session};
    struct exporter exporter = {.record = &record, .visit = visit, .reader = reader};
    bool exported = record_read(&record) && export_all(&exporter);
    buffer_finish(&exporter.timed);
    record_finish(&record);
    return exported;
}
