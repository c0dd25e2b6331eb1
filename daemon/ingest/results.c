/* Revising a session's result. The standings follow at once; the event may have to wait a second.
 */
#include "daemon/ingest/transaction.h"
#include "storage/games.h"
#include "storage/outbox_delivery.h"
#include "storage/publications.h"
#include "validator/publication.h"

enum {
    SIGNED_AT_ONCE = 8
};

/* A relay that got the last revision under a later date would keep it in place of this one. */
static void outdate_reissues(struct ingest *ingest, int64_t no, const struct buffer *reissues)
{
    struct event *event = &ingest->published;
    int64_t published_at = (int64_t)event->created_at;
    const struct reissue_date *dates = (const struct reissue_date *)reissues->bytes;
    for (size_t i = 0; i < reissues->size / sizeof *dates; i++) {
        if (dates[i].created_at < published_at)
            continue;
        event->created_at = (uint64_t)dates[i].created_at + 1;
        if (sign_and_pack(ingest))
            store_add_reissue(ingest->store, dates[i].relay, no, dates[i].created_at + 1,
                              buffer_text(&ingest->packed));
    }
}

void replace_result(struct ingest *ingest, struct session_record *record, int64_t previous_at,
                    struct outbox_entry entry)
{
    struct buffer reissues = {0};
    if (record->result) {
        store_reissue_dates(ingest->store, record->result, &reissues);
        store_remove_event(ingest->store, record->result);
    }
    record->result = publish(ingest, !reissues.failed, previous_at + 1, entry);
    outdate_reissues(ingest, record->result, &reissues);
    buffer_finish(&reissues);
}

static void publish_result(struct ingest *ingest, const struct waiting_result *result,
                           struct session_record *record)
{
    replace_result(ingest, record, result->previous_at,
                   (struct outbox_entry){.session = result->session,
                                         .player = result->signer,
                                         .correction = record->result});
}

static void score(struct ingest *ingest, int64_t session, const struct judgement *canonical)
{
    const struct game_facts *facts = &ingest->ruling.facts;
    struct game_summary game;
    if (!game_summary_read(&game, facts->session, facts->founding))
        return;
    game.started_at = facts->started_at;
    game.plies = facts->plies;
    game.ends_at = canonical->cutoff;
    memcpy(game.status, canonical->expected.status, sizeof game.status);
    store_score_game(ingest->store, session, &game, canonical->expected.first);
}

void revise_result(struct ingest *ingest, int64_t session, struct session_record *record,
                   const struct judgement *judgement, int64_t judgement_no)
{
    struct event *previous = &ingest->event;
    bool revised = record->result && store_load_event(ingest->store, record->result, previous);
    bool stands = judgement->reason == REASON_CANONICAL;
    if (!revised && !stands)
        return;
    struct waiting_result result = {session, revised ? (int64_t)previous->created_at : -1,
                                    judgement->signer};
    if (revised)
        store_take_waiting_result(ingest->store, session, previous);
    if (!ingest_had_memory(ingest,
                           stands ? result_build(&ingest->published, &ingest->ruling, judgement)
                                  : result_void_build(&ingest->published, previous, judgement)))
        return;

    record->result_conclusion = stands ? judgement_no : 0;
    if (stands)
        score(ingest, session, judgement);
    else
        store_withdraw_score(ingest->store, session);
    if (!revision_must_wait(ingest, result.previous_at)) {
        publish_result(ingest, &result, record);
        return;
    }
    buffer_clear(&ingest->packed);
    event_pack(&ingest->published, &ingest->packed);
    if (ingest_had_memory(ingest, !ingest->packed.failed))
        store_put_waiting_result(ingest->store, &result, buffer_text(&ingest->packed));
}

int64_t publish_waiting_results(struct ingest *ingest)
{
    struct waiting_result result;
    int64_t now = ingest_seconds(ingest);
    for (int count = 0;
         store_find_waiting_result(ingest->store, now, now + REVISION_WAIT_MAX, &result); count++) {
        if (count == SIGNED_AT_ONCE)
            return ingest->now.monotonic_ms;
        struct session_record record = store_session(ingest->store, result.session);
        if (store_take_waiting_result(ingest->store, result.session, &ingest->published))
            publish_result(ingest, &result, &record);
        store_set_result(ingest->store, result.session, record.result);
    }
    return store_waiting_results(ingest->store) ? ingest_next_second(ingest) : -1;
}
