#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/events.h"
#include "storage/games.h"
#include "storage/subjects.h"
#include "validator/library.h"

enum {
    PLACEHOLDER_MS = 60000,
    /* For a large session that finds another one away. */
    TURN_WAIT_MS = 250
};

const struct archive *writers_archive(struct ingest *ingest)
{
    buffer_clear(&ingest->archive.asked);
    ingest->archive.allowance = ingest->allowance;
    return &ingest->archive.archive;
}

void large_session_finish(struct large_session *large)
{
    library_release(large->library);
    ruling_finish(&large->ruling);
    store_archive_finish(&large->archive);
    *large = (struct large_session){.ticket = large->ticket};
}

void large_session_judge(struct large_session *large, struct store *store)
{
    const struct archive *archive = &large->archive.archive;
    store_archive_init(&large->archive, store);
    store_begin_reading(store);
    large->last_event = store_last_event(store);
    large->judged = judge_session(archive, large->library, &large->id, &large->ruling);
    bool open = large->judged;
    for (size_t i = 0; i < large->ruling.count; i++)
        open &= state_of(large->ruling.judgements[i].reason) == STATE_INVALID;
    if (open)
        large->judged = game_summary_replay(&large->game, &large->playable, archive, large->library,
                                            &large->id, &large->ruling.displacers);
    large->judged &= store_commit(store);
}

static void hold_place(struct ingest *ingest)
{
    struct large_session *large = &ingest->large;
    large->placeholder_ms = ingest->now.monotonic_ms + PLACEHOLDER_MS;
    store_schedule(ingest->store, large->no, (struct appointment){large->placeholder_ms, true});
}

bool wait_if_away(struct ingest *ingest, int64_t session)
{
    if (ingest->large.no != session)
        return false;
    ingest->large.touched = true;
    hold_place(ingest);
    return true;
}

void send_away(struct ingest *ingest, int64_t session, const struct id *id)
{
    struct large_session *large = &ingest->large;
    struct request request = {REQUEST_LARGE_RULING, .ticket = large->ticket + 1};
    if (large->no || !(ingest->news.large_ruling = item_of_request(&request))) {
        store_schedule(ingest->store, session,
                       (struct appointment){ingest->now.monotonic_ms + TURN_WAIT_MS, true});
        return;
    }
    ingest->news.large_ruling->urgent = true;
    *large = (struct large_session){session, request.ticket, .id = *id,
                                    .library = library_retain(ingest->library)};
    hold_place(ingest);
}

/*
 * Whatever puts a session on the agenda goes by what is stored of it. So a ruling that changed that
 * may have missed a summons since its snapshot, and only one that changed nothing is the last.
 */
static bool store_large_ruling(struct ingest *ingest, struct large_session *large)
{
    ruling_move(&ingest->ruling, &large->ruling);
    bool changed = store_ruling(ingest, large->no, &large->archive.asked, large->last_event);
    if (store_is_concluded(ingest->store, large->no))
        store_note_judged_game(ingest->store, large->no);
    else
        store_list_game(ingest->store, large->no, large->playable ? &large->game : NULL);
    return changed;
}

void take_large_ruling(struct ingest *ingest, const struct request *request)
{
    struct large_session *large = &ingest->large;
    struct store *store = ingest->store;
    /* Its first transaction failed, and so the placeholder is still there. */
    if (!large->no || large->ticket != request->ticket)
        return;
    struct subject subject = store_subject(store, &large->id);
    store_cancel_appointment(store, large->no, large->placeholder_ms);
    if (subject.no == large->no && !subject.sealed &&
        (!large->judged || large->library != ingest->library || store_large_ruling(ingest, large) ||
         large->touched))
        store_schedule(store, large->no,
                       (struct appointment){ingest->now.monotonic_ms + TURN_WAIT_MS, true});
    large_session_finish(large);
}
