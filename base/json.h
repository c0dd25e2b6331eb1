/*
 * The strict JSON reader (RFC 8259, valid UTF-8, paired surrogates). It pulls values from the
 * text in order and allocates nothing. The first fault sets `error`, leaves `at` near it and makes
 * every later call return false. Duplicate members are the caller's to notice.
 *
 *     for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) ...
 *     for (bool more = json_array(&json); more; more = json_next_element(&json)) ...
 */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum {
    /* Above the 1,100 levels that strfry will store and serve. */
    JSON_SKIP_DEPTH_MAX = 4096
};

struct json {
    const char *at;
    const char *end;
    const char *error; /* a static phrase */
};

enum json_type {
    JSON_INVALID,
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
};

/* A checked string as spelled between its quotes. Without `escaped`, `raw` is its value. */
struct json_string {
    struct text raw;
    bool escaped;
};

static inline struct json json_of(struct text text)
{
    return (struct json){text.bytes, text.bytes + text.size, NULL};
}

/* Records a fault unless there is one already. Returns false. */
bool json_fail(struct json *json, const char *error);

/* What the next value starts as. Passes white space only. */
enum json_type json_peek(struct json *json);

/* Each returns true when a value is next, and false at the closing bracket or on a fault. */
bool json_object(struct json *json, struct json_string *key);
bool json_next_member(struct json *json, struct json_string *key);
bool json_array(struct json *json);
bool json_next_element(struct json *json);

bool json_string(struct json *json, struct json_string *string);
bool json_bool(struct json *json, bool *value);

/* Digits only: a sign, a fraction, an exponent or a value past 64 bits is a fault. */
bool json_uint(struct json *json, uint64_t *value);

/* Takes a null if one is next. Any other value is left unread, and is no fault. */
bool json_null(struct json *json);

/* Checks and passes any value that nests at most `depth` (up to JSON_SKIP_DEPTH_MAX) levels. */
bool json_skip(struct json *json, unsigned depth);

/* True when there was no fault and only white space is left. */
bool json_end(struct json *json);

/* Writes the value, at most raw.size bytes, and returns its size. */
size_t json_unescape(char *out, struct json_string string);

/* The value: `raw` itself, or decoded into `scratch`. Its `bytes` is NULL if it doesn't fit. */
struct text json_value(struct json_string string, char *scratch, size_t scratch_size);

bool json_string_is(struct json_string string, const char *value);

/* How many leading bytes are ASCII that a JSON string holds unescaped. */
size_t json_plain_run(struct text text);

/* Whether the text is exactly one JSON value. */
static inline bool json_is_valid(struct text text)
{
    struct json json = json_of(text);
    return json_skip(&json, JSON_SKIP_DEPTH_MAX) && json_end(&json);
}
