/* Asks every part how it is doing. */
#include "daemon/admin/admin.h"
#include "daemon/club/club.h"
#include "daemon/daemon.h"
#include "daemon/feed/feed.h"
#include "daemon/follow/followers.h"
#include "modules/rules.h"
#include "storage/game_list.h"
#include "storage/outbox.h"
#include "storage/republication.h"

#include <stdlib.h>

static const char *why_clock(const struct relay_record *record, const struct declared *declared)
{
    static const char *const by_source[] = {
        [SOURCE_OWN_RELAY] = "it is the built-in relay",
        [SOURCE_PLUGIN] = "its plugin gives a receipt for each event",
        [SOURCE_NIP11] = "its NIP-11 gives a strict created_at_lower_limit",
        [SOURCE_OPERATOR] = "the operator vouches for it with past_tolerance"};
    if (declared->tolerance > 0 && declared->clock_source < COUNT_OF(by_source))
        return by_source[declared->clock_source];
    return record->nip11_read_at < 0
               ? "its NIP-11 has not been read yet"
               : "its NIP-11 gives no strict time window for Sanki's kinds, and "
                 "past_tolerance is not set";
}

static void read_record(struct relay_status *relay, struct store *store)
{
    struct relay_record record = {.nip11_read_at = -1};
    store_relay_named(store, relay->public_url, &record);
    relay->no = record.no;
    relay->standing = store_standing(store, record.no);
    const struct declared *declared = &relay->standing.declared;
    relay->clock = declared->tolerance > 0;
    relay->clock_reason = why_clock(&record, declared);
    relay->tolerance = declared->tolerance;
    relay->clock_since = declared->clock_since != NEVER ? declared->clock_since : -1;
    relay->keeps_evidence = declared->keeps_evidence;
    if (store_receipts_since(store, record.no) != NEVER)
        store_last_run_at(store, record.no, &relay->plugin);
    relay->outbox = store_outbox_size(store, record.no);
}

static void add_relay(struct status *status, struct store *store, struct relay_status relay)
{
    read_record(&relay, store);
    status->relays[status->relay_count++] = relay;
    int64_t complete_to = relay.connection.complete_to;
    if (relay.publish_only)
        return;
    if (complete_to < 0)
        status->lag = -1;
    else if (status->lag >= 0 && status->now - complete_to > status->lag)
        status->lag = status->now - complete_to;
}

static void add_relays(struct status *status, const struct daemon *daemon)
{
    const struct config *config = daemon->config;
    if (daemon->club)
        add_relay(
            status, daemon->store,
            (struct relay_status){
                .label = "built-in",
                .url = config->public_url.name,
                .public_url = config->public_url.name,
                .connection = {.state = FOLLOWER_LIVE,
                               .problem = "",
                               .no_event_for = -1,
                               .clock_lag = status->now - club_arrival(daemon->club).received_at,
                               .complete_to = status->now}});
    for (size_t i = 0; i < config->relay_count; i++)
        add_relay(status, daemon->store,
                  (struct relay_status){.label = config->relays[i].label,
                                        .url = config->relays[i].url.name,
                                        .public_url = config->relays[i].public_url.name,
                                        .published_to = config->relays[i].publish_notices ||
                                                        config->relays[i].publish_results,
                                        .publish_only = config->relays[i].publish_only,
                                        .connection = followers_status(daemon->followers, i)});
}

/* A plugin that can write receipts does so twice a second, from before its first question. */
static bool has_silent_plugin(const struct daemon *daemon)
{
    int64_t asked_at = daemon->admin ? admin_plugin_asked_at(daemon->admin) : 0;
    return asked_at > 0 && daemon->config->relay_count > 0 &&
           asked_at > receipt_file_written_at(daemon->config->state_dir) + 2;
}

struct status *daemon_status(void *context)
{
    struct daemon *daemon = context;
    struct status *status =
        malloc(sizeof *status + (daemon->config->relay_count + 1) * sizeof *status->relays);
    if (!status)
        return NULL;
    struct moment now = clock_now();
    struct feed_status feed = feed_status(daemon->feed);
    struct module_counts modules = rules_module_counts();
    *status = (struct status){
        .config = daemon->config,
        .pubkey = signer_pubkey(daemon->signer),
        .now = now.wall_ms / 1000,
        .uptime = (now.monotonic_ms - daemon->started.monotonic_ms) / 1000,
        .port = daemon->port.number,
        .connections = feed.connections,
        .subscriptions = feed.subscriptions,
        .pipeline = pipeline_status(daemon->pipeline),
        .module_failures = modules.failures,
        .module_disagreements = modules.disagreements,
        .silent_plugin = has_silent_plugin(daemon),
        .free_bytes = daemon->retention.state.free_bytes,
        .short_of_space = daemon->retention.state.short_of_space,
    };
    store_begin_reading(daemon->store);
    status->totals = store_totals(daemon->store);
    status->to_republish = store_republication_left(daemon->store);
    struct running_games games = store_running_games(daemon->store, status->now);
    status->running_games = games.count;
    status->shortest_clock = games.count > 0 ? later(0, games.deadline - status->now) : -1;
    add_relays(status, daemon);
    if (!store_commit(daemon->store))
        status->unreadable = store_error(daemon->store);
    return status;
}
