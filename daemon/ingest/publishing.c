#include "daemon/ingest/steps.h"
#include "storage/outbox.h"
#include "validator/publication.h"

enum {
    /* For one player in one session. Keys and sessions are free; see storage/outbox.h. */
    NOTICES_MAX = 10
};

/* Signs ingest->published, if it was `built`, then serves and queues it. Returns its number. */
static int64_t publish(struct ingest *ingest, bool built, struct outbox_entry entry)
{
    struct event *event = &ingest->published;
    if (!ingest_had_memory(ingest, built && signer_sign(ingest->signer, event)))
        return 0;
    buffer_clear(&ingest->packed);
    event_pack(event, &ingest->packed);
    if (!ingest_had_memory(ingest, !ingest->packed.failed))
        return 0;
    struct event_row row = {buffer_text(&ingest->packed),
                            event->id,
                            event->kind,
                            {.relay = RELAY_OURSELVES, .received_at = ingest_seconds(ingest)},
                            true};
    /* An import may have brought back one of our own earlier events. */
    if (event_address(event, &row.subject))
        store_remove_event(ingest->store, store_event_at(ingest->store, &row.subject, row.kind));
    entry.event = store_add_event(ingest->store, &row);
    entry.queued_at = ingest_seconds(ingest);
    ingest_tell(ingest, &ingest->news.served, entry.event);

    const struct outlet *outlets;
    for (size_t i = 0, count = ingest_outlets(ingest, &outlets); i < count; i++) {
        if (event->kind == KIND_RESULT ? outlets[i].results : outlets[i].notices) {
            store_enqueue(ingest->store, outlets[i].relay, &entry, ingest->outbox_size);
            ingest->news.work = true;
        }
    }
    return entry.event;
}

static void retract_notice(struct ingest *ingest, struct judgement_record *record,
                           const struct judgement *judgement)
{
    struct event *notice = &ingest->event;
    struct outbox_entry entry = {.session = record->session, .correction = true};
    if (!store_load_event(ingest->store, record->notice, notice))
        return;
    struct buffer ids = {0};
    buffer_add(&ids, &notice->id, sizeof notice->id);
    int64_t reissued_at = store_reissues(ingest->store, record->notice, &ids);
    int64_t at = later(ingest_seconds(ingest), later(record->noticed_at, reissued_at) + 1);
    publish(ingest,
            !ids.failed && notice_deletion_build(&ingest->published, (const struct id *)ids.bytes,
                                                 ids.size / sizeof(struct id), at),
            entry);
    buffer_finish(&ids);
    publish(ingest, notice_retraction_build(&ingest->published, notice, judgement, at), entry);
    store_remove_event(ingest->store, record->notice);
    record->notice = 0;
    record->noticed_at = at;
}

void revise_notice(struct ingest *ingest, struct judgement_record *record,
                   const struct judgement *judgement)
{
    if (record->notice)
        retract_notice(ingest, record, judgement);
    if (!judgement->at_fault)
        return;
    if (ingest->notices_left[0] < 0)
        for (size_t seat = 0; seat < 2; seat++)
            ingest->notices_left[seat] =
                later(0, NOTICES_MAX - store_notices_issued(ingest->store, record->session,
                                                            &ingest->ruling.lineup.players[seat]));
    int64_t *left =
        &ingest->notices_left[id_equal(&judgement->signer, &ingest->ruling.lineup.players[1])];
    if (*left == 0)
        return;
    --*left;
    /* Later than any retraction, so that it has a new id and clients take it as the last word. */
    record->noticed_at = later(ingest_seconds(ingest), record->noticed_at + 1);
    record->notices++;
    record->notice = publish(
        ingest, notice_build(&ingest->published, &ingest->ruling, judgement, record->noticed_at),
        (struct outbox_entry){.session = record->session, .player = judgement->signer});
}

void revise_result(struct ingest *ingest, int64_t session, struct session_record *record,
                   const struct judgement *judgement, int64_t judgement_no)
{
    struct event *previous = &ingest->event;
    bool revised = record->result && store_load_event(ingest->store, record->result, previous);
    bool stands = judgement->reason == REASON_CANONICAL;
    int64_t at = ingest_seconds(ingest);
    if (revised) {
        int64_t reissued_at = store_reissues(ingest->store, record->result, NULL);
        at = later(at, later((int64_t)previous->created_at, reissued_at) + 1);
        store_remove_event(ingest->store, record->result);
    } else if (!stands) {
        return;
    }
    record->result =
        publish(ingest,
                stands ? result_build(&ingest->published, &ingest->ruling, judgement, at)
                       : result_void_build(&ingest->published, previous, judgement, at),
                (struct outbox_entry){
                    .session = session, .player = judgement->signer, .correction = revised});
    record->result_conclusion = stands ? judgement_no : 0;
}
