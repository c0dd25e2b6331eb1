/* sessions, conclusions, games, standings and watch. */
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "config/values.h"
#include "storage/game_filter.h"

#include <time.h>

enum {
    LISTED_USUALLY = 50,
    LISTED_AT_ONCE = 5000
};

#define SESSION_ROW "%-12.12s  %-20s  %-12.12s %-8s  %-12.12s %-8s  %-12s  %s"
#define CONCLUSION_ROW "%-12.12s  %-20s  %-12.12s  %-12.12s  %-12s  %-16s  %s"
#define GAME_ROW "%-12.12s  %-20s  %-12.12s %-8s  %-12.12s %-8s  %-14s  %-9s  %s"

/* With NULL, these print their heading. */
static void print_session(const cJSON *row)
{
    if (!row) {
        say(stdout, SESSION_ROW, "SESSION", "CREATED", "FIRST", "", "SECOND", "", "STATE",
            "RESULT");
        return;
    }
    bool valid = strcmp(string_at(row, "state"), "valid") == 0;
    char remark[80];
    if (item_at(row, "unclaimed"))
        snprintf(remark, sizeof remark, "%s, unclaimed", string_at(row, "unclaimed"));
    else
        snprintf(remark, sizeof remark, "%s", string_at(row, "judgement.reason"));
    say(stdout, SESSION_ROW, string_at(row, "session"),
        spell_time(number_at(row, "created_at")).text, string_at(row, "players.first.pubkey"),
        string_at(row, "players.first.variant"), string_at(row, "players.second.pubkey"),
        string_at(row, "players.second.variant"), string_at(row, "state"),
        valid ? spell_verdict(item_at(row, "judgement.claimed")).text : remark);
}

static void print_conclusion(const cJSON *row)
{
    if (!row) {
        say(stdout, CONCLUSION_ROW, "CONCLUSION", "TIME", "SESSION", "SIGNER", "STATE", "REASON",
            "CLAIM");
        return;
    }
    long long when = item_at(row, "created_at") ? number_at(row, "created_at") : time(NULL);
    say(stdout, CONCLUSION_ROW, string_at(row, "conclusion"), spell_time(when).text,
        string_at(row, "session"), string_at(row, "signer"), string_at(row, "state"),
        string_at(row, "reason"), spell_verdict(item_at(row, "claimed")).text);
}

static void print_game(const cJSON *row)
{
    if (!row) {
        say(stdout, GAME_ROW, "SESSION", "STARTED", "FIRST", "", "SECOND", "", "CADENCE", "STATE",
            "RESULT");
        return;
    }
    bool concluded = strcmp(string_at(row, "state"), "concluded") == 0;
    say(stdout, GAME_ROW, string_at(row, "session"), spell_time(number_at(row, "started_at")).text,
        string_at(row, "players.first.pubkey"), string_at(row, "players.first.variant"),
        string_at(row, "players.second.pubkey"), string_at(row, "players.second.variant"),
        string_at(row, "cadence"), string_at(row, "state"),
        item_at(row, "result") ? spell_verdict(row).text
                               : string_at(row, concluded ? "judgement.reason" : "status"));
}

static void print_standing(const cJSON *row)
{
    if (!row) {
        say(stdout, " RANK  PLAYER         POINTS   GAMES    WINS   DRAWS  LOSSES  NAME");
        return;
    }
    say(stdout, "%5lld  %-12.12s  %7.1f %7lld %7lld %7lld %7lld  %s", number_at(row, "rank"),
        string_at(row, "pubkey"), cJSON_GetNumberValue(item_at(row, "points")),
        number_at(row, "games"), number_at(row, "wins"), number_at(row, "draws"),
        number_at(row, "losses"), string_at(row, "name"));
}

/* With no word, it adds nothing. */
static void add_game_filter(struct link *link, const char *name, const char *word, bool taken)
{
    struct game_filter filter = {0};
    const char *fault = word ? game_filter_set(&filter, text_of(name), text_of(word)) : NULL;
    if (word && !taken)
        link_fail(link, EXIT_USAGE, "--%s is for `sankictl games` and `sankictl standings`", name);
    if (fault)
        link_fail(link, EXIT_USAGE, "--%s: %s", name, fault);
    link_add_string(link, name, word);
}

static void check_state(struct link *link, const char *state, bool may_be_open)
{
    bool known = !state || (may_be_open && strcmp(state, "open") == 0);
    for (int each = 0; each < STATE_COUNT && !known; each++)
        known = strcmp(state, state_name(each)) == 0;
    if (!known)
        link_fail(link, EXIT_USAGE, "--state takes %svalid, invalid, pending or unverifiable",
                  may_be_open ? "open, " : "");
}

