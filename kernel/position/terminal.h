/* A9: terminal classification (I.8). */
#pragma once

#include "kernel/position/position.h"

/* What the session knows and the position doesn't. */
struct history {
    uint32_t occurrences; /* of this position, this one included */
    uint32_t reversible;  /* half-moves since the last irreversible one */
    uint32_t half_moves;
};

/* Ongoing if there is a legal move; otherwise nomove, checkmate or stalemate. */
enum sanki_status a9_mobility(const struct position *position);

/* With a zeroed history, this is what the position alone decides. */
enum sanki_status a9_classify(const struct position *position, struct history history);
