/* The filters that we ask with: compact, and easy to cut into parts that together find the same. */
#pragma once

#include "nostr/event.h"

/* A set of the kinds that we read. The empty set leaves the kind open. */
enum {
    KINDS_ATTESTATION = 1 << 0,
    KINDS_DELETION = 3 << 1, /* NIP-09's and NIP-62's */
    KINDS_RULE_SYSTEM = 1 << 3,
    KINDS_FOUNDING = 7 << 4, /* with Open Challenges */
    KINDS_GAME_SESSION = 1 << 7,
    KINDS_PLY = 1 << 8,
    KINDS_CONCLUSION = 1 << 9,

    KINDS_OF_SESSIONS = KINDS_GAME_SESSION | KINDS_PLY | KINDS_CONCLUSION,
    KINDS_WINDOWED = KINDS_FOUNDING | KINDS_OF_SESSIONS, /* a clock checks their dates */
    KINDS_UNATTESTED = KINDS_RULE_SYSTEM | KINDS_WINDOWED,
    KINDS_SANKI = KINDS_UNATTESTED | KINDS_ATTESTATION
};

/* The set of just that kind; empty for one that we don't read. */
unsigned kinds_of(unsigned kind);
size_t kinds_count(unsigned kinds);

/* The `most` highest of them. */
unsigned kinds_trim(unsigned kinds, size_t most);

/* The number of the highest. */
unsigned kinds_highest(unsigned kinds);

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

/* The second leaves `since` and `until` aside. */
bool selection_matches(const struct selection *selection, const struct buffer *pool,
                       const struct event *event);
bool selection_matches_undated(const struct selection *selection, const struct buffer *pool,
                               const struct event *event);

/* The length of its longest list. */
size_t selection_width(const struct selection *selection);

/* Each moves half of something to `other`, and returns false when there is too little of it. */
bool selection_halve_list(struct selection *selection, enum list list, struct selection *other);
bool selection_halve_kinds(struct selection *selection, struct selection *other);

/* Splits it in two if it has more values in a list, or more kinds, than that. */
bool selection_fit(struct selection *selection, size_t values, size_t kinds,
                   struct selection *other);
