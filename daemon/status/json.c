/* The status document. */
#include "daemon/status/status.h"
#include "nostr/nip19.h"

#include <stdio.h>

static void add_number(cJSON *object, const char *name, int64_t value)
{
    cJSON_AddNumberToObject(object, name, (double)value);
}

static void add_if_known(cJSON *object, const char *name, int64_t value)
{
    if (value >= 0)
        add_number(object, name, value);
    else
        cJSON_AddNullToObject(object, name);
}

static void add_text(cJSON *object, const char *name, const char *text)
{
    if (text && *text)
        cJSON_AddStringToObject(object, name, text);
    else
        cJSON_AddNullToObject(object, name);
}

static void add_plugin(cJSON *json, const struct plugin_run *run)
{
    if (!run->no) {
        cJSON_AddNullToObject(json, "plugin");
        return;
    }
    cJSON *plugin = cJSON_AddObjectToObject(json, "plugin");
    add_number(plugin, "seen", run->until_ms / 1000);
    add_number(plugin, "past", run->past);
    add_number(plugin, "future", run->future);
    add_text(plugin, "version", run->version);
}

static cJSON *relay_json(const struct relay_status *relay)
{
    static const char *const states[] = {[FOLLOWER_DOWN] = "down",
                                         [FOLLOWER_CONNECTING] = "connecting",
                                         [FOLLOWER_CATCHING_UP] = "catching_up",
                                         [FOLLOWER_LIVE] = "live"};
    cJSON *json = cJSON_CreateObject();
    add_text(json, "name", relay->label);
    add_text(json, "url", relay->url);
    add_text(json, "state", states[relay->connection.state]);
    add_text(json, "last_error", relay->connection.last_error);
    add_text(json, "problem", relay->connection.problem);
    add_if_known(json, "no_event_for", relay->connection.no_event_for);
    add_number(json, "clock_lag", relay->connection.clock_lag);
    add_if_known(json, "complete_to", relay->connection.complete_to);
    add_number(json, "reconnections", relay->connection.reconnections);
    add_text(json, "public_url", relay->public_url);
    cJSON_AddBoolToObject(json, "follow", !relay->publish_only);
    cJSON_AddBoolToObject(json, "clock", relay->clock);
    add_text(json, "clock_reason", relay->clock_reason);
    add_number(json, "tolerance", relay->tolerance);
    add_if_known(json, "clock_since", relay->clock_since);
    cJSON_AddBoolToObject(json, "keeps_evidence", relay->keeps_evidence);
    add_if_known(json, "window_broken_at", relay->standing.no_clock.until);
    add_if_known(json, "distrusted_from", relay->standing.distrusted.from);
    add_if_known(json, "distrusted_until", relay->standing.distrusted.until);
    add_number(json, "outages", relay->standing.outages);
    add_number(json, "outage_seconds", relay->standing.outage_seconds);
    add_if_known(json, "last_outage_at", relay->standing.outage.until);
    add_number(json, "outbox", relay->outbox);
    add_plugin(json, &relay->plugin);
    return json;
}

static void add_relays(cJSON *json, const struct status *status)
{
    cJSON *relays = cJSON_AddArrayToObject(json, "relays");
    for (size_t i = 0; relays && i < status->relay_count; i++)
        cJSON_AddItemToArray(relays, relay_json(&status->relays[i]));
}

static void add_identity(cJSON *json, const struct status *status)
{
    const char *host = status->config->listen_host;
    char address[80];
    snprintf(address, sizeof address, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, status->port);
    add_text(json, "version", SANKID_VERSION);
    add_number(json, "uptime", status->uptime);
    add_text(json, "pubkey", id_hex(status->pubkey).text);
    add_text(json, "npub", nip19_npub(status->pubkey).text);
    cJSON_AddBoolToObject(json, "club", status->config->club);
    cJSON *feed = cJSON_AddObjectToObject(json, "feed");
    add_text(feed, "address", address);
    add_number(feed, "port", status->port);
    add_text(feed, "url", status->config->public_url.name);
    add_number(feed, "connections", (int64_t)status->connections);
    add_number(feed, "subscriptions", (int64_t)status->subscriptions);
}

static void add_totals(cJSON *json, const struct totals *totals)
{
    add_number(json, "events", totals->events);
    add_number(json, "sessions", totals->sessions);
    cJSON *judgements = cJSON_AddObjectToObject(json, "judgements");
    for (int state = 0; state < STATE_COUNT; state++)
        add_number(judgements, state_name(state), totals->judgements[state]);
    cJSON *reasons = cJSON_AddObjectToObject(json, "reasons");
    for (int reason = 0; reason < REASON_COUNT; reason++)
        add_number(reasons, reason_name(reason), totals->reasons[reason]);
    add_number(json, "published", totals->published);
    add_number(json, "outbox", totals->outbox);
    add_number(json, "outbox_dropped", totals->outbox_dropped);

    cJSON *retention = cJSON_AddObjectToObject(json, "retention");
    add_number(retention, "strays", totals->strays);
    add_number(retention, "stray_bytes", totals->stray_bytes);
    add_number(retention, "strays_removed", totals->strays_removed);
    add_number(retention, "sessions_pruned", totals->sessions_pruned);
    add_number(json, "database_bytes", totals->database_bytes);
}

static void add_work(cJSON *json, const struct status *status)
{
    const struct pipeline_status *pipeline = &status->pipeline;
    add_number(json, "stored", (int64_t)pipeline->outcomes[OUTCOME_STORED]);
    add_number(json, "duplicates", (int64_t)pipeline->outcomes[OUTCOME_DUPLICATE]);
    cJSON *refused = cJSON_AddObjectToObject(json, "refused");
    for (int outcome = OUTCOME_MALFORMED; outcome < OUTCOME_COUNT; outcome++)
        add_number(refused, outcome_name(outcome), (int64_t)pipeline->outcomes[outcome]);
    add_number(json, "signature_checks", (int64_t)pipeline->signature_checks);
    add_number(json, "commits", (int64_t)pipeline->commits);

    cJSON *queues = cJSON_AddObjectToObject(json, "queues");
    add_number(queues, "pipeline", (int64_t)pipeline->in_flight);
    add_number(queues, "agenda", status->totals.agenda);
    add_number(queues, "republish", status->to_republish);
    add_number(queues, "inquiries", status->totals.inquiries);

    cJSON *modules = cJSON_AddObjectToObject(json, "modules");
    add_number(modules, "failures", (int64_t)status->module_failures);
    add_number(modules, "disagreements", (int64_t)status->module_disagreements);
}

cJSON *status_json(const struct status *status)
{
    cJSON *json = cJSON_CreateObject();
    add_identity(json, status);
    add_relays(json, status);
    add_totals(json, &status->totals);
    add_work(json, status);
    cJSON *games = cJSON_AddObjectToObject(json, "games");
    add_number(games, "running", status->running_games);
    add_if_known(games, "shortest_clock", status->shortest_clock);
    add_number(json, "free_bytes", status->free_bytes);
    add_if_known(json, "lag", status->lag);
    cJSON *problems = status_problems(status);
    cJSON_AddBoolToObject(json, "healthy", problems && !problems->child);
    if (!cJSON_AddItemToObject(json, "problems", problems))
        cJSON_Delete(problems);
    return json;
}

cJSON *status_relays_json(const struct status *status)
{
    cJSON *json = cJSON_CreateObject();
    add_relays(json, status);
    return json;
}
