/* The status in Prometheus's text format. A name follows "sankid_"; a counter's ends in "_total".
 */
#include "daemon/status/status.h"

#include <stdlib.h>

/* Metrics whose samples a label tells apart. */
struct family {
    struct buffer *out;
    const char *name, *label;
};

static struct family family(struct buffer *out, const char *name, const char *label,
                            const char *help)
{
    buffer_printf(out, "# HELP sankid_%s %s\n# TYPE sankid_%s %s\n", name, help, name,
                  strstr(name, "_total") ? "counter" : "gauge");
    return (struct family){out, name, label};
}

static void sample(struct family family, const char *label, int64_t value)
{
    /* For printable ASCII, Prometheus quotes as JSON does. */
    buffer_printf(family.out, "sankid_%s{%s=", family.name, family.label);
    buffer_add_json_string(family.out, text_of(label));
    buffer_printf(family.out, "} %lld\n", (long long)value);
}

/* A negative value is not known, and gives no sample. */
static void single(struct buffer *out, const char *name, int64_t value, const char *help)
{
    family(out, name, NULL, help);
    if (value >= 0)
        buffer_printf(out, "sankid_%s %lld\n", name, (long long)value);
}

static void write_totals(struct buffer *out, const struct totals *totals)
{
    single(out, "events", totals->events, "Received events that are held.");
    single(out, "sessions", totals->sessions, "Game Sessions that are held.");
    struct family states = family(out, "judgements", "state", "Conclusions in each state.");
    for (int state = 0; state < STATE_COUNT; state++)
        sample(states, state_name(state), totals->judgements[state]);
    struct family reasons =
        family(out, "judgements_by_reason", "reason", "Conclusions with each reason.");
    for (int reason = 0; reason < REASON_COUNT; reason++)
        sample(reasons, reason_name(reason), totals->reasons[reason]);
    single(out, "published_events", totals->published, "Events of our own that are held.");
    single(out, "outbox_dropped_total", totals->outbox_dropped, "Outbox entries given up.");
    single(out, "strays", totals->strays, "Held events that belong to no session.");
    single(out, "stray_bytes", totals->stray_bytes, "What strays take of their quota.");
    single(out, "strays_removed_total", totals->strays_removed, "Strays removed.");
    single(out, "sessions_pruned_total", totals->sessions_pruned, "Sessions pruned by age.");
    single(out, "database_bytes", totals->database_bytes, "Size of the database.");
}

static void write_work(struct buffer *out, const struct status *status)
{
    const struct pipeline_status *pipeline = &status->pipeline;
    single(out, "events_stored_total", (int64_t)pipeline->outcomes[OUTCOME_STORED],
           "New events stored since the start.");
    single(out, "events_duplicate_total", (int64_t)pipeline->outcomes[OUTCOME_DUPLICATE],
           "Events received that were held already.");
    struct family refused =
        family(out, "events_refused_total", "reason", "Events refused since the start.");
    for (int outcome = OUTCOME_MALFORMED; outcome < OUTCOME_COUNT; outcome++)
        sample(refused, outcome_name(outcome), (int64_t)pipeline->outcomes[outcome]);
    single(out, "signature_checks_total", (int64_t)pipeline->signature_checks,
           "Signatures checked.");
    single(out, "commits_total", (int64_t)pipeline->commits, "Database transactions committed.");
    struct family queues = family(out, "queue_length", "queue", "Work that is waiting.");
    sample(queues, "pipeline", (int64_t)pipeline->in_flight);
    sample(queues, "agenda", status->totals.agenda);
    sample(queues, "republish", status->to_republish);
    sample(queues, "inquiries", status->totals.inquiries);
    single(out, "module_failures_total", (int64_t)status->module_failures,
           "Module calls that gave no answer.");
    single(out, "module_disagreements_total", (int64_t)status->module_disagreements,
           "Verdicts on which a module overruled the native kernel.");
}

static void write_relays(struct buffer *out, const struct status *status)
{
    const struct relay_status *first = status->relays;
    const struct relay_status *end = first + status->relay_count;
    struct family each =
        family(out, "relay_live", "relay", "1 when the relay is connected and caught up.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        sample(each, relay->public_url, relay->connection.state == FOLLOWER_LIVE);
    each = family(out, "relay_is_clock", "relay", "1 when the relay can time sessions.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        sample(each, relay->public_url, relay->clock);
    each = family(out, "relay_clock_lag_seconds", "relay", "How far its clock is behind.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        sample(each, relay->public_url, relay->connection.clock_lag);
    each = family(out, "relay_complete_timestamp_seconds", "relay",
                  "The time up to which its record is complete.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        if (relay->connection.complete_to >= 0)
            sample(each, relay->public_url, relay->connection.complete_to);
    each = family(out, "relay_reconnections_total", "relay", "Connections made again.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        sample(each, relay->public_url, relay->connection.reconnections);
    each = family(out, "relay_outages_total", "relay", "Times that it was out of service.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        sample(each, relay->public_url, relay->standing.outages);
    each = family(out, "relay_outage_seconds_total", "relay", "How long it was out of service.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        sample(each, relay->public_url, relay->standing.outage_seconds);
    each = family(out, "plugin_seen_timestamp_seconds", "relay", "The last receipt that was read.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        if (relay->plugin.no)
            sample(each, relay->public_url, relay->plugin.until_ms / 1000);
    each = family(out, "plugin_window_seconds", "relay", "How old a move the plugin admits.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        if (relay->plugin.no)
            sample(each, relay->public_url, relay->plugin.past);
    each = family(out, "plugin_is_current", "relay", "1 when the plugin has the daemon's version.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        if (relay->plugin.no)
            sample(each, relay->public_url, strcmp(relay->plugin.version, SANKID_VERSION) == 0);
    each = family(out, "relay_outbox", "relay", "Our events that it has yet to accept.");
    for (const struct relay_status *relay = first; relay < end; relay++)
        sample(each, relay->public_url, relay->outbox);
    single(out, "lag_seconds", status->lag,
           "How far the slowest relay's complete record is behind.");
}

static void write_service(struct buffer *out, const struct status *status)
{
    cJSON *problems = status_problems(status);
    sample(family(out, "build_info", "version", "The release that is running."), SANKID_VERSION, 1);
    single(out, "healthy", problems && !problems->child,
           "1 when the health endpoint reports no problem.");
    cJSON_Delete(problems);
    single(out, "uptime_seconds", status->uptime, "Time since the daemon started.");
    single(out, "running_games", status->running_games, "Games that await a move.");
    single(out, "free_bytes", status->free_bytes, "Room on the disk and inside the database.");
    single(out, "feed_connections", (int64_t)status->connections, "Open connections to the feed.");
    single(out, "feed_subscriptions", (int64_t)status->subscriptions,
           "Open subscriptions on the feed.");
}

void status_write_metrics(struct status_source source, struct buffer *out)
{
    struct status *status = source.take(source.context);
    out->failed |= !status;
    if (!status)
        return;
    write_service(out, status);
    write_totals(out, &status->totals);
    write_work(out, status);
    write_relays(out, status);
    free(status);
}
