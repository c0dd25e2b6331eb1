/* One line of the admin protocol: see docs/admin-socket.md. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

/* What a request doesn't give is -1, false, or text whose `bytes` is NULL. */
struct arguments {
    int64_t id;
    struct text verb, target, player, state, reason, relay;
    struct text variant, cadence, rules;
    struct text ids, event, events; /* as JSON */
    int64_t since, until, limit, after, last;
    bool pgn, story, brief, published, confirmed, undo;

    char unescaped[1024]; /* private */
};

/* The request borrows from the line. False after appending the fault to `error`. */
bool arguments_read(struct arguments *arguments, struct text line, struct buffer *error);
