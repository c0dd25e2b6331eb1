/* Makes a follower of its parts, and gives each its turn. */
#include "daemon/follow/state.h"
#include "storage/ledger.h"
#include "storage/relays.h"

#include <stdlib.h>

struct query *follower_query(struct follower *follower, size_t index)
{
    struct query *const others[] = {&follower->sweeps.deep.query, &follower->sweeps.recent.query,
                                    &follower->sender.query};
    return index < COUNT_OF(others) ? others[index]
                                    : &follower->inquirer.batches[index - COUNT_OF(others)].query;
}

static bool pool_timestampers(struct buffer *pool, const struct relay_config *config)
{
    buffer_add(pool, config->timestampers, config->timestamper_count * sizeof(struct id));
    slice_close(pool, 0);
    return !pool->failed;
}

struct follower *follower_create(const struct relay_config *config, struct store *store,
                                 const struct signer *signer, const struct follower_hooks *hooks,
                                 uint64_t seed)
{
    struct relay_record record;
    store_begin_reading(store);
    bool known = store_relay_named(store, config->public_url.name, &record);
    bool advertised = known && store_standing(store, record.no).declared.advertised;
    struct follower *follower = store_commit(store) && known ? calloc(1, sizeof *follower) : NULL;
    if (!follower)
        return NULL;
    follower->hooks = *hooks;
    follower->store = store;
    follower->signer = signer;
    follower->relay = record.no;
    follower->url = config->url;
    follower->public_url = config->public_url;
    follower->keeps_evidence = config->keeps_evidence;
    follower->dice.state = seed;
    follower->inquirer.busy.seed = follower->inquirer.widths.seed = follower_random(follower);
    follower->meeting.ever = record.nip11_read_at >= 0;
    follower->meeting.advertised = advertised;
    sweeps_load(follower, record.position);
    if (pool_timestampers(&follower->timestampers, config))
        return follower;
    follower_destroy(follower);
    return NULL;
}

void follower_close_parts(struct follower *follower)
{
    sweeps_close(follower);
    inquirer_close(follower);
    sender_close(follower);
}

void follower_destroy(struct follower *follower)
{
    if (!follower)
        return;
    follower->link = LINK_STOPPED;
    follower->ticking = true; /* so that nothing calls a hook */
    follower_close_parts(follower);
    for (size_t i = 0; i < INQUIRY_BATCHES; i++) {
        free(follower->inquirer.batches[i].inquiries);
        buffer_finish(&follower->inquirer.batches[i].returned);
    }
    audit_finish(&follower->live.audit);
    id_map_finish(&follower->inquirer.busy);
    id_map_finish(&follower->inquirer.widths);
    buffer_finish(&follower->timestampers);
    buffer_finish(&follower->out);
    event_finish(&follower->event);
    free(follower);
}

void follower_described(struct follower *follower, const struct description *description,
                        struct moment now)
{
    follower_set_time(follower, now);
    if (follower->link == LINK_UP && follower->meeting.asking)
        meeting_take(follower, description);
}

int64_t follower_tick(struct follower *follower, struct moment now)
{
    follower->ticking = true;
    follower_set_time(follower, now);
    follower->due_ms = now.monotonic_ms + HEARTBEAT;
    if (follower->link == LINK_UP && !follower->backlogged)
        follower->read_to = follower_time(follower);
    if (follower->paused && follower_has_room(follower)) {
        follower->paused = false;
        follower->hooks.pause(follower->hooks.context, false);
    }
    connection_tick(follower);
    if (follower->link == LINK_UP)
        meeting_tick(follower);
    if (follower->link == LINK_UP && follower->meeting.done) {
        live_tick(follower);
        for (size_t i = 0; i < QUERY_COUNT; i++)
            query_tick(follower, follower_query(follower, i));
        if (meeting_is_current(follower)) {
            sweeps_tick(follower);
            inquirer_tick(follower);
        }
        sender_tick(follower);
    }
    follower->ticking = false;
    if (follower->due_ms < now.monotonic_ms)
        follower->due_ms = now.monotonic_ms;
    return follower->due_ms;
}

void follower_wake(struct follower *follower)
{
    follower->inquirer.stale = follower->sender.stale = true;
    follower_due(follower, 0);
}

bool follower_reconfigure(struct follower *follower, const struct relay_config *config)
{
    struct buffer timestampers = {0};
    bool same = pool_timestampers(&timestampers, config) &&
                text_equal(buffer_text(&timestampers), buffer_text(&follower->timestampers)) &&
                strcmp(config->url.name, follower->url.name) == 0 &&
                strcmp(config->public_url.name, follower->public_url.name) == 0;
    buffer_finish(&timestampers);
    if (same) {
        /* What the operator now vouches for counts from a meeting. */
        follower->meeting.due_ms = follower->connect_ms = 0;
        follower->keeps_evidence = config->keeps_evidence;
        follower_wake(follower);
    }
    return same;
}

void follower_stop(struct follower *follower)
{
    if (follower->link == LINK_STOPPED)
        return;
    follower->link = LINK_STOPPED;
    follower->hooks.drop(follower->hooks.context);
    live_close(follower);
    follower_close_parts(follower);
}

struct follower_status follower_status(const struct follower *follower)
{
    const struct sweep *deep = &follower->sweeps.deep;
    struct follower_status status = {
        .state = FOLLOWER_DOWN,
        .last_error = follower->last_error,
        .clock_lag =
            (follower->now.wall_ms - relay_clock_ms(&follower->clock, follower->now)) / 1000,
        .complete_to = !deep->running ? follower->sweeps.position
                       : deep->floor  ? (int64_t)deep->floor + CATCH_UP_MARGIN
                                      : -1,
        .reconnections = follower->connections > 0 ? follower->connections - 1 : 0,
        .items_in_flight = follower->items_in_flight,
    };
    bool caught_up = follower->sweeps.planned && !deep->running && follower->sweeps.unstored == 0;
    if (follower->link == LINK_CONNECTING || (follower->link == LINK_UP && !follower->meeting.done))
        status.state = FOLLOWER_CONNECTING;
    else if (follower->link == LINK_UP)
        status.state =
            caught_up && follower->live.state == LIVE_OPEN ? FOLLOWER_LIVE : FOLLOWER_CATCHING_UP;
    return status;
}
