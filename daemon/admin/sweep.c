#include "daemon/admin/sweep.h"

#include "daemon/admin/status.h"
#include "daemon/log.h"
#include "storage/inquiries.h"
#include "storage/listings.h"
#include "storage/outbox.h"

#include <sys/statvfs.h>

enum {
    SWEEP_INTERVAL_MS = 2000,
    /* A task takes the writer for about a slice, and while events flow rests for much longer. */
    SLICE_MS = 4,
    REST_MS = 4,
    BUSY_REST_MS = 200,
    BUSY_ITEMS = 256,
    /* But a flood of strays must not outrun their removal. */
    FLOOD_SLICE_MS = 25,
    /* In seconds. A shorter age in the configuration shortens each. */
    STRAY_WAIT = 600,
    STRAY_WAIT_WHEN_SHORT = 60,
    PRUNE_INTERVAL = 3600,
    EXPIRY_INTERVAL = 60
};

struct chore {
    struct sweep_state before, after; /* a task that is run again starts from `before` */
    const char *database;
    int64_t evidence_age, outbox_age, min_free_bytes;
    bool may_remove, unfinished, removed_strays;
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static bool is_time(const struct core *core, int64_t last_ms, int64_t interval)
{
    return last_ms == 0 || core->now.monotonic_ms - last_ms >= interval * 1000;
}

static void check_space(struct core *core, struct chore *chore)
{
    struct statvfs disk;
    if (statvfs(chore->database, &disk) == 0)
        chore->after.free_bytes =
            (int64_t)(disk.f_bavail * disk.f_frsize) + store_reusable_bytes(core->store);
    core->short_of_space = chore->after.short_of_space =
        chore->after.free_bytes < chore->min_free_bytes;
}

/* What we refused for want of space may be what pending Conclusions have given up asking for. */
static void fetch_refused(struct core *core)
{
    int64_t refused = store_counter(core->store, "refused_for_space") -
                      store_counter(core->store, "refusals_made_good");
    if (refused == 0)
        return;
    store_add_to_counter(core->store, "refusals_made_good", refused);
    store_renew_inquiries(core->store);
    core->news.work = true;
}

static bool prune(struct core *core, struct chore *chore)
{
    struct sweep_state *state = &chore->after;
    if (!chore->evidence_age ||
        !is_time(core, state->pruned_ms, least(chore->evidence_age, PRUNE_INTERVAL)))
        return false;
    if (store_prune_session(core->store, &state->pruned_to, &state->strays, chore->evidence_age))
        return true;
    state->pruned_to = 0;
    state->pruned_ms = core->now.monotonic_ms;
    return false;
}

static void run_chore(struct core *core, struct item *item)
{
    struct chore *chore = (struct chore *)item->data;
    struct sweep_state *state = &chore->after;
    struct store *store = core->store;
    int64_t deadline =
        clock_now().monotonic_ms + (chore->before.flooded ? FLOOD_SLICE_MS : SLICE_MS);
    int64_t removed = store_counter(store, "strays_removed");
    *state = chore->before;
    int64_t now = state->strays.now = core->now.wall_ms / 1000;

    check_space(core, chore);
    if (!core->short_of_space)
        fetch_refused(core);
    if (is_time(core, state->expired_ms, least(chore->outbox_age, EXPIRY_INTERVAL))) {
        store_expire_outbox(store, now - chore->outbox_age);
        state->expired_ms = core->now.monotonic_ms;
    }
    int64_t wait =
        least(state->strays.age, state->short_of_space ? STRAY_WAIT_WHEN_SHORT : STRAY_WAIT);
    chore->unfinished = false;
    while (chore->may_remove && !chore->unfinished &&
           (store_remove_stray(store, &state->strays) || store_list_strays(store, now, wait) ||
            prune(core, chore)))
        chore->unfinished = clock_now().monotonic_ms > deadline;
    chore->removed_strays = store_counter(store, "strays_removed") > removed;
}

static void submit_chore(lws_sorted_usec_list_t *timer);

static void rest(struct sweep *sweep, int64_t ms)
{
    if (!sweep->stopped)
        lws_sul_schedule(sweep->daemon->lws, 0, &sweep->timer, submit_chore, ms * LWS_US_PER_MS);
}

static void chore_done(struct item *item)
{
    struct sweep *sweep = item->owner;
    const struct chore *chore = (const struct chore *)item->data;
    bool was_short = sweep->state.short_of_space;
    if (item->outcome == OUTCOME_STORED)
        sweep->state = chore->after;
    sweep->state.short_of_space = chore->after.short_of_space;
    sweep->state.free_bytes = chore->after.free_bytes;
    if (sweep->state.short_of_space && !was_short)
        log_line(LOG_WARNING, "%lld MiB are free, under min_free: new sessions are refused",
                 (long long)(sweep->state.free_bytes >> 20));
    else if (was_short && !sweep->state.short_of_space)
        log_line(LOG_INFO, "there is free space again: new sessions are accepted");

    sweep->running = false;
    if (sweep->stopped)
        return;
    bool busy = pipeline_status(sweep->daemon->pipeline).in_flight > BUSY_ITEMS;
    sweep->state.flooded = busy && chore->removed_strays;
    bool soon = sweep->hastened || (chore->unfinished && item->outcome == OUTCOME_STORED);
    sweep->hastened = false;
    rest(sweep, !soon ? SWEEP_INTERVAL_MS : busy && !sweep->state.flooded ? BUSY_REST_MS : REST_MS);
}

/* False when we can't tell which relays are behind. */
static bool spare_relays_behind(struct daemon *daemon, struct stray_policy *policy)
{
    int64_t spared[SPARED_RELAYS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < daemon->config->relay_count; i++) {
        if (relay_is_live(daemon, i))
            continue;
        struct relay_record relay;
        store_begin_reading(daemon->store);
        bool known =
            store_relay_named(daemon->store, daemon->config->relays[i].public_url.name, &relay);
        if (!store_commit(daemon->store) || !known || count == COUNT_OF(spared))
            return false;
        spared[count++] = relay.no;
    }
    if (count != policy->spared_count ||
        memcmp(spared, policy->spared, count * sizeof *spared) != 0)
        policy->after = 0;
    memcpy(policy->spared, spared, count * sizeof *spared);
    policy->spared_count = count;
    return true;
}

static bool is_transferring(const struct connections *connections)
{
    const struct client *client = connections_clients(connections);
    while (client && !client->transferring)
        client = client->next;
    return client;
}

static void submit_chore(lws_sorted_usec_list_t *timer)
{
    struct sweep *sweep = (struct sweep *)timer;
    struct daemon *daemon = sweep->daemon;
    const struct config *config = daemon->config;
    struct sweep_state *state = &sweep->state;
    state->strays.age = config->stray_age;
    state->strays.bytes = config->stray_bytes;
    bool may_remove =
        !is_transferring(sweep->connections) && spare_relays_behind(daemon, &state->strays);
    struct chore chore = {.before = *state,
                          .after = *state,
                          .database = daemon->database,
                          .evidence_age = config->evidence_age,
                          .outbox_age = config->outbox_age,
                          .min_free_bytes = config->min_free_bytes,
                          .may_remove = may_remove};
    struct item *item = item_of_task(run_chore, &chore, sizeof chore);
    if (!item) {
        rest(sweep, SWEEP_INTERVAL_MS);
        return;
    }
    item->owner = sweep;
    item->done = chore_done;
    item->impatient = true;
    sweep->running = true;
    pipeline_submit(daemon->pipeline, item);
    pipeline_flush(daemon->pipeline);
}

void sweep_start(struct sweep *sweep, struct daemon *daemon, struct connections *connections)
{
    *sweep = (struct sweep){.daemon = daemon, .connections = connections};
    submit_chore(&sweep->timer);
}

void sweep_hasten(struct sweep *sweep)
{
    sweep->hastened = sweep->running;
    if (sweep->running || sweep->stopped)
        return;
    lws_sul_cancel(&sweep->timer);
    submit_chore(&sweep->timer);
}

void sweep_stop(struct sweep *sweep)
{
    sweep->stopped = true;
    lws_sul_cancel(&sweep->timer);
}
