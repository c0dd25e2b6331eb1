#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/postings.h"
#include "validator/library.h"

#include <stdlib.h>
#include <sys/random.h>

enum {
    /* How long one transaction goes on taking sessions from the agenda. */
    JUDGING_SLICE_MS = 50,
    BRISK_JUDGING_SLICE_MS = 2,
    BRISK_VERDICTS_SLICE_MS = 15,
    BRISK_FOR_MS = 60000,
    POSTINGS_REST_MS = 2,
    /* Events, which take about 3 µs each. A game of the greatest length has 600 Plies. */
    WRITERS_ALLOWANCE = 1000,
    /* A session that took longer then rests, so that a flood gets a tenth of the writer at most. */
    SLOW_SESSION_MS = 5,
    REST_FACTOR = 10
};

void news_finish(struct news *news)
{
    buffer_finish(&news->served);
    buffer_finish(&news->judged);
    buffer_finish(&news->changed);
    free(news->large_ruling);
    *news = (struct news){0};
}

bool ingest_init(struct ingest *ingest, struct store *store, const struct signer *signer)
{
    *ingest = (struct ingest){.store = store,
                              .alive_file = -1,
                              .receipt_file = -1,
                              .signer = signer,
                              .allowance = WRITERS_ALLOWANCE,
                              .verifier = verifier_create()};
    store_archive_init(&ingest->archive, store);
    return ingest->verifier && getrandom(&ingest->in_flight.seed, sizeof(uint64_t), 0) > 0;
}

void ingest_finish(struct ingest *ingest)
{
    news_finish(&ingest->news);
    large_session_finish(&ingest->large);
    library_release(ingest->library);
    verifier_destroy(ingest->verifier);
    id_map_finish(&ingest->in_flight);
    id_map_finish(&ingest->advised);
    store_archive_finish(&ingest->archive);
    ruling_finish(&ingest->ruling);
    event_finish(&ingest->event);
    event_finish(&ingest->published);
    for (size_t i = 0; i < ANNOUNCEMENT_COUNT; i++)
        buffer_finish(&ingest->announcements[i]);
    buffer_finish(&ingest->outlets);
    buffer_finish(&ingest->packed);
    buffer_finish(&ingest->json);
    buffer_finish(&ingest->old_json);
    *ingest = (struct ingest){0};
}

static void judge_or_put_off(struct ingest *ingest, int64_t session, struct moment (*clock)(void))
{
    struct rest *rest = &ingest->resting[session % RESTING_MAX];
    int64_t began = ingest->now.monotonic_ms;
    if (wait_if_away(ingest, session))
        return;
    if (rest->session == session && rest->until > began) {
        store_schedule(ingest->store, session, (struct appointment){rest->until, true});
        return;
    }
    revise_session(ingest, session);
    ingest->now = clock();
    int64_t took = ingest->now.monotonic_ms - began;
    if (took > SLOW_SESSION_MS)
        *rest = (struct rest){session, ingest->now.monotonic_ms + REST_FACTOR * took};
}

static void judge_agenda(struct ingest *ingest, struct moment (*clock)(void))
{
    ingest->now = clock();
    /* A second's verdicts commit together, since each commit costs a write to every subscriber. */
    int64_t brisk = ingest->verdicts_due ? BRISK_VERDICTS_SLICE_MS : BRISK_JUDGING_SLICE_MS;
    int64_t slice = ingest_is_brisk(ingest) ? brisk : JUDGING_SLICE_MS;
    int64_t began = ingest->now.monotonic_ms;
    ingest->verdicts_due = false;
    int64_t session;
    while (ingest->now.monotonic_ms - began <
               (ingest->move_waits ? BRISK_JUDGING_SLICE_MS : slice) &&
           (session = store_take_session(ingest->store, ingest->now.monotonic_ms)))
        judge_or_put_off(ingest, session, clock);
}

/* In bulk all is done at once, since a query must read each event that is partly posted. */
static int64_t settle_postings(struct ingest *ingest)
{
    while (store_settle_postings(ingest->store))
        if (ingest_is_brisk(ingest))
            return ingest->now.monotonic_ms + POSTINGS_REST_MS;
    return -1;
}

/* -1 is never. */
static int64_t sooner(int64_t a, int64_t b)
{
    return a < 0 || (b >= 0 && b < a) ? b : a;
}

static int64_t do_own_work(struct ingest *ingest, struct moment (*clock)(void))
{
    judge_agenda(ingest, clock);
    int64_t next_ms =
        sooner(store_next_appointment(ingest->store), publish_waiting_results(ingest));
    next_ms = sooner(next_ms, announce(ingest));
    next_ms = sooner(next_ms, republish(ingest, clock));
    next_ms = sooner(next_ms, replay_stale_games(ingest, clock));
    return sooner(next_ms, settle_postings(ingest));
}

bool ingest_apply(struct ingest *ingest, struct item *items, struct moment (*clock)(void),
                  int64_t *next_ms)
{
    struct alive before = ingest->alive;
    ingest->now = clock();
    store_begin(ingest->store);
    /* A transaction that writes nothing succeeds on a full disk too, and would pass for recovery.
     */
    store_add_to_counter(ingest->store, "recoveries", ingest->failing);
    read_receipts(ingest, items);
    for (struct item *item = items; item; item = item->next) {
        if (item_is_offered(item))
            ingest->brisk_until_ms = item->in_bulk ? 0 : ingest->now.monotonic_ms + BRISK_FOR_MS;
        if (item->request) {
            ingest_request(ingest, item);
            item->outcome = OUTCOME_STORED;
        } else if (item->signature != SIGNATURE_REFUSED) {
            item->outcome = ingest_event(ingest, item);
        }
    }
    if (next_ms)
        *next_ms = do_own_work(ingest, clock);
    ingest->alive.last_event = store_last_event(ingest->store);
    ingest->failing = !store_commit(ingest->store);
    if (ingest->failing) {
        if (ingest->news.large_ruling)
            large_session_finish(&ingest->large);
        news_finish(&ingest->news);
        ingest->alive = before;
    } else if (ingest->alive_file >= 0 && memcmp(&before, &ingest->alive, sizeof before) != 0) {
        alive_write(ingest->alive_file, ingest->alive);
    }
    return !ingest->failing;
}
