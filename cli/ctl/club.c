/* member, and rules add. */
#include "cli/ctl/dump_reader.h"
#include "cli/ctl/fetch.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "validator/forms.h"
#include "validator/library.h"

#include <limits.h>

static void list_members(struct link *link)
{
    link_begin(link, "members");
    const cJSON *answer = link_ask_for_people(link);
    const cJSON *member;
    cJSON_ArrayForEach(member, item_at(answer, "members"))
        say(stdout, "%s  %s%s", spell_key(string_at(member, "player")).text,
            string_at(member, "player"),
            cJSON_IsTrue(item_at(member, "configured")) ? "  in the configuration" : "");
    if (answer && cJSON_GetArraySize(item_at(answer, "members")) == 0)
        say(stderr, "The club has no members, so anyone can start a game.");
}

static void set_member(struct link *link, bool member, const char *key)
{
    static const char *const outcomes[2][2] = {
        {"was no member", "is no longer a member; its running games go on"},
        {"was a member already", "is a member; only members can start games"}};
    link_begin(link, member ? "add_member" : "remove_member");
    words_add_id(link, "player", NIP19_PUBKEY, key);
    const cJSON *answer = link_ask_for_people(link);
    if (answer)
        say(stdout, "%s %s", spell_key(string_at(answer, "player")).text,
            outcomes[member][cJSON_IsTrue(item_at(answer, "changed"))]);
    if (cJSON_IsTrue(item_at(answer, "open")))
        say(stdout, "The club has no members now, so anyone can start a game.");
}

int verb_member(const struct command *command)
{
    struct link link = link_of(command);
    int count = words_read(&link, command, NULL, 0, INT_MAX);
    struct text action = text_of(count > 0 ? command->words[0] : "list");
    if (text_is(action, "list") && count <= 1)
        list_members(&link);
    else if (count < 2 || (!text_is(action, "add") && !text_is(action, "remove")))
        link_fail(&link, EXIT_USAGE, "write `member add KEY...` or `member remove KEY...`");
    for (int i = 1; i < count; i++)
        set_member(&link, text_is(action, "add"), command->words[i]);
    return link_finish(&link);
}

struct addition {
    struct link link;
    char club[RELAY_URL_MAX];
    const struct id *wanted; /* NULL: any */
    size_t count;
};

static bool add_rule_system(struct addition *addition, const struct event *event)
{
    struct link *link = &addition->link;
    struct id_hex id = id_hex(&event->id);
    struct rule_system system;
    const char *fault = event->kind == KIND_RULE_SYSTEM ? rule_system_read(&system, event)
                                                        : "it is of another kind";
    if (fault)
        return link_fail(link, EXIT_ERROR, "%s is no Rule System event: %s", id.text, fault);
    link_begin(link, "import");
    link_add_string(link, "relay", addition->club);
    buffer_add_string(&link->request, ",\"events\":[");
    event_write(event, &link->request);
    buffer_add_char(&link->request, ']');
    const cJSON *refused = cJSON_GetArrayItem(item_at(link_ask(link), "refused"), 0);
    if (refused)
        link_fail(link, EXIT_ERROR, "%s was not stored: %s", id.text,
                  string_at(refused, "outcome"));
    link_begin(link, "keep_rules");
    link_add_string(link, "target", id.text);
    if (link_ask_for_people(link))
        say(stdout, "the club now serves the Rule System %s", id.text);
    addition->count++;
    return link->status == EXIT_FINE;
}

static bool take_event(void *context, const struct event *event, struct dump_place place)
{
    struct addition *addition = context;
    (void)place;
    bool wanted =
        addition->wanted ? id_equal(addition->wanted, &event->id) : event->kind == KIND_RULE_SYSTEM;
    return !wanted || add_rule_system(addition, event);
}

static void add_from_file(struct addition *addition, const char *path)
{
    struct dump_reader reader = {
        .take = take_event, .context = addition, .damage = damage_create()};
    if (!reader.damage || !dump_read(&reader, path) || addition->count == 0)
        link_fail(&addition->link, EXIT_ERROR, "%s gives no%s Rule System event that is whole",
                  path, addition->wanted ? " such" : "");
    damage_destroy(reader.damage);
}

static const struct id *reference_in(const struct library *library)
{
    size_t i = 0;
    while (library_rules(library, i)->manifest)
        i++;
    return &library_rules(library, i)->id;
}

static void add_from_relay(struct addition *addition, const struct relay_url *url)
{
    struct library *library = library_create();
    struct event event = {0};
    struct buffer text = {0};
    struct fetch_failure failure = {0};
    if (!library)
        link_fail(&addition->link, EXIT_ERROR, "out of memory");
    else if (fetch_event(url, addition->wanted ? addition->wanted : reference_in(library), &event,
                         &text, &failure))
        add_rule_system(addition, &event);
    else
        link_fail(&addition->link, EXIT_ERROR, "%s", failure.text);
    library_release(library);
    event_finish(&event);
    buffer_finish(&text);
}

static bool find_club(struct addition *addition)
{
    link_begin(&addition->link, "status");
    const cJSON *status = link_ask(&addition->link);
    snprintf(addition->club, sizeof addition->club, "%s", string_at(status, "feed.url"));
    return cJSON_IsTrue(item_at(status, "club")) ||
           link_fail(&addition->link, EXIT_ERROR,
                     "this sankid is no club, so it serves no Rule System; `import` stores one");
}

int verb_add_rules(const struct command *command)
{
    struct addition addition = {.link = link_of(command)};
    struct relay_url url;
    struct id id;
    int count = words_read(&addition.link, command, NULL, 2, 3);
    if (count == 3 && !nip19_parse(&id, NIP19_EVENT, text_of(command->words[2])))
        link_fail(&addition.link, EXIT_USAGE, "give the whole id: hex, a note or an nevent");
    addition.wanted = count == 3 ? &id : NULL;
    if (!find_club(&addition))
        return link_finish(&addition.link);
    if (relay_url_parse(&url, text_of(command->words[1])))
        add_from_relay(&addition, &url);
    else
        add_from_file(&addition, command->words[1]);
    return link_finish(&addition.link);
}