static void check_reason(struct link *link, const char *reason, bool taken)
{
    struct buffer names = {0};
    bool known = !reason;
    for (int each = 0; each < REASON_COUNT && !known; each++) {
        known = strcmp(reason, reason_name(each)) == 0;
        buffer_printf(&names, "%s%s", each ? ", " : "", reason_name(each));
    }
    if (reason && !taken)
        link_fail(link, EXIT_USAGE, "--reason is for `sankictl conclusions`");
    if (!known)
        link_fail(link, EXIT_USAGE, "--reason takes one of: %s", buffer_string(&names));
    buffer_finish(&names);
}

static int list(const struct command *command, const char *verb, void (*print)(const cJSON *))
{
    struct link link = link_of(command);
    struct {
        const char *player, *state, *reason, *since, *until, *limit, *variant, *cadence, *rules;
        bool all;
    } given = {0};
    const struct word_option options[] = {{"--player", &given.player, NULL},
                                          {"--state", &given.state, NULL},
                                          {"--reason", &given.reason, NULL},
                                          {"--since", &given.since, NULL},
                                          {"--until", &given.until, NULL},
                                          {"--limit", &given.limit, NULL},
                                          {"--variant", &given.variant, NULL},
                                          {"--cadence", &given.cadence, NULL},
                                          {"--rules", &given.rules, NULL},
                                          {"--all", NULL, &given.all},
                                          {0}};
    words_read(&link, command, options, 0, 0);
    bool of_games = print == print_game || print == print_standing;
    check_state(&link, of_games ? NULL : given.state, print == print_session);
    check_reason(&link, given.reason, print == print_conclusion);
    int64_t left = given.all ? INT64_MAX : LISTED_USUALLY;
    if (given.limit && (!value_count(&left, given.limit) || left == 0))
        link_fail(&link, EXIT_USAGE, "--limit takes a number from 1; --all lists everything");
    int64_t since = words_time(&link, given.since);
    int64_t until = words_time(&link, given.until);
    int64_t after = -1;
    do {
        link_begin(&link, verb);
        words_add_id(&link, "player", NIP19_PUBKEY, given.player);
        if (of_games)
            add_game_filter(&link, "state", given.state, true);
        else
            link_add_string(&link, "state", given.state);
        add_game_filter(&link, "variant", given.variant, of_games);
        add_game_filter(&link, "cadence", given.cadence, of_games);
        add_game_filter(&link, "rules", given.rules, of_games);
        link_add_string(&link, "reason", given.reason);
        link_add_number(&link, "since", since);
        link_add_number(&link, "until", until);
        link_add_number(&link, "after", after);
        link_add_number(&link, "limit", left < LISTED_AT_ONCE ? left : LISTED_AT_ONCE);
        if (!link_send(&link) || !link_receive(&link))
            break;
        const cJSON *rows = link.json ? NULL : item_at(link_parse(&link), verb);
        if (link.json)
            link_print_list(&link);
        else if (after < 0)
            print(NULL);
        for (const cJSON *row = rows ? rows->child : NULL; row; row = row->next)
            print(row);
        until = link_next(&link, "until");
        after = link_next(&link, "after");
    } while (after >= 0 && (left -= LISTED_AT_ONCE) > 0);
    if (after >= 0 && !given.limit && link.status == EXIT_FINE && fflush(stdout) == 0)
        say(stderr, "These are the %s %d; --limit N or --all gives more.",
            print == print_standing ? "best" : "newest", LISTED_USUALLY);
    return link_finish(&link);
}

int verb_sessions(const struct command *command)
{
    return list(command, "sessions", print_session);
}

int verb_conclusions(const struct command *command)
{
    return list(command, "conclusions", print_conclusion);
}

int verb_games(const struct command *command)
{
    return list(command, "games", print_game);
}

int verb_standings(const struct command *command)
{
    return list(command, "standings", print_standing);
}

int verb_watch(const struct command *command)
{
    struct link link = link_of(command);
    const char *state = NULL;
    const struct word_option options[] = {{"--state", &state, NULL}, {0}};
    words_read(&link, command, options, 0, 0);
    check_state(&link, state, false);
    link_begin(&link, "watch");
    if (link_ask(&link) && !link.json)
        print_conclusion(NULL);
    link_be_patient(&link);
    while (fflush(stdout) == 0 && link_receive(&link)) {
        const cJSON *judgement = link_parse(&link);
        if (!judgement || (state && strcmp(state, string_at(judgement, "state")) != 0))
            continue;
        if (link.json)
            print_line(stdout, link.answer);
        else
            print_conclusion(judgement);
    }
    return link_finish(&link);
}
