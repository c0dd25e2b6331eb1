/* sankictl distrust: withdraws the verdicts that rest on a relay's word for a span of time. */
#include "base/time_text.h"
#include "cli/ctl/judging.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "nostr/url.h"

#include <time.h>

static const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

/* As --from and --until read it, since "2h" would mean another time tomorrow. */
static struct time_text as_option(int64_t seconds)
{
    struct time_text text = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){seconds}, &parts))
        strftime(text.text, sizeof text.text, "%FT%TZ", &parts);
    return text;
}

struct distrust {
    char relay[RELAY_URL_MAX];
    int64_t from, until;
    bool undo;
};

/* The name of a [relay.NAME] section stands for its public URL. */
static void name_relay(struct link *link, struct distrust *distrust, const char *word)
{
    const cJSON *relay;
    link_begin(link, "relays");
    const cJSON *relays = item_at(link_ask(link), "relays");
    cJSON_ArrayForEach(relay, relays)
    {
        if (strcmp(string_at(relay, "name"), word) == 0)
            word = string_at(relay, "public_url");
    }
    snprintf(distrust->relay, sizeof distrust->relay, "%s", word);
}

static void begin(struct link *link, const struct distrust *distrust)
{
    link_begin(link, "distrust");
    link_add_string(link, "relay", distrust->relay);
    link_add_number(link, "since", distrust->from);
    link_add_number(link, "until", distrust->until);
    buffer_add_string(&link->request, distrust->undo ? ",\"undo\":true" : "");
}

static void preview(struct link *link, const struct distrust *distrust, bool confirmed)
{
    begin(link, distrust);
    const cJSON *answer = link_ask_for_people(link);
    if (!answer)
        return;
    say(stdout, "%s %s from %s until %s", distrust->undo ? "Trusting" : "Distrusting",
        distrust->relay, time_text(distrust->from).text, time_text(distrust->until).text);
    long long results = number_at(answer, "results"), notices = number_at(answer, "notices");
    long long pruned = number_at(answer, "pruned");
    if (distrust->undo) {
        say(stdout, "%s the verdicts that distrust withdrew.",
            confirmed ? "restores" : "would restore");
    } else {
        say(stdout, "%s %lld result%s and %lld notice%s%s",
            confirmed ? "withdraws" : "would withdraw", results, plural(results), notices,
            plural(notices), results + notices > 0 ? ", of sessions such as these:" : ".");
        const cJSON *session;
        cJSON_ArrayForEach(session, item_at(answer, "sessions"))
        {
            say(stdout, "  %s", cJSON_IsString(session) ? session->valuestring : "?");
        }
        if (pruned > 0)
            say(stdout, "The verdicts of %lld pruned session%s stand.", pruned, plural(pruned));
    }
    if (!confirmed)
        say(stdout, "Nothing has changed. To go ahead, add --yes.");
}

static void apply(struct link *link, const struct distrust *distrust)
{
    begin(link, distrust);
    buffer_add_string(&link->request, ",\"confirmed\":true");
    const cJSON *answer = link_ask_for_people(link);
    if (answer && !cJSON_IsTrue(item_at(answer, "changed")))
        say(stdout, "That time was %s already.", distrust->undo ? "trusted" : "distrusted");
    else if (answer && !distrust->undo)
        say(stdout, "To undo it: sankictl distrust %s --from %s --until %s --undo --yes",
            distrust->relay, as_option(distrust->from).text, as_option(distrust->until).text);
    judging_await(link, INT32_MAX);
}

int verb_distrust(const struct command *command)
{
    struct link link = link_of(command);
    const char *from = NULL, *until = NULL;
    bool confirmed = false, undo = false;
    const struct word_option options[] = {{"--from", &from, NULL},
                                          {"--until", &until, NULL},
                                          {"--yes", NULL, &confirmed},
                                          {"--undo", NULL, &undo},
                                          {0}};
    if (!words_read(&link, command, options, 1, 1))
        return link_finish(&link);
    if (!from || !until)
        link_fail(&link, EXIT_USAGE, "say when, with both --from and --until; try --help");
    struct distrust distrust = {
        .from = words_time(&link, from), .until = words_time(&link, until), .undo = undo};
    name_relay(&link, &distrust, command->words[0]);
    if (!confirmed || !link.json)
        preview(&link, &distrust, confirmed);
    if (confirmed)
        apply(&link, &distrust);
    return link_finish(&link);
}
