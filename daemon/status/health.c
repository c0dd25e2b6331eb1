/* What counts as a problem. */
#include "base/time_text.h"
#include "daemon/status/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WRITER_SLOW_MS = 30000,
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

/* A relay goes by its public URL, since the one that we connect to may hold a token. */
static void add_relay_problems(cJSON *problems, const struct relay_status *relay, int64_t now)
{
    struct span late = relay->standing.no_clock;
    if (late.from >= 0 && now - late.until < NO_CLOCK_REMEMBERED)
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
