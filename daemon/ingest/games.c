/* Keeps the list of games. See storage/games.h. */
#include "storage/games.h"
#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/subjects.h"

enum {
    /* Replaying takes about a twentieth of the writer at most, and its commits are few. */
    REPLAY_SLICE_MS = 1,
    REPLAY_REST_FACTOR = 20,
    REPLAY_DELAY_MS = 500
};

static void replay(struct ingest *ingest, int64_t session)
{
    struct id id;
    struct game_summary game;
    bool playable;
    if (store_is_concluded(ingest->store, session) ||
        !store_subject_id(ingest->store, session, &id) || store_subject(ingest->store, &id).sealed)
        return;
    if (game_summary_replay(&game, &playable, writers_archive(ingest), ingest->library, &id,
                            &ingest->ruling.displacers))
        store_list_game(ingest->store, session, playable ? &game : NULL);
    else if (ingest->archive.allowance < 0)
        store_schedule(ingest->store, session,
                       (struct appointment){ingest->now.monotonic_ms, true});
}

int64_t replay_stale_games(struct ingest *ingest, struct moment (*clock)(void))
{
    int64_t began = ingest->now.monotonic_ms;
    int64_t rest = REPLAY_DELAY_MS;
    if (ingest->replay_at_ms && ingest->replay_at_ms <= began) {
        for (int64_t session; ingest->now.monotonic_ms < began + REPLAY_SLICE_MS &&
                              (session = store_take_stale_game(ingest->store));
             ingest->now = clock())
            replay(ingest, session);
        /* While history streams in, most games would be stale again at once. */
        if (began - ingest->bulk_at_ms > REPLAY_DELAY_MS)
            rest = REPLAY_REST_FACTOR * (ingest->now.monotonic_ms - began);
        ingest->replay_at_ms = 0;
    }
    if (!ingest->replay_at_ms && store_has_stale_games(ingest->store))
        ingest->replay_at_ms = ingest->now.monotonic_ms + rest;
    return ingest->replay_at_ms ? ingest->replay_at_ms : -1;
}
