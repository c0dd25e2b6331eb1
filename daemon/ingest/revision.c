#include "base/log.h"
#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/closings.h"
#include "storage/games.h"
#include "storage/subjects.h"

enum {
    /* When to look again at a session that could not be judged, should nothing else prompt it. */
    RETRY_MS = 5000,
    MODULE_RETRY_MS = 60000
};

static bool is_final(enum reason reason)
{
    return state_of(reason) == STATE_VALID || state_of(reason) == STATE_INVALID;
}

/* Stores the judgement and revises its notice. Returns its number if the verdict changed, else 0.
 */
static int64_t revise_judgement(struct ingest *ingest, int64_t session,
                                const struct judgement *judgement)
{
    buffer_clear(&ingest->old_json);
    struct judgement_record record =
        store_judgement(ingest->store, &judgement->conclusion, &ingest->old_json);
    if (record.no && is_final(record.reason) && judgement->unanswered)
        return 0;
    buffer_clear(&ingest->json);
    judgement_write(judgement, &ingest->json);
    if (!ingest_had_memory(ingest, !ingest->json.failed) ||
        text_equal(buffer_text(&ingest->json), buffer_text(&ingest->old_json)))
        return 0;

    if (record.no && is_final(record.reason) && record.reason != judgement->reason)
        log_line(LOG_INFO, "Conclusion %s was %s and is now %s",
                 id_hex(&judgement->conclusion).text, reason_name(record.reason),
                 reason_name(judgement->reason));
    record.session = session;
    /* What was published stands through a change of wording. */
    bool same = record.no && is_final(record.reason) &&
                store_same_verdict(ingest->store, record.no, buffer_text(&ingest->json));
    if (!same || record.at_fault != judgement->at_fault)
        revise_notice(ingest, &record, judgement);
    store_save_judgement(ingest->store, &record, judgement, buffer_text(&ingest->json));
    ingest_tell(ingest, &ingest->news.judged, record.no);
    buffer_add(&ingest->news.changed, (struct id[]){judgement->conclusion, judgement->session},
               2 * sizeof(struct id));
    return same ? 0 : record.no;
}

static void revise_judgements(struct ingest *ingest, int64_t session)
{
    struct session_record record = store_session(ingest->store, session);
    const struct judgement *decisive = NULL;
    int64_t decisive_no = 0;
    record.relay = ingest->ruling.relay;
    ingest->notices_left[0] = -1;
    for (size_t i = 0; i < ingest->ruling.count; i++) {
        const struct judgement *judgement = &ingest->ruling.judgements[i];
        int64_t no = revise_judgement(ingest, session, judgement);
        /* A new canonical Conclusion gives the result; else losing the old one voids it. */
        if (no && (judgement->reason == REASON_CANONICAL ||
                   (no == record.result_conclusion && !decisive))) {
            decisive = judgement;
            decisive_no = no;
        }
    }
    if (decisive)
        revise_result(ingest, session, &record, decisive, decisive_no);
    store_save_session(ingest->store, session, &record, &ingest->ruling);
}

static bool note_interests(struct ingest *ingest, int64_t session, const struct buffer *asked)
{
    bool added = false;
    for (size_t at = 0; at < asked->size; at += sizeof(struct id))
        added |= store_add_interest(ingest->store, (const struct id *)(asked->bytes + at), session);
    return added;
}

static void close_record(struct ingest *ingest, int64_t session, int64_t last_event)
{
    const struct ruling *ruling = &ingest->ruling;
    const struct closing *closings = (const struct closing *)ruling->closings.bytes;
    for (size_t i = 0; i < ruling->closings.size / sizeof *closings; i++)
        store_add_closing(ingest->store, session, ruling->relay, ruling->began, last_event,
                          &closings[i]);
    if (ruling->late.from != NEVER)
        note_no_clock(ingest, ruling->relay, ruling->late);
}

static void try_again(struct ingest *ingest, int64_t session, int64_t delay_ms)
{
    store_schedule(ingest->store, session,
                   (struct appointment){ingest->now.monotonic_ms + delay_ms, true});
}

bool store_ruling(struct ingest *ingest, int64_t session, const struct buffer *asked,
                  int64_t last_event)
{
    size_t judged = ingest->news.judged.size;
    bool waits_for_more = note_interests(ingest, session, asked);
    close_record(ingest, session, last_event);
    revise_judgements(ingest, session);
    plan_inquiries(ingest, session);
    if (ingest->ruling.awaits_module)
        try_again(ingest, session, MODULE_RETRY_MS);
    return waits_for_more || ingest->news.judged.size > judged;
}

void revise_session(struct ingest *ingest, int64_t session)
{
    struct id id;
    if (!store_subject_id(ingest->store, session, &id) || store_subject(ingest->store, &id).sealed)
        return;
    if (judge_session(writers_archive(ingest), ingest->library, &id, &ingest->ruling)) {
        store_ruling(ingest, session, &ingest->archive.asked, store_last_event(ingest->store));
        store_note_judged_game(ingest->store, session);
    } else if (ingest->archive.allowance < 0) {
        send_away(ingest, session, &id);
    } else {
        if (!store_failed(ingest->store))
            log_line(LOG_WARNING, "out of memory while judging session %s; will try again",
                     id_hex(&id).text);
        try_again(ingest, session, RETRY_MS);
    }
}
