/* sankictl nip11: strfry can't advertise the plugin's window, so a proxy serves its document. */
#include "cli/ctl/nip11.h"

#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"

#include <stdlib.h>

bool nip11_plugin_window(const cJSON *relay, struct window *window)
{
    *window = (struct window){.back = number_at(relay, "plugin.past"),
                              .ahead = number_at(relay, "plugin.future")};
    return window->back > 0;
}

/* The relay with the plugin that has that name, or the only one if `name` is NULL. */
static const cJSON *choose_relay(struct link *link, const char *name, struct window *window)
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
        struct window its;
        if (!nip11_plugin_window(relay, &its))
            continue;
        if (chosen)
            link_fail(link, EXIT_USAGE, "several relays have the plugin, so name one");
        chosen = relay;
        *window = its;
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
static cJSON *limits_of(struct window window)
{
    struct buffer json = {0};
    buffer_add_char(&json, '{');
    window_write(window, &json);
    buffer_add_char(&json, '}');
    cJSON *limits = cJSON_Parse(buffer_string(&json));
    buffer_finish(&json);
    return limits;
}

static void fail_for(struct fetch_failure *failure, const char *url, const char *fault,
                     const char *details)
{
    failure->answered = true;
    snprintf(failure->text, sizeof failure->text, "%s %s%s", url, fault, details);
}

static cJSON *fetch_document(const char *address, struct fetch_failure *failure)
{
    struct relay_url url;
    struct buffer text = {0};
    cJSON *document = NULL;
    if (relay_url_parse(&url, text_of(address)) && fetch_nip11(&url, &text, failure))
        document = cJSON_Parse(buffer_string(&text));
    buffer_finish(&text);
    if (cJSON_IsObject(document))
        return document;
    if (!failure->text[0])
        fail_for(failure, address, "gives no NIP-11 document", "");
    cJSON_Delete(document);
    return NULL;
}

static void print_with_window(struct link *link, cJSON *document, struct window window)
{
    cJSON *limits = limits_of(window);
    cJSON *limitation = cJSON_GetObjectItemCaseSensitive(document, "limitation");
    if (!cJSON_IsObject(limitation)) {
        cJSON_DeleteItemFromObjectCaseSensitive(document, "limitation");
        limitation = cJSON_AddObjectToObject(document, "limitation");
    }
    const cJSON *member;
    cJSON_ArrayForEach(member, limits)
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
    cJSON_Delete(limits);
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

static void list_differences(const cJSON *document, struct window window, struct buffer *out)
{
    cJSON *limits = limits_of(window);
    const cJSON *wanted;
    cJSON_ArrayForEach(wanted, limits)
    {
        const cJSON *given = item_at(item_at(document, "limitation"), wanted->string);
        if (agrees(given, wanted))
            continue;
        char *theirs = cJSON_PrintUnformatted(given);
        char *ours = cJSON_PrintUnformatted(wanted);
        buffer_printf(out, "%s %s is %.80s, but should be %s", out->size > 0 ? ";" : ":",
                      wanted->string, theirs ? theirs : "absent", ours ? ours : "?");
        free(theirs);
        free(ours);
    }
    cJSON_Delete(limits);
}

bool nip11_check(const char *url, struct window window, const char *self,
                 struct fetch_failure *failure)
{
    cJSON *document = fetch_document(url, failure);
    if (!document)
        return false;
    struct buffer differences = {0};
    list_differences(document, window, &differences);
    if (self && strcmp(string_at(document, "self"), self) != 0)
        fail_for(failure, url, "gives another relay's NIP-11 document, without our key", "");
    else if (differences.size > 0)
        fail_for(failure, url, "does not advertise its time window", buffer_string(&differences));
    buffer_finish(&differences);
    cJSON_Delete(document);
    return !failure->text[0];
}

int verb_nip11(const struct command *command)
{
    struct link link = link_of(command);
    struct fetch_failure failure = {0};
    struct window window = {0};
    bool checks = false;
    int count =
        words_read(&link, command, (struct word_option[]){{"--check", NULL, &checks}, {0}}, 0, 1);
    const cJSON *relay = choose_relay(&link, count > 0 ? command->words[0] : NULL, &window);
    if (!relay)
        return link_finish(&link);
    const char *url = string_at(relay, checks ? "public_url" : "url");
    cJSON *document = checks ? NULL : fetch_document(url, &failure);
    if (document)
        print_with_window(&link, document, window);
    else if (!checks || !nip11_check(url, window, NULL, &failure))
        link_fail(&link, EXIT_ERROR, "%s%s", failure.text,
                  checks && failure.answered ? ". Have the proxy serve what `sankictl nip11` prints"
                                             : "");
    else if (!link.json)
        say(stdout, "%s advertises its plugin's window.", url);
    cJSON_Delete(document);
    return link_finish(&link);
}
