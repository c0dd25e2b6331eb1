/* What counts as a problem. */
#include "base/time_text.h"
#include "daemon/status/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WRITER_SLOW_MS = 30000,
    /* In seconds. The writer may take ten to read a receipt, and a probe as long again. */
    PLUGIN_SILENCE_MAX = 30,
    /* Seconds for which a broken window stays a problem, so that the operator learns of it. */
    NO_CLOCK_REMEMBERED = 3600
};

__attribute__((format(printf, 2, 3))) static void add(cJSON *problems, const char *format, ...)
{
    char problem[RELAY_URL_MAX + 400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    cJSON_AddItemToArray(problems, cJSON_CreateString(problem));
}

static void add_plugin_problems(cJSON *problems, const struct relay_status *relay, int64_t now)
{
    const struct plugin_run *run = &relay->plugin;
    int64_t advertised = relay->standing.declared.advertised_tolerance;
    if (relay_is_connected(relay) && now - run->until_ms / 1000 > PLUGIN_SILENCE_MAX)
        add(problems,
            "the plugin of %s has written no receipt since %s, so no game there is timed: its line "
            "is gone from strfry.conf, or it cannot write to sankid's state directory",
            relay->public_url, time_text(run->until_ms / 1000).text);
    else if (run->version[0] && strcmp(run->version, SANKID_VERSION) != 0)
        add(problems,
            "%s still runs version %s of the plugin, and sankid is version %s: restart strfry",
            relay->public_url, run->version, SANKID_VERSION);
    if (advertised > 0 && run->past > 0 && advertised != run->past)
        add(problems,
            "the NIP-11 document of %s has created_at_lower_limit %lld, but its plugin's window is "
            "%lld: serve what `sankictl nip11` prints",
            relay->public_url, (long long)advertised, (long long)run->past);
}

/* A relay goes by its public URL, since the one that we connect to may hold a token. */
static void add_relay_problems(cJSON *problems, const struct relay_status *relay, int64_t now)
{
    struct span late = relay->standing.no_clock;
    bool broken = late.from >= 0 && now - late.until < NO_CLOCK_REMEMBERED;
    if (relay->plugin.no)
        add_plugin_problems(problems, relay, now);
    if (broken && relay->plugin.no)
        add(problems,
            "%s has an event dated %s with no receipt from its plugin: the plugin's line is gone "
            "from strfry.conf, or a router runs without it, or the event came by strfry import",
            relay->public_url, time_text(late.from).text);
    else if (broken)
        add(problems,
            "%s broke its time window: it delivered an event dated %s as late as %s, so it "
            "backdates or stalls",
            relay->public_url, time_text(late.from).text, time_text(late.until).text);
    if (!relay_is_connected(relay))
        add(problems, "not connected to %s", relay->public_url);
    if (relay->connection.problem[0])
        add(problems, "%s: %s", relay->public_url, relay->connection.problem);
}

cJSON *status_problems(const struct status *status)
{
    cJSON *problems = cJSON_CreateArray();
    if (!problems)
        return NULL;
    if (status->unreadable)
        add(problems, "the database cannot be read: %s", status->unreadable);
    if (status->pipeline.failure[0])
        add(problems, "the database cannot be written: %s", status->pipeline.failure);
    else if (status->pipeline.busy_ms > WRITER_SLOW_MS)
        add(problems, "a write to the database is taking too long");
    if (status->short_of_space)
        add(problems, "free disk space is under min_free, so new sessions are refused");
    if (status->silent_plugin)
        add(problems,
            "strfry runs a plugin that writes no receipts: it is from before an upgrade, so "
            "restart strfry, or else it cannot write to sankid's state directory");
    for (size_t i = 0; i < status->relay_count; i++)
        add_relay_problems(problems, &status->relays[i], status->now);
    return problems;
}

bool status_write_health(struct status_source source, struct buffer *out)
{
    struct status *status = source.take(source.context);
    cJSON *problems = status ? status_problems(status) : NULL;
    char *printed = cJSON_PrintUnformatted(problems);
    bool healthy = printed && cJSON_GetArraySize(problems) == 0;
    if (printed)
        buffer_printf(out, "{\"healthy\":%s,\"problems\":%s}", healthy ? "true" : "false", printed);
    out->failed |= !printed;
    free(printed);
    cJSON_Delete(problems);
    free(status);
    return healthy;
}
