/* The events that a session's judgements rest on. */
#include "validator/dossier.h"

struct exporter {
    const struct dossier *dossier;
    exhibit_visitor *visit;
    void *reader;
    struct buffer timed; /* struct id: the events whose attestations belong too */
};

static void export_timed(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct exporter *exporter = reader;
    const struct dossier *dossier = exporter->dossier;
    if (dossier->seated && !dossier_attested(dossier) && !delivery->by_witness)
        return;
    buffer_add(&exporter->timed, &event->id, sizeof event->id);
    exporter->visit(exporter->reader, event, delivery);
}

static void export_rival(void *reader, const struct event *event, const struct delivery *delivery)
{
    const struct exporter *exporter = reader;
    if (setup_has_rival(exporter->dossier, event))
        export_timed(reader, event, delivery);
}

static void export_play(void *reader, const struct event *event, const struct delivery *delivery)
{
    const struct dossier *dossier = ((const struct exporter *)reader)->dossier;
    struct ply ply;
    if (event->kind == KIND_CONCLUSION ||
        (event->kind == KIND_PLY && dossier->seated && !ply_read(&ply, event) &&
         player_index(dossier->session.players, &event->pubkey) >= 0 &&
         player_index(dossier->session.players, &ply.opponent) >= 0))
        export_timed(reader, event, delivery);
}

static void export_attestation(void *reader, const struct event *event,
                               const struct delivery *delivery)
{
    const struct exporter *exporter = reader;
    if (dossier_trusts(exporter->dossier, event))
        exporter->visit(exporter->reader, event, delivery);
}

static bool export_papers(struct exporter *exporter, const struct witness *witness)
{
    const struct dossier *dossier = exporter->dossier;
    const struct archive *archive = dossier->archive;
    for (size_t i = 0; i < PAPER_COUNT; i++) {
        const struct id *id = &dossier->papers[i].id;
        bool wanted = dossier->held[i];
        for (size_t earlier = 0; earlier < i; earlier++)
            wanted &= !id_equal(id, &dossier->papers[earlier].id);
        if (wanted && !(i == PAPER_SESSION
                            ? archive->event(archive->context, id, witness, export_timed, exporter)
                            : archive->event(archive->context, id, witness, exporter->visit,
                                             exporter->reader)))
            return false;
    }
    return true;
}

static bool export_all(struct exporter *exporter)
{
    const struct dossier *dossier = exporter->dossier;
    const struct archive *archive = dossier->archive;
    const struct witness *witness = dossier->witness.relay ? &dossier->witness : NULL;
    if (!export_papers(exporter, witness) ||
        (dossier->seated && !archive->about(archive->context, &dossier->inquiry.founding, witness,
                                            export_rival, exporter)) ||
        !archive->about(archive->context, &dossier->id, witness, export_play, exporter) ||
        exporter->timed.failed)
        return false;
    const struct id *ids = (const struct id *)exporter->timed.bytes;
    for (size_t i = 0; dossier_attested(dossier) && i < exporter->timed.size / sizeof *ids; i++)
        if (!archive->about(archive->context, &ids[i], witness, export_attestation, exporter))
            return false;
    return true;
}

bool judge_evidence(const struct archive *archive, const struct id *session, exhibit_visitor *visit,
                    void *reader)
{
    struct dossier dossier = {.archive = archive, .id = *session};
    struct exporter exporter = {.dossier = &dossier, .visit = visit, .reader = reader};
    bool exported = setup_read(&dossier) &&
                    (!dossier.seated ||
                     archive->witness(archive->context, session, &dossier.session.terms.designation,
                                      INT64_MAX / 2, &dossier.witness)) &&
                    export_all(&exporter);
    buffer_finish(&exporter.timed);
    dossier_finish(&dossier);
    return exported;
}
