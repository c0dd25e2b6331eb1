#include "cli/strfry/input.h"

enum member {
    EVENT = 1,
    RECEIVED_AT = 2,
    ID = 4,
    KIND = 8,
    ALL = 15,
    SPOILED = 16
};

static const char *past_string(const char *at, const char *end)
{
    while (at < end && (at = memchr(at, '"', (size_t)(end - at)))) {
        /* The opening quote stops this walk. */
        const char *run = at;
        while (run[-1] == '\\')
            run--;
        if ((at++ - run) % 2 == 0)
            return at;
    }
    return end;
}

/*
 * Passes a value unchecked. strfry relays depths that the strict reader refuses, and to lose the id
 * that follows them would let a stranger have the plugin restarted.
 */
static struct json pass_value(struct json *json)
{
    const char *start = json->at;
    const char *at = start;
    size_t depth = 0;
    while (at < json->end && (depth > 0 || (*at != ',' && *at != '}' && *at != ']'))) {
        char c = *at++;
        if (c == '"')
            at = past_string(at, json->end);
        else if (c == '[' || c == '{')
            depth++;
        else if (c == ']' || c == '}')
            depth--;
    }
    json->at = at;
    return json_of((struct text){start, (size_t)(at - start)});
}

static unsigned note(unsigned seen, enum member member, bool readable)
{
    return seen | member | (!readable || (seen & member) ? SPOILED : 0);
}

static bool read_number(struct json *value, uint64_t *number)
{
    return json_uint(value, number) && json_end(value);
}

static bool read_id(struct plugin_input *input, struct json *value)
{
    struct json_string id;
    if (!json_string(value, &id) || id.raw.size > INPUT_ID_MAX)
        return false;
    input->id = id;
    return true;
}

static unsigned read_event(struct plugin_input *input, struct json *json, unsigned seen)
{
    const char *start = json->at;
    struct json_string key;
    uint64_t kind = 0;
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key)) {
        struct json value = pass_value(json);
        if (json_string_is(key, "id"))
            seen = note(seen, ID, read_id(input, &value));
        else if (json_string_is(key, "kind"))
            seen = note(seen, KIND, read_number(&value, &kind));
    }
    input->kind = kind < UINT16_MAX ? (unsigned)kind : UINT16_MAX;
    input->event = (struct text){start, (size_t)(json->at - start)};
    return note(seen, EVENT, true);
}

bool input_read(struct plugin_input *input, struct text line)
{
    *input = (struct plugin_input){.line = line, .id.raw = text_of("")};
    struct json json = json_of(line);
    struct json_string key;
    struct json_string source;
    uint64_t time = 0;
    unsigned seen = 0;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        if (json_string_is(key, "event")) {
            seen = read_event(input, &json, seen);
            continue;
        }
        struct json value = pass_value(&json);
        if (json_string_is(key, "receivedAt"))
            seen = note(seen, RECEIVED_AT, read_number(&value, &time) && time <= UINT32_MAX);
        else if (json_string_is(key, "sourceType"))
            input->verified = json_string(&value, &source) &&
                              (json_string_is(source, "IP4") || json_string_is(source, "IP6"));
    }
    input->received_at = (int64_t)(time & UINT32_MAX);
    return json_end(&json) && seen == ALL;
}
