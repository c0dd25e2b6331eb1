/* Signs the standing results and notices again, as fast as the outboxes empty. */
#include "daemon/ingest/transaction.h"
#include "storage/publications.h"
#include "storage/republication.h"
#include "storage/subjects.h"
#include "validator/publication.h"

enum {
    SLICE_MS = 10,
    BRISK_SLICE_MS = 1
};

/* Half of each is left to new events, so that none is dropped for our sake. */
static bool outboxes_have_room(struct ingest *ingest)
{
    const struct outlet *outlets;
    for (size_t i = 0, count = ingest_outlets(ingest, &outlets); i < count; i++)
        if ((outlets[i].notices || outlets[i].results) &&
            store_outbox_size(ingest->store, outlets[i].relay) * 2 >= ingest->outbox_size)
            return false;
    return true;
}

/* NULL unless the session can be judged now, and with the outcome that is stored. */
static const struct judgement *judge_again(struct ingest *ingest, const struct id *conclusion,
                                           const struct judgement_record *record)
{
    const struct ruling *ruling = &ingest->ruling;
    struct id session;
    buffer_clear(&ingest->archive.asked);
    ingest->archive.allowance = INT64_MAX;
    if (!store_subject_id(ingest->store, record->session, &session) ||
        store_subject(ingest->store, &session).sealed ||
        !judge_session(&ingest->archive.archive, ingest->library, &session, &ingest->ruling))
        return NULL;
    for (const struct judgement *judgement = ruling->judgements;
         judgement < ruling->judgements + ruling->count; judgement++) {
        if (!id_equal(&judgement->conclusion, conclusion) || judgement->unanswered)
            continue;
        buffer_clear(&ingest->json);
        judgement_write(judgement, &ingest->json);
        return store_same_verdict(ingest->store, record->no, buffer_text(&ingest->json)) ? judgement
                                                                                         : NULL;
    }
    return NULL;
}

/* False when it has to wait for the next second. */
static bool republish_one(struct ingest *ingest, const struct id *conclusion)
{
    struct store *store = ingest->store;
    struct event *event = &ingest->published;
    struct judgement_record record = store_judgement(store, conclusion, NULL);
    struct session_record session = store_session(store, record.session);
    int64_t old = session.result_conclusion == record.no ? session.result : record.notice;
    /* Where it can't be built in the present format, it is signed again as it stands. */
    bool stands = old && store_load_event(store, old, event);
    int64_t previous_at = (int64_t)event->created_at;
    if (stands && revision_must_wait(ingest, previous_at))
        return false;
    store_pass_republished(store, record.no);
    if (!stands)
        return true;

    const struct judgement *judgement = judge_again(ingest, conclusion, &record);
    /* All under one player, so that they queue behind everyone else's. */
    struct outbox_entry entry = {.session = record.session,
                                 .correction = store_is_correcting(store, old)};
    if (old == record.notice) {
        int64_t notice = publish(
            ingest, !judgement || notice_build(event, &ingest->ruling, judgement, record.notices),
            previous_at + 1, entry);
        store_inherit_ids(store, notice, old);
        store_remove_event(store, old);
        store_set_notice(store, record.no, notice);
    } else if (ingest_had_memory(ingest,
                                 !judgement || result_build(event, &ingest->ruling, judgement))) {
        replace_result(ingest, &session, previous_at, entry);
        store_set_result(store, record.session, session.result);
    }
    return true;
}

int64_t republish(struct ingest *ingest, struct moment (*clock)(void))
{
    if (!store_republication_left(ingest->store))
        return -1;
    int64_t end = clock().monotonic_ms + (ingest_is_brisk(ingest) ? BRISK_SLICE_MS : SLICE_MS);
    struct id conclusion;
    while (outboxes_have_room(ingest) && store_next_to_republish(ingest->store, &conclusion)) {
        /* A revision that waits is about to replace its session's result. */
        if (store_waiting_results(ingest->store) || !republish_one(ingest, &conclusion))
            return ingest_next_second(ingest);
        if (clock().monotonic_ms > end)
            return end;
    }
    return -1;
}
