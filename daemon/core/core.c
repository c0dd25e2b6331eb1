#include "daemon/core/steps.h"
#include "storage/agenda.h"
#include "validator/library.h"

#include <sys/random.h>

enum {
    /* How long one transaction goes on taking sessions from the agenda. */
    JUDGING_SLICE_MS = 10,
    /* A session that took longer then rests, so that a flood gets a tenth of the writer at most. */
    SLOW_SESSION_MS = 5,
    REST_FACTOR = 10
};

void news_finish(struct news *news)
{
    buffer_finish(&news->served);
    buffer_finish(&news->judged);
    news->work = false;
}

bool core_init(struct core *core, struct store *store, const struct signer *signer)
{
    *core = (struct core){.store = store, .signer = signer, .verifier = verifier_create()};
    store_archive_init(&core->archive, store);
    return core->verifier && getrandom(&core->in_flight.seed, sizeof(uint64_t), 0) > 0;
}

void core_finish(struct core *core)
{
    news_finish(&core->news);
    library_release(core->library);
    verifier_destroy(core->verifier);
    id_map_finish(&core->in_flight);
    id_map_finish(&core->advised);
    store_archive_finish(&core->archive);
    ruling_finish(&core->ruling);
    event_finish(&core->event);
    event_finish(&core->published);
    buffer_finish(&core->outlets);
    buffer_finish(&core->packed);
    buffer_finish(&core->json);
    buffer_finish(&core->old_json);
    *core = (struct core){0};
}

static void judge_or_put_off(struct core *core, int64_t session, struct moment (*clock)(void))
{
    struct rest *oldest = core->resting;
    int64_t began = core->now.monotonic_ms;
    for (struct rest *rest = core->resting; rest < core->resting + RESTING_MAX; rest++) {
        if (rest->session == session && rest->until > began) {
            store_schedule(core->store, session, (struct appointment){rest->until, true});
            return;
        }
        if (rest->until < oldest->until)
            oldest = rest;
    }
    revise_session(core, session);
    core->now = clock();
    int64_t took = core->now.monotonic_ms - began;
    if (took > SLOW_SESSION_MS)
        *oldest = (struct rest){session, core->now.monotonic_ms + REST_FACTOR * took};
}

static void judge_agenda(struct core *core, struct moment (*clock)(void))
{
    core->now = clock();
    int64_t end = core->now.monotonic_ms + JUDGING_SLICE_MS;
    int64_t session;
    while (core->now.monotonic_ms < end &&
           (session = store_take_session(core->store, core->now.monotonic_ms)))
        judge_or_put_off(core, session, clock);
}

bool core_apply(struct core *core, struct item *items, struct moment (*clock)(void),
                int64_t *next_ms)
{
    core->now = clock();
    store_begin(core->store);
    /* A transaction that writes nothing succeeds on a full disk too, and would pass for recovery.
     */
    store_add_to_counter(core->store, "recoveries", core->failing);
    for (struct item *item = items; item; item = item->next) {
        if (item->task) {
            item->task(core, item);
            item->outcome = OUTCOME_STORED;
        } else if (item->trust != TRUST_REFUSED) {
            item->outcome = intake_event(core, item);
        }
    }
    judge_agenda(core, clock);
    *next_ms = store_next_appointment(core->store);
    core->failing = !store_commit(core->store);
    if (core->failing)
        news_finish(&core->news);
    return !core->failing;
}
