/* The status document in Prometheus's text format. */
#include "daemon/admin/status.h"

static const struct metric {
    const char *name;           /* after "sankid_"; a counter's ends in "_total" */
    const char *group, *member; /* where the status has it; with no member, each of the group */
    const char *label;          /* that tells the group's members apart */
    const char *help;
} metrics[] = {
    {"healthy", NULL, "healthy", NULL, "1 when the health endpoint reports no problem."},
    {"uptime_seconds", NULL, "uptime", NULL, "Time since the daemon started."},
    {"events", NULL, "events", NULL, "Received events that are held."},
    {"sessions", NULL, "sessions", NULL, "Game Sessions that are held."},
    {"judgements", "judgements", NULL, "state", "Conclusions in each state."},
    {"published_events", NULL, "published", NULL, "Events of our own that are held."},
    {"events_stored_total", NULL, "stored", NULL, "New events stored since the start."},
    {"events_duplicate_total", NULL, "duplicates", NULL, "Events received that were held already."},
    {"events_refused_total", "refused", NULL, "reason", "Events refused since the start."},
    {"signature_checks_total", NULL, "signature_checks", NULL, "Signatures checked."},
    {"commits_total", NULL, "commits", NULL, "Database transactions committed."},
    {"queue_length", "queues", NULL, "queue", "Work that is waiting."},
    {"lag_seconds", NULL, "lag", NULL, "How far the slowest relay's complete record is behind."},
    {"outbox_dropped_total", NULL, "outbox_dropped", NULL, "Outbox entries given up."},
    {"strays", "retention", "strays", NULL, "Held events that belong to no session."},
    {"stray_bytes", "retention", "stray_bytes", NULL, "What strays take of their quota."},
    {"strays_removed_total", "retention", "strays_removed", NULL, "Strays removed."},
    {"sessions_pruned_total", "retention", "sessions_pruned", NULL, "Sessions pruned by age."},
    {"database_bytes", NULL, "database_bytes", NULL, "Size of the database."},
    {"free_bytes", NULL, "free_bytes", NULL, "Room on the disk and inside the database."},
    {"feed_connections", "feed", "connections", NULL, "Open connections to the feed."},
    {"feed_subscriptions", "feed", "subscriptions", NULL, "Open subscriptions on the feed."},
    {"module_failures_total", "modules", "failures", NULL, "Module calls that gave no answer."},
    {"module_disagreements_total", "modules", "disagreements", NULL,
     "Verdicts on which a module overruled the native kernel."},
    {"relay_live", "relays", "state", "relay", "1 when the relay is connected and caught up."},
    {"relay_is_clock", "relays", "clock", "relay", "1 when the relay can time sessions."},
    {"relay_clock_lag_seconds", "relays", "clock_lag", "relay", "How far its clock is behind."},
    {"relay_complete_timestamp_seconds", "relays", "complete_to", "relay",
     "The time up to which its record is complete."},
    {"relay_reconnections_total", "relays", "reconnections", "relay", "Connections made again."},
    {"relay_outbox", "relays", "outbox", "relay", "Our events that it has yet to accept."},
};

static void write_sample(struct buffer *out, const struct metric *metric, const char *label,
                         const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return;
    buffer_printf(out, "sankid_%s", metric->name);
    if (label) {
        /* For printable ASCII, Prometheus quotes as JSON does. */
        buffer_printf(out, "{%s=", metric->label);
        buffer_add_json_string(out, text_of(label));
        buffer_add_char(out, '}');
    }
    double number = cJSON_IsNumber(value)   ? value->valuedouble
                    : cJSON_IsString(value) ? strcmp(value->valuestring, "live") == 0
                                            : cJSON_IsTrue(value);
    buffer_printf(out, " %.15g\n", number);
}

static void write_metric(struct buffer *out, const struct metric *metric, const cJSON *status)
{
    const cJSON *group = metric->group ? cJSON_GetObjectItem(status, metric->group) : status;
    buffer_printf(out, "# HELP sankid_%s %s\n# TYPE sankid_%s %s\n", metric->name, metric->help,
                  metric->name, strstr(metric->name, "_total") ? "counter" : "gauge");
    if (!metric->label) {
        write_sample(out, metric, NULL, cJSON_GetObjectItem(group, metric->member));
        return;
    }
    for (const cJSON *each = group ? group->child : NULL; each; each = each->next)
        if (metric->member)
            write_sample(out, metric, cJSON_GetStringValue(cJSON_GetObjectItem(each, "public_url")),
                         cJSON_GetObjectItem(each, metric->member));
        else
            write_sample(out, metric, each->string, each);
}

void admin_write_metrics(struct admin *admin, struct buffer *out)
{
    cJSON *status = status_gather(admin);
    out->failed |= !status;
    buffer_add_string(out, "# HELP sankid_build_info The release that is running.\n"
                           "# TYPE sankid_build_info gauge\n"
                           "sankid_build_info{version=\"" SANKID_VERSION "\"} 1\n");
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        write_metric(out, &metrics[i], status);
    cJSON_Delete(status);
}
