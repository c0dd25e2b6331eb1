/* The straight lines of the board. Nothing here depends on a rule system. */
#pragma once

#include "kernel/rules/token.h"

enum {
    LINES = 4,          /* a rank, a file and two diagonals */
    LINE_PATTERNS = 64, /* of the six inner squares; the ends hide nothing */
};

struct line {
    squares inner;
    uint64_t gather; /* multiplying by it brings the inner squares into the top six bits */
};

struct geometry {
    squares between[SQUARES][SQUARES]; /* ends excluded; none unless they share a line */
    struct line lines[SQUARES][LINES];
    squares shadows[SQUARES][LINES][LINE_PATTERNS];
};

/* Wants zeroed memory. */
void geometry_init(struct geometry *geometry);

/* The step that leads from one square to the other along a line, or 0. */
int geometry_step(unsigned from, unsigned to);
squares geometry_between(unsigned from, unsigned to);

static inline unsigned line_pattern(struct line line, squares occupied)
{
    return (unsigned)((occupied & line.inner) * line.gather >> 58);
}

/* The squares that lie behind an occupied one, seen from `from`. */
static inline squares geometry_shadow(const struct geometry *geometry, unsigned from,
                                      squares occupied)
{
    squares shadow = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < LINES; i++)
        shadow |= geometry->shadows[from][i][line_pattern(geometry->lines[from][i], occupied)];
    return shadow;
}
