#include "daemon/admin/arguments.h"

/* clang-format off */
#define MEMBER(name, type) {#name, type, offsetof(struct arguments, name)}
/* clang-format on */

static const struct member {
    const char *name;
    enum json_type type;
    size_t offset;
} members[] = {
    MEMBER(variant, JSON_STRING), MEMBER(cadence, JSON_STRING), MEMBER(rules, JSON_STRING),
    MEMBER(id, JSON_NUMBER),      MEMBER(verb, JSON_STRING),    MEMBER(target, JSON_STRING),
    MEMBER(player, JSON_STRING),  MEMBER(state, JSON_STRING),   MEMBER(relay, JSON_STRING),
    MEMBER(ids, JSON_ARRAY),      MEMBER(event, JSON_OBJECT),   MEMBER(events, JSON_ARRAY),
    MEMBER(since, JSON_NUMBER),   MEMBER(until, JSON_NUMBER),   MEMBER(limit, JSON_NUMBER),
    MEMBER(after, JSON_NUMBER),   MEMBER(last, JSON_NUMBER),    MEMBER(story, JSON_BOOL),
    MEMBER(published, JSON_BOOL), MEMBER(confirmed, JSON_BOOL), MEMBER(undo, JSON_BOOL),
    MEMBER(brief, JSON_BOOL),     MEMBER(pgn, JSON_BOOL),       MEMBER(reason, JSON_STRING),
};

struct reading {
    struct arguments *arguments;
    struct json json;
    size_t unescaped;
};

static void read_string(struct reading *reading, struct text *value)
{
    struct json_string string;
    if (!json_string(&reading->json, &string))
        return;
    *value = json_value(string, reading->arguments->unescaped + reading->unescaped,
                        sizeof reading->arguments->unescaped - reading->unescaped);
    if (!value->bytes)
        json_fail(&reading->json, "the string is too long");
    else if (string.escaped)
        reading->unescaped += value->size;
}

static void read_value(struct reading *reading, const struct member *member)
{
    struct json *json = &reading->json;
    void *value = (char *)reading->arguments + member->offset;
    uint64_t number;
    if (json_peek(json) != member->type) {
        json_fail(json, "the value is of the wrong type");
    } else if (member->type == JSON_STRING) {
        read_string(reading, value);
    } else if (member->type == JSON_BOOL) {
        json_bool(json, value);
    } else if (member->type == JSON_NUMBER) {
        if (json_uint(json, &number) && (number <= INT64_MAX || json_fail(json, "it is too large")))
            *(int64_t *)value = (int64_t)number;
    } else {
        const char *start = json->at;
        if (json_skip(json, JSON_SKIP_DEPTH_MAX))
            *(struct text *)value = (struct text){start, (size_t)(json->at - start)};
    }
}

bool arguments_read(struct arguments *arguments, struct text line, struct buffer *error)
{
    *arguments = (struct arguments){
        .id = -1, .since = -1, .until = -1, .limit = -1, .after = -1, .last = -1};
    struct reading reading = {arguments, json_of(line), 0};
    struct json *json = &reading.json;
    struct json_string key;
    struct text unknown = {0};
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key)) {
        const struct member *member = members;
        while (member < members + COUNT_OF(members) && !json_string_is(key, member->name))
            member++;
        if (member == members + COUNT_OF(members)) {
            /* Read on, so that the answer can carry the id. */
            unknown = key.raw;
            json_skip(json, JSON_SKIP_DEPTH_MAX);
            continue;
        }
        read_value(&reading, member);
        if (json->error) {
            buffer_printf(error, "%s: %s", member->name, json->error);
            return false;
        }
    }
    if (!json_end(json)) {
        buffer_printf(error, "a request is one JSON object on one line: %s", json->error);
    } else if (unknown.bytes) {
        buffer_add_string(error, "unknown member: ");
        buffer_add(error, unknown.bytes, unknown.size);
    } else if (!arguments->verb.bytes) {
        buffer_add_string(error, "the request has no verb");
    } else {
        return true;
    }
    return false;
}
