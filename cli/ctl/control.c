/* recheck, republish, reload, ban and unban. */
#include "cli/ctl/judging.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"

#include <unistd.h>

enum {
    POLL_US = 50000,
    IDLE_POLLS_MAX = 200
};

int verb_recheck(const struct command *command)
{
    struct link link = link_of(command);
    int count = words_read(&link, command, NULL, 0, 1);
    link_begin(&link, "recheck");
    words_add_id(&link, "target", NIP19_EVENT, count ? command->words[0] : NULL);
    long long scheduled = number_at(link_ask_for_people(&link), "scheduled");
    bool done = judging_await(&link, INT32_MAX);
    if (link.status == EXIT_FINE && !link.json)
        say(stdout, "%s %lld session%s", done ? "rechecked" : "still rechecking", scheduled,
            scheduled == 1 ? "" : "s");
    return link_finish(&link);
}

/* Waits while it gets on. Returns how many judgements are left. */
static long long await_republication(struct link *link)
{
    long long fewest = INT64_MAX;
    for (int idle = 0; idle < IDLE_POLLS_MAX && fewest > 0; idle++) {
        usleep(POLL_US);
        link_begin(link, "status");
        long long left = number_at(link_ask(link), "queues.republish");
        if (left < fewest) {
            fewest = left;
            idle = 0;
            show_progress("%lld judgements to go through", left);
        }
    }
    return fewest;
}

int verb_republish(const struct command *command)
{
    struct link link = link_of(command);
    words_read(&link, command, NULL, 0, 0);
    link_begin(&link, "republish");
    long long left = link_ask(&link) ? await_republication(&link) : -1;
    if (left >= 0 && link.json)
        say(stdout, "{\"left\":%lld}", left);
    else if (left > 0)
        say(stdout, "%lld judgements wait for room in a relay's outbox; sankid goes on by itself",
            left);
    else if (left == 0)
        say(stdout,
            "signed the standing results and notices again, and queued them for the relays");
    return link_finish(&link);
}

int verb_reload(const struct command *command)
{
    struct link link = link_of(command);
    words_read(&link, command, NULL, 0, 0);
    link_begin(&link, "reload");
    if (link_ask_for_people(&link))
        puts("reloaded");
    return link_finish(&link);
}

static void set_ban(struct link *link, const char *verb, const char *key)
{
    link_begin(link, verb);
    words_add_id(link, "player", NIP19_PUBKEY, key);
    const cJSON *answer = link_ask_for_people(link);
    if (!answer)
        return;
    static const char *const outcomes[2][2] = {
        {"was not banned", "is no longer banned"},
        {"was banned already", "can start no more games; its running ones go on"}};
    say(stdout, "%s %s", spell_key(string_at(answer, "player")).text,
        outcomes[cJSON_IsTrue(item_at(answer, "banned"))]
                [cJSON_IsTrue(item_at(answer, "changed"))]);
}

int verb_ban(const struct command *command)
{
    struct link link = link_of(command);
    if (words_read(&link, command, NULL, 0, 1) > 0) {
        set_ban(&link, "ban", command->words[0]);
        return link_finish(&link);
    }
    link_begin(&link, "bans");
    const cJSON *bans = item_at(link_ask_for_people(&link), "bans");
    for (const cJSON *key = bans ? bans->child : NULL; key; key = key->next)
        say(stdout, "%s  %s", spell_key(key->valuestring).text, key->valuestring);
    return link_finish(&link);
}

int verb_unban(const struct command *command)
{
    struct link link = link_of(command);
    if (words_read(&link, command, NULL, 1, 1) > 0)
        set_ban(&link, "unban", command->words[0]);
    return link_finish(&link);
}
