/* The one spelling of a JSON document that digests are taken of. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

enum {
    JSON_DEPTH_MAX = 8
};

/*
 * Appends the whole of `json` with sorted members, no white space and the fewest escapes. A
 * duplicated member, a number that is not an integer or nesting past JSON_DEPTH_MAX is a fault.
 */
bool canonical_json(struct json *json, struct buffer *out);

/* Reads an integer of any size, as it is spelled. */
bool json_integer(struct json *json, struct text *spelling);
