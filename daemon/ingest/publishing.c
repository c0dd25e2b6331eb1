#include "daemon/ingest/transaction.h"
#include "storage/publications.h"
#include "validator/publication.h"

enum {
    /* For one player in one session. Keys and sessions are free; see storage/outbox.h. */
    NOTICES_MAX = 10,
    CLOCK_BACK_MAX = 86400
};

/*
 * Clients resume with `since`, so dates never go back: when the clock does, they stand still.
 * But a date that is far ahead was the mistake, and would spoil every later one.
 */
static int64_t date_now(struct ingest *ingest)
{
    int64_t now = ingest_seconds(ingest);
    int64_t last = store_last_published_at(ingest->store);
    return last > now + CLOCK_BACK_MAX ? now : later(now, last);
}

bool sign_and_pack(struct ingest *ingest)
{
    buffer_clear(&ingest->packed);
    if (!ingest_had_memory(ingest, signer_sign(ingest->signer, &ingest->published)))
        return false;
    event_pack(&ingest->published, &ingest->packed);
    return ingest_had_memory(ingest, !ingest->packed.failed);
}

int64_t sign_and_serve(struct ingest *ingest, int64_t earliest)
{
    struct event *event = &ingest->published;
    event->created_at = (uint64_t)later(date_now(ingest), earliest);
    if (!sign_and_pack(ingest))
        return 0;
    struct event_row row = {buffer_text(&ingest->packed),
                            event->id,
                            event->kind,
                            {.relay = RELAY_OURSELVES, .received_at = ingest_seconds(ingest)},
                            true};
    /* An import may have brought back one of our own earlier events. */
    if (event_address(event, &row.subject))
        store_remove_event(ingest->store, store_event_at(ingest->store, &row.subject, row.kind));
    id_map_remove(&ingest->in_flight, &event->id);
    int64_t no = store_add_event(ingest->store, &row);
    ingest_tell(ingest, &ingest->news.served, no);
    return no;
}

int64_t publish(struct ingest *ingest, bool built, int64_t earliest, struct outbox_entry entry)
{
    const struct event *event = &ingest->published;
    if (!ingest_had_memory(ingest, built) || !(entry.event = sign_and_serve(ingest, earliest)))
        return 0;
    entry.queued_at = ingest_seconds(ingest);
    store_log_publication(ingest->store, event, entry.queued_at);

    const struct outlet *outlets;
    for (size_t i = 0, count = ingest_outlets(ingest, &outlets); i < count; i++) {
        if (event->kind == KIND_RESULT ? outlets[i].results : outlets[i].notices) {
            store_enqueue(ingest->store, outlets[i].relay, &entry, ingest->outbox_size);
            ingest->news.work = true;
        }
    }
    return entry.event;
}

/* Both events name the notice by its id, so they need no later date and never wait. */
static void retract_notice(struct ingest *ingest, struct judgement_record *record,
                           const struct judgement *judgement)
{
    struct event *notice = &ingest->event;
    struct outbox_entry entry = {.session = record->session, .correction = true};
    if (!store_load_event(ingest->store, record->notice, notice))
        return;
    struct buffer ids = {0};
    buffer_add(&ids, &notice->id, sizeof notice->id);
    store_reissues(ingest->store, record->notice, &ids);
    publish(ingest,
            !ids.failed && notice_deletion_build(&ingest->published, (const struct id *)ids.bytes,
                                                 ids.size / sizeof(struct id)),
            0, entry);
    buffer_finish(&ids);
    publish(ingest, notice_retraction_build(&ingest->published, notice, judgement), 0, entry);
    store_remove_event(ingest->store, record->notice);
    record->notice = 0;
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
    record->notices++;
    record->notice = publish(
        ingest, notice_build(&ingest->published, &ingest->ruling, judgement, record->notices), 0,
        (struct outbox_entry){.session = record->session, .player = judgement->signer});
}
