/* The filters that we ask with: compact, and easy to cut into parts that together find the same. */
#pragma once

#include "nostr/event.h"

/* A set of Sanki's kinds. The empty set leaves the kind open. */
enum {
    KINDS_ATTESTATION = 1 << 0,
    KINDS_DELETION = 3 << 1,
    KINDS_RULE_SYSTEM = 1 << 7,
    KINDS_GAME_SESSION = 1 << 12,
    KINDS_SETUP = 0xf << 7 | KINDS_GAME_SESSION,
    KINDS_PLY = 1 << 13,
    KINDS_CONCLUSION = 1 << 15,
    KINDS_UNATTESTED = KINDS_SETUP | KINDS_PLY | KINDS_CONCLUSION,
    KINDS_SANKI = KINDS_UNATTESTED | KINDS_ATTESTATION
};

#define FOREVER UINT64_MAX

enum list {
    LIST_IDS,
    LIST_SUBJECTS, /* "#e" */
    LIST_AUTHORS,
    LIST_COUNT
};

/* Sorted, distinct ids in a pool, which is a buffer of struct id. An empty one is not given. */
struct slice {
    size_t start, count;
};

struct selection {
    unsigned kinds;
    struct slice lists[LIST_COUNT];
    uint64_t since, until;
};

/* Makes a slice of the ids added to the pool since it held `size` bytes. */
struct slice slice_close(struct buffer *pool, size_t size);

static inline struct id *slice_ids(struct slice slice, const struct buffer *pool)
{
    return (struct id *)pool->bytes + slice.start;
}

/* NULL when it is not there. */
const struct id *slice_find(struct slice slice, const struct buffer *pool, const struct id *id);

/* Appends the JSON object. A `limit` of 0 is left out. */
void selection_write(const struct selection *selection, const struct buffer *pool, uint64_t limit,
                     struct buffer *out);

bool selection_matches(const struct selection *selection, const struct buffer *pool,
                       const struct event *event);

size_t selection_value_count(const struct selection *selection);

/* Moves half of its longest list, or else of its kinds, to `other`. False when it is too narrow. */
bool selection_split(struct selection *selection, struct selection *other);
