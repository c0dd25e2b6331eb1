/* status, relays and rules. */
#include "base/time_text.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"

static int report(const struct command *command, const char *verb,
                  void (*print)(const cJSON *answer))
{
    struct link link = link_of(command);
    words_read(&link, command, NULL, 0, 0);
    link_begin(&link, verb);
    const cJSON *answer = link_ask_for_people(&link);
    if (answer)
        print(answer);
    return link_finish(&link);
}

/* Such as "3 valid, 0 invalid". */
static void say_counts(const char *label, const cJSON *counts, const char *ending)
{
    struct buffer line = {0};
    const cJSON *count;
    cJSON_ArrayForEach(count, counts)
        buffer_printf(&line, "%s%.0f %s", line.size ? ", " : "", count->valuedouble, count->string);
    say_field(label, "%s%s", buffer_string(&line), ending);
    buffer_finish(&line);
}

static void say_reasons(const cJSON *reasons)
{
    const cJSON *count;
    cJSON_ArrayForEach(count, reasons) if (count->valuedouble > 0)
        say_field("", "%8.0f %s", count->valuedouble, count->string);
}

static void print_status(const cJSON *status)
{
    const cJSON *each;
    say_field("health", "%s", cJSON_IsTrue(item_at(status, "healthy")) ? "fine" : "NOT HEALTHY");
    cJSON_ArrayForEach(each, item_at(status, "problems"))
        say_field("", "%s", cJSON_GetStringValue(each));
    say_field("version", "%s, up %s", string_at(status, "version"),
              spell_duration(number_at(status, "uptime")).text);
    say_field("npub", "%s", string_at(status, "npub"));
    say_field("pubkey", "%s", string_at(status, "pubkey"));
    say_field("feed", "%s on %s, %lld connections, %lld subscriptions",
              string_at(status, "feed.url"), string_at(status, "feed.address"),
              number_at(status, "feed.connections"), number_at(status, "feed.subscriptions"));
    cJSON_ArrayForEach(each, item_at(status, "relays")) say_field(
        "relay", "%s is %s, and %s", string_at(each, "public_url"), string_at(each, "state"),
        cJSON_IsFalse(item_at(each, "follow")) ? "only published to"
        : cJSON_IsTrue(item_at(each, "clock")) ? "a clock"
                                               : "no clock");
    if (number_at(status, "games.running") > 0)
        say_field("games", "%lld running; the shortest clock has %s left",
                  number_at(status, "games.running"),
                  spell_duration(number_at(status, "games.shortest_clock")).text);
    else
        say_field("games", "0 running");
    say_field("lag", "%s", spell_duration(number_at(status, "lag")).text);
    say_field("events", "%lld, in %lld sessions", number_at(status, "events"),
              number_at(status, "sessions"));
    say_counts("judgements", item_at(status, "judgements"), "");
    say_reasons(item_at(status, "reasons"));
    say_field("published", "%lld", number_at(status, "published"));
    say_field("received", "%lld new, %lld duplicates, %lld signature checks since the start",
              number_at(status, "stored"), number_at(status, "duplicates"),
              number_at(status, "signature_checks"));
    say_counts("refused", item_at(status, "refused"), " since the start");
    say_field("queues", "%lld events to store, %lld sessions to judge, %lld waiting for a relay",
              number_at(status, "queues.pipeline"), number_at(status, "queues.agenda"),
              number_at(status, "queues.inquiries"));
    if (number_at(status, "queues.republish") > 0)
        say_field("", "%lld judgements to republish", number_at(status, "queues.republish"));
    say_field("outbox", "%lld waiting, %lld dropped", number_at(status, "outbox"),
              number_at(status, "outbox_dropped"));
    say_field("retention", "%lld strays in %s, %lld removed, %lld sessions pruned",
              number_at(status, "retention.strays"),
              spell_size(number_at(status, "retention.stray_bytes")).text,
              number_at(status, "retention.strays_removed"),
              number_at(status, "retention.sessions_pruned"));
    if (number_at(status, "modules.failures") + number_at(status, "modules.disagreements") > 0)
        say_counts("modules", item_at(status, "modules"), " since the start");
    say_field("database", "%s, with %s free", spell_size(number_at(status, "database_bytes")).text,
              spell_size(number_at(status, "free_bytes")).text);
}

int verb_status(const struct command *command)
{
    return report(command, "status", print_status);
}

