#include "nostr/relay_message.h"

#include <ctype.h>
#include <strings.h>

static enum relay_verb verb_named(struct json_string name)
{
    static const struct {
        const char *name;
        enum relay_verb verb;
    } verbs[] = {
        {"EVENT", RELAY_EVENT},     {"EOSE", RELAY_EOSE},       {"OK", RELAY_OK},
        {"CLOSED", RELAY_CLOSED},   {"NOTICE", RELAY_NOTICE},   {"AUTH", RELAY_AUTH},
        {"NEG-MSG", RELAY_NEG_MSG}, {"NEG-ERR", RELAY_NEG_ERR}, {"COUNT", RELAY_COUNT},
    };
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (json_string_is(name, verbs[i].name))
            return verbs[i].verb;
    return RELAY_OTHER;
}

static bool next(struct json *json)
{
    return json_next_element(json) || json_fail(json, "the message is too short");
}

/* Later NIPs may add elements. */
static bool pass_the_rest(struct json *json)
{
    while (json_next_element(json))
        json_skip(json, JSON_SKIP_DEPTH_MAX);
    return json_end(json);
}

static bool ends_like_an_event(const struct json *json, const char *start)
{
    const char *at = json->end;
    for (const char *wanted = "]}"; *wanted; wanted++) {
        while (at > start && isspace((uint8_t)at[-1]))
            at--;
        if (at == start || *--at != *wanted)
            return false;
    }
    return true;
}

static void read_date(struct relay_message *message, struct json json)
{
    struct json_string key;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        if (json_string_is(key, "created_at")) {
            message->dated = json_uint(&json, &message->created_at);
            return;
        }
        json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
}

static enum relay_verb read_event(struct relay_message *message, struct json *json,
                                  struct event *event)
{
    struct json start = *json;
    if (event_read(event, json)) {
        message->event_size = (size_t)(json->at - start.at);
        return pass_the_rest(json) ? RELAY_EVENT : RELAY_UNREADABLE;
    }
    if (json->error == event_out_of_memory)
        return RELAY_UNREADABLE;
    read_date(message, start);
    /* A message that was cut short may have been a true event. One with a bad string was not. */
    bool whole = ends_like_an_event(json, start.at) ||
                 (json_skip(&start, JSON_SKIP_DEPTH_MAX) && pass_the_rest(&start));
    return whole ? RELAY_BAD_EVENT : RELAY_UNREADABLE;
}

/* Looks ahead, so that hints of a wrong type are no fault. */
static void read_hints(struct relay_message *message, struct json json)
{
    if (!json_next_element(&json))
        return;
    for (bool more = json_array(&json); more; more = json_next_element(&json)) {
        struct json element = json;
        struct json_string hint;
        if (json_string(&element, &hint)) {
            message->finish |= json_string_is(hint, "finish");
            message->more |= json_string_is(hint, "more");
        }
        json_skip(&json, JSON_SKIP_DEPTH_MAX);
    }
    message->finish &= !message->more;
}

struct relay_message relay_message_read(struct text text, struct event *event)
{
    struct relay_message message = {.subject = {"", 0}, .text.raw = {"", 0}, .event = event};
    struct json json = json_of(text);
    struct json_string word;
    if (!json_array(&json) || !json_string(&json, &word))
        return message;
    enum relay_verb verb = verb_named(word);
    if (verb != RELAY_OTHER && verb != RELAY_NOTICE && verb != RELAY_AUTH) {
        if (!next(&json) || !json_string(&json, &word))
            return message;
        message.subject = word.raw;
    }

    bool reason_follows = false;
    switch (verb) {
    case RELAY_EVENT:
        if (next(&json))
            message.verb = read_event(&message, &json, event);
        return message;
    case RELAY_EOSE:
        read_hints(&message, json);
        break;
    case RELAY_OK:
        reason_follows = next(&json) && json_bool(&json, &message.accepted);
        break;
    case RELAY_CLOSED:
    case RELAY_NEG_ERR:
        reason_follows = true;
        break;
    case RELAY_NOTICE:
    case RELAY_AUTH:
    case RELAY_NEG_MSG:
        if (next(&json))
            json_string(&json, &message.text);
        break;
    default:
        break;
    }
    /* Relays leave out the reason, or give null. */
    bool ended = reason_follows && !json_next_element(&json);
    if (reason_follows && !ended && !json_null(&json))
        json_string(&json, &message.text);
    if (ended ? json_end(&json) : pass_the_rest(&json))
        message.verb = verb;
    return message;
}

bool relay_reason_is(const struct relay_message *message, const char *prefix)
{
    static const char strfry[] = "ERROR: ";
    struct text reason = message->text.raw;
    if (text_starts(reason, strfry))
        reason = (struct text){reason.bytes + strlen(strfry), reason.size - strlen(strfry)};
    return text_starts(reason, prefix);
}

bool relay_says_slow_down(const struct relay_message *message)
{
    static const char *const signs[] = {"rate-limit", "rate limit", "too fast", "slow down"};
    struct text said = message->text.raw;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        for (size_t at = 0, size = strlen(signs[i]); at + size <= said.size; at++)
            if (strncasecmp(said.bytes + at, signs[i], size) == 0)
                return true;
    return false;
}
