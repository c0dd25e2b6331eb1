#include "kernel/rules/canonical_json.h"

#include <stdlib.h>

struct writer {
    struct json *json;
    struct buffer *out;
    struct buffer members; /* a stack of struct member, for the objects that are open */
    struct buffer scratch;
};

struct member {
    const char *bytes; /* set for sorting, once the output has stopped moving */
    size_t at, key_size, size;
};

bool json_integer(struct json *json, struct text *spelling)
{
    *spelling = text_of("0");
    if (json_peek(json) != JSON_NUMBER)
        return json_fail(json, "expected a number");
    const char *start = json->at;
    if (!json_skip(json, 0))
        return false;
    struct text number = {start, (size_t)(json->at - start)};
    bool whole = !text_is(number, "-0");
    for (size_t i = 1; i < number.size; i++)
        whole &= number.bytes[i] >= '0' && number.bytes[i] <= '9';
    *spelling = number;
    return whole || json_fail(json, "a number has a fraction or an exponent, or is -0");
}

static void write_string(struct writer *writer, struct json_string string)
{
    buffer_clear(&writer->scratch);
    char *room = buffer_room(&writer->scratch, string.raw.size);
    if (room)
        buffer_add_json_string(writer->out, json_value(string, room, string.raw.size));
    else
        writer->out->failed = true;
}

static int compare_keys(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    int order = memcmp(a->bytes + 1, b->bytes + 1,
                       (a->key_size < b->key_size ? a->key_size : b->key_size) - 2);
    return order ? order : (a->key_size > b->key_size) - (a->key_size < b->key_size);
}

/* Puts the members that end the output in order. */
static void sort_members(struct writer *writer, struct member *members, size_t count)
{
    struct buffer *out = writer->out;
    size_t start = members[0].at;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        members[i].bytes = out->bytes + members[i].at;
        sorted &= i == 0 || compare_keys(&members[i - 1], &members[i]) < 0;
    }
    if (sorted)
        return;
    qsort(members, count, sizeof *members, compare_keys);
    buffer_clear(&writer->scratch);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && compare_keys(&members[i - 1], &members[i]) == 0)
            json_fail(writer->json, "an object has a duplicated member");
        buffer_add(&writer->scratch, ",", i > 0);
        buffer_add(&writer->scratch, members[i].bytes, members[i].size);
    }
    out->size = start;
    buffer_add(out, writer->scratch.bytes, writer->scratch.size);
    out->failed |= writer->scratch.failed;
}

static void write_value(struct writer *writer, unsigned depth);

static void write_object(struct writer *writer, unsigned depth)
{
    struct buffer *out = writer->out;
    size_t base = writer->members.size;
    size_t count = 0;
    struct json_string key;
    buffer_add_char(out, '{');
    for (bool more = json_object(writer->json, &key); more;
         more = json_next_member(writer->json, &key)) {
        buffer_add(out, ",", count++ > 0);
        struct member member = {.at = out->size};
        write_string(writer, key);
        member.key_size = out->size - member.at;
        buffer_add_char(out, ':');
        write_value(writer, depth);
        member.size = out->size - member.at;
        buffer_add(&writer->members, &member, sizeof member);
    }
    out->failed |= writer->members.failed;
    if (count > 1 && !out->failed)
        sort_members(writer, (void *)(writer->members.bytes + base), count);
    writer->members.size = base;
    buffer_add_char(out, '}');
}

static void write_value(struct writer *writer, unsigned depth)
{
    struct json *json = writer->json;
    enum json_type type = json_peek(json);
    struct text text = {json->at, 0};
    struct json_string string;
    if (type == JSON_OBJECT && depth > 0) {
        write_object(writer, depth - 1);
    } else if (type == JSON_ARRAY && depth > 0) {
        size_t count = 0;
        buffer_add_char(writer->out, '[');
        for (bool more = json_array(json); more; more = json_next_element(json)) {
            buffer_add(writer->out, ",", count++ > 0);
            write_value(writer, depth - 1);
        }
        buffer_add_char(writer->out, ']');
    } else if (type == JSON_STRING) {
        if (json_string(json, &string))
            write_string(writer, string);
    } else if (type == JSON_NUMBER ? json_integer(json, &text) : json_skip(json, 0)) {
        buffer_add(writer->out, text.bytes, (size_t)(json->at - text.bytes));
    }
}

bool canonical_json(struct json *json, struct buffer *out)
{
    struct writer writer = {.json = json, .out = out};
    write_value(&writer, JSON_DEPTH_MAX);
    buffer_finish(&writer.members);
    buffer_finish(&writer.scratch);
    return out->failed ? json_fail(json, "out of memory") : json_end(json);
}
