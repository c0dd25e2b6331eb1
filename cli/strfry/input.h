/* One line from strfry, read only as far as every event needs. */
#pragma once

#include "base/json.h"

enum {
    INPUT_ID_MAX = 4096 /* a longer id would not fit in an answer */
};

struct plugin_input {
    struct text line;
    struct text event;     /* its JSON */
    struct json_string id; /* as spelled; empty when there is none to echo */
    unsigned kind;         /* strfry's have 64 bits; those past 65535 all read as 65535 */
    int64_t received_at;
    bool verified; /* strfry has checked the id and the signature */
};

/* False when the line is no request; `id` may be known even so. */
bool input_read(struct plugin_input *input, struct text line);