static void print_relay(const cJSON *relay)
{
    bool clock = cJSON_IsTrue(item_at(relay, "clock"));
    long long since = number_at(relay, "clock_since");
    say_field("relay", "%s", string_at(relay, "name"));
    say_field("url", "%s", string_at(relay, "url"));
    say_field("public url", "%s", string_at(relay, "public_url"));
    say_field("state", "%s, %lld reconnections", string_at(relay, "state"),
              number_at(relay, "reconnections"));
    if (*string_at(relay, "problem"))
        say_field("problem", "%s", string_at(relay, "problem"));
    if (cJSON_IsNumber(item_at(relay, "no_event_for")))
        say_field("",
                  "no Sanki event for %s (if it has any, nostr-rs-relay's limit_scrapers usually "
                  "causes this)",
                  duration_text(number_at(relay, "no_event_for")).text);
    say_field("last error", "%s",
              *string_at(relay, "last_error") ? string_at(relay, "last_error") : "none");
    say_field("outbox", "%lld waiting", number_at(relay, "outbox"));
    if (cJSON_IsFalse(item_at(relay, "follow")))
        return;
    say_field("clock", "%s: %s", clock ? "yes" : "no", string_at(relay, "clock_reason"));
    if (clock)
        say_field("", "admits events up to %lld s old; trusted for %s%s",
                  number_at(relay, "tolerance"), since > 0 ? "sessions from " : "every session",
                  since > 0 ? spell_time(since).text : "");
    if (number_at(relay, "clock_lag") > 0)
        say_field("", "runs %lld s behind ours", number_at(relay, "clock_lag"));
    if (cJSON_IsNumber(item_at(relay, "distrusted_from")))
        say_field("distrusted", "last from %s until %s",
                  spell_time(number_at(relay, "distrusted_from")).text,
                  spell_time(number_at(relay, "distrusted_until")).text);
    const cJSON *plugin = item_at(relay, "plugin");
    if (cJSON_IsObject(plugin))
        say_field("plugin", "version %s, seen %s; admits events from %lld s old to %lld s ahead",
                  string_at(plugin, "version"), spell_time(number_at(plugin, "seen")).text,
                  number_at(plugin, "past"), number_at(plugin, "future"));
    say_field("evidence", "%s",
              cJSON_IsTrue(item_at(relay, "keeps_evidence"))
                  ? "kept"
                  : "may be deleted, so only sessions that were followed live are judged");
    if (number_at(relay, "complete_to") > 0)
        say_field("complete", "up to %s", spell_time(number_at(relay, "complete_to")).text);
    else
        say_field("complete", "not yet");
}

static void print_relays(const cJSON *answer)
{
    const cJSON *relay;
    cJSON_ArrayForEach(relay, item_at(answer, "relays"))
    {
        print_relay(relay);
        if (relay->next)
            putchar('\n');
    }
}

int verb_relays(const struct command *command)
{
    return report(command, "relays", print_relays);
}

static void print_rules(const cJSON *answer)
{
    const cJSON *rules;
    say(stdout, "%-64s  %-11s  %-13s  %-6s  %8s  %s", "HELD", "FORM", "ORIGIN", "ENGINE",
        "SESSIONS", "NAME");
    cJSON_ArrayForEach(rules, item_at(answer, "held"))
    {
        char sessions[24] = "-";
        if (item_at(rules, "sessions"))
            snprintf(sessions, sizeof sessions, "%lld", number_at(rules, "sessions"));
        say(stdout, "%-64s  %-11s  %-13s  %-6s  %8s  %s", string_at(rules, "id"),
            string_at(rules, "form"), string_at(rules, "origin"), string_at(rules, "engine"),
            sessions, string_at(rules, "name"));
        if (item_at(rules, "fault"))
            say(stdout, "  cannot run: %s", string_at(rules, "fault"));
        if (cJSON_IsFalse(item_at(rules, "module_held")))
            say(stdout, "  names the module %s, which is not held", string_at(rules, "module"));
    }
    if (cJSON_GetArraySize(item_at(answer, "unknown")) > 0)
        printf("\n%-64s  %8s\n", "UNKNOWN", "SESSIONS");
    cJSON_ArrayForEach(rules, item_at(answer, "unknown"))
    {
        say(stdout, "%-64s  %8lld", string_at(rules, "id"), number_at(rules, "sessions"));
        say(stdout, "  %s.", string_at(rules, "advice"));
    }
    putchar('\n');
    say(stdout, "The rules directory is %s", string_at(answer, "directory"));
}

int verb_rules(const struct command *command)
{
    if (command->count > 0 && strcmp(command->words[0], "add") == 0)
        return verb_add_rules(command);
    return report(command, "rules", print_rules);
}
