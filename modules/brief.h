/* A query that owns what it points to, with a digest of all that each answer depends on. */
#pragma once

#include "validator/kernel_query.h"

struct brief {
    struct kernel_query query;
    struct id *keys; /* one for each question */
    struct buffer position, periods, plies, contents;
};

/* Plies after the last cutoff are left out. NULL when out of memory. */
struct brief *brief_create(const struct kernel_query *query);
void brief_destroy(struct brief *brief); /* NULL is fine */

/* The bytes that the copied game takes. */
size_t brief_size(const struct brief *brief);

/* Frees the game, and keeps the answers. */
void brief_shrink(struct brief *brief);

/* Takes over the answers to the questions that both share. Returns how many are still open. */
size_t brief_recall(struct brief *brief, const struct brief *earlier);
