/* S1: slots, and the order in which selection tries their candidates (II.2 and II.3). */
#pragma once

#include "base/text.h"
#include "kernel/sanki.h"

struct sanki_slots {
    const struct sanki_ply *plies;
    size_t count;                    /* of the slots that a chain could reach */
    size_t *starts;                  /* count + 1 offsets into `sorted` */
    const struct sanki_ply **sorted; /* by slot, timing and id */
};

static inline struct text ply_content(const struct sanki_ply *ply)
{
    return (struct text){ply->content, ply->content_size};
}

/* A slot's anterior window from the latest down, then its informed one from the earliest up. */
struct scan {
    const struct sanki_ply *const *first, *const *split, *const *end;
    size_t taken; /* from both windows */
    uint32_t cap;
    uint32_t tried_count; /* in the present window */
    const struct sanki_ply *tried[SANKI_CANDIDATE_CAP_MAX];
};

enum standing {
    TO_TRY,
    DUPLICATE,
    BEYOND_CAP
};

void s1_scan_init(struct scan *scan, const struct sanki_slots *slots, size_t slot,
                  uint64_t boundary, uint32_t cap);

/* Each of the slot's candidates in turn; NULL after the last. */
const struct sanki_ply *s1_scan_step(struct scan *scan, enum standing *standing);

/* Only those that are to be tried. */
const struct sanki_ply *s1_scan_next(struct scan *scan);
