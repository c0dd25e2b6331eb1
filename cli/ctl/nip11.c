/* sankictl nip11: strfry can't advertise the plugin's window, so a proxy serves its document. */
#include "cli/ctl/fetch.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "validator/kinds.h"

#include <stdlib.h>

/* The relay with the plugin that has that name, or the only one if `name` is NULL. */
static const cJSON *choose_relay(struct link *link, const char *name)
{
    struct relay_url url;
    const char *public_url = name && relay_url_parse(&url, text_of(name)) ? url.name : "";
    const cJSON *chosen = NULL;
    const cJSON *relay;
    bool named = false;
    link_begin(link, "relays");
    const cJSON *relays = item_at(link_ask(link), "relays");
    cJSON_ArrayForEach(relay, relays)
    {
        if (name && strcmp(string_at(relay, "name"), name) != 0 &&
            strcmp(string_at(relay, "public_url"), public_url) != 0)
            continue;
        named = true;
        if (number_at(relay, "plugin.past") <= 0)
            continue;
        if (chosen)
            link_fail(link, EXIT_USAGE, "several relays have the plugin, so name one");
        chosen = relay;
    }
    if (!named)
        link_fail(link, EXIT_ERROR, "sankid follows no relay%s%s", name ? " called " : "",
                  name ? name : "");
    /* Whoever reads a window relies on it, so none is advertised on trust. */
    if (!chosen)
        link_fail(link, EXIT_ERROR,
                  "sankid has not seen the plugin yet. strfry starts it for the first event that it"
                  " receives: post any note, and try again in a few seconds");
    return link->status == EXIT_FINE ? chosen : NULL;
}

/* The members that `limitation` must have. */
static cJSON *window_of(const cJSON *relay)
{
    static const int kinds[] = {KIND_OPEN_CHALLENGE, KIND_PAIRING, KIND_DIRECT_CHALLENGE,
                                KIND_GAME_SESSION,   KIND_PLY,     KIND_CONCLUSION};
    cJSON *window = cJSON_CreateObject();
    cJSON_AddNumberToObject(window, "created_at_lower_limit",
                            (double)number_at(relay, "plugin.past"));
    cJSON_AddNumberToObject(window, "created_at_upper_limit",
                            (double)number_at(relay, "plugin.future"));
    cJSON_AddItemToObject(window, "created_at_window_kinds",
                          cJSON_CreateIntArray(kinds, COUNT_OF(kinds)));
    return window;
}

static cJSON *fetch_document(struct link *link, const char *address)
{
    struct relay_url url;
    struct buffer text = {0};
    cJSON *document = NULL;
    if (relay_url_parse(&url, text_of(address)) && fetch_nip11(link, &url, &text))
        document = cJSON_Parse(buffer_string(&text));
    if (!cJSON_IsObject(document))
        link_fail(link, EXIT_ERROR, "%s gives no NIP-11 document", address);
    buffer_finish(&text);
    return document;
}

static void print_with_window(struct link *link, cJSON *document, const cJSON *window)
{
    cJSON *limitation = cJSON_GetObjectItemCaseSensitive(document, "limitation");
    if (!cJSON_IsObject(limitation)) {
        cJSON_DeleteItemFromObjectCaseSensitive(document, "limitation");
        limitation = cJSON_AddObjectToObject(document, "limitation");
    }
    const cJSON *member;
    cJSON_ArrayForEach(member, window)
    {
        cJSON_DeleteItemFromObjectCaseSensitive(limitation, member->string);
        cJSON_AddItemToObject(limitation, member->string, cJSON_Duplicate(member, true));
    }
    char *printed = cJSON_PrintUnformatted(document);
    if (printed)
        print_line(stdout, text_of(printed));
    else
        link_fail(link, EXIT_ERROR, "out of memory");
    free(printed);
}

static bool lists(const cJSON *array, const cJSON *wanted)
{
    const cJSON *each;
    cJSON_ArrayForEach(each, array) if (cJSON_Compare(each, wanted, true)) return true;
    return false;
}

/* A list may be in any order. */
static bool agrees(const cJSON *given, const cJSON *wanted)
{
    const cJSON *each;
    if (!cJSON_IsArray(wanted))
        return cJSON_Compare(given, wanted, true);
    cJSON_ArrayForEach(each, wanted) if (!lists(given, each)) return false;
    return cJSON_IsArray(given) && cJSON_GetArraySize(given) == cJSON_GetArraySize(wanted);
}

static void check(struct link *link, const char *url, const cJSON *document, const cJSON *window)
{
    bool right = true;
    const cJSON *wanted;
    cJSON_ArrayForEach(wanted, window)
    {
        const cJSON *given = item_at(item_at(document, "limitation"), wanted->string);
        if (agrees(given, wanted))
            continue;
        char *theirs = cJSON_PrintUnformatted(given);
        char *ours = cJSON_PrintUnformatted(wanted);
        say(stderr, "%s is %s, but should be %s", wanted->string, theirs ? theirs : "absent",
            ours ? ours : "?");
        free(theirs);
        free(ours);
        right = false;
    }
    if (!right)
        link_fail(link, EXIT_ERROR,
                  "%s does not advertise its plugin's window: have the proxy serve what `sankictl "
                  "nip11` prints",
                  url);
    else if (!link->json)
        say(stdout, "%s advertises its plugin's window.", url);
}

int verb_nip11(const struct command *command)
{
    struct link link = link_of(command);
    bool checks = false;
    int count =
        words_read(&link, command, (struct word_option[]){{"--check", NULL, &checks}, {0}}, 0, 1);
    const cJSON *relay = choose_relay(&link, count > 0 ? command->words[0] : NULL);
    if (!relay)
        return link_finish(&link);
    const char *url = string_at(relay, checks ? "public_url" : "url");
    cJSON *document = fetch_document(&link, url);
    cJSON *window = window_of(relay);
    if (link.status == EXIT_FINE && checks)
        check(&link, url, document, window);
    else if (link.status == EXIT_FINE)
        print_with_window(&link, document, window);
    cJSON_Delete(window);
    cJSON_Delete(document);
    return link_finish(&link);
}
