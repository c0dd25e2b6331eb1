#include "daemon/retention_timer.h"

#include "base/log.h"
#include "daemon/admin/admin.h"
#include "daemon/daemon.h"
#include "daemon/follow/followers.h"

enum {
    INTERVAL_MS = 2000,
    /* While events flow, retention rests for much longer than a slice takes. */
    REST_MS = 4,
    BUSY_REST_MS = 200,
    BUSY_ITEMS = 256
};

static void submit_slice(lws_sorted_usec_list_t *timer);

static void rest(struct retention_timer *retention, int64_t ms)
{
    if (!retention->stopped)
        lws_sul_schedule(retention->daemon->lws, 0, &retention->timer, submit_slice,
                         ms * LWS_US_PER_MS);
}

static void slice_done(struct item *item)
{
    struct retention_timer *retention = item->owner;
    const struct retention_slice *slice = &retention->slice;
    bool was_short = retention->state.short_of_space;
    if (item->outcome == OUTCOME_STORED)
        retention->state = slice->after;
    retention->state.short_of_space = slice->after.short_of_space;
    retention->state.free_bytes = slice->after.free_bytes;
    if (retention->state.short_of_space && !was_short)
        log_line(LOG_WARNING, "%lld MiB are free, under min_free: new sessions are refused",
                 (long long)(retention->state.free_bytes >> 20));
    else if (was_short && !retention->state.short_of_space)
        log_line(LOG_INFO, "there is free space again: new sessions are accepted");

    retention->running = false;
    if (retention->stopped)
        return;
    bool busy = pipeline_status(retention->daemon->pipeline).in_flight > BUSY_ITEMS;
    retention->state.flooded = busy && slice->removed_strays;
    bool soon = retention->hastened || (slice->unfinished && item->outcome == OUTCOME_STORED);
    retention->hastened = false;
    rest(retention, !soon                               ? INTERVAL_MS
                    : busy && !retention->state.flooded ? BUSY_REST_MS
                                                        : REST_MS);
}

/* False when we can't tell which relays are behind. */
static bool spare_relays_behind(struct daemon *daemon, struct stray_policy *policy)
{
    int64_t spared[SPARED_RELAYS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < daemon->config->relay_count; i++) {
        if (daemon->config->relays[i].publish_only ||
            followers_status(daemon->followers, i).state == FOLLOWER_LIVE)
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

static void submit_slice(lws_sorted_usec_list_t *timer)
{
    struct retention_timer *retention = (struct retention_timer *)timer;
    struct daemon *daemon = retention->daemon;
    const struct config *config = daemon->config;
    struct retention_progress *state = &retention->state;
    state->strays.age = config->stray_age;
    state->strays.bytes = config->stray_bytes;
    bool may_remove =
        !admin_is_transferring(daemon->admin) && spare_relays_behind(daemon, &state->strays);
    retention->slice = (struct retention_slice){.before = *state,
                                                .after = *state,
                                                .database = daemon->database,
                                                .evidence_age = config->evidence_age,
                                                .outbox_age = config->outbox_age,
                                                .min_free_bytes = config->min_free_bytes,
                                                .may_remove = may_remove};
    struct item *item =
        item_of_request(&(struct request){REQUEST_RETENTION, .retention = &retention->slice});
    if (!item) {
        rest(retention, INTERVAL_MS);
        return;
    }
    item->owner = retention;
    item->done = slice_done;
    item->impatient = true;
    retention->running = true;
    pipeline_submit(daemon->pipeline, item);
    pipeline_flush(daemon->pipeline);
}

void retention_start(struct retention_timer *retention, struct daemon *daemon)
{
    *retention = (struct retention_timer){.daemon = daemon};
    submit_slice(&retention->timer);
}

void retention_hasten(struct retention_timer *retention)
{
    retention->hastened = retention->running;
    if (retention->running || retention->stopped)
        return;
    lws_sul_cancel(&retention->timer);
    submit_slice(&retention->timer);
}

void retention_stop(struct retention_timer *retention)
{
    retention->stopped = true;
    lws_sul_cancel(&retention->timer);
}
