#include "kernel/session/selection.h"

#include <stdlib.h>

static int compare_candidates(const void *left, const void *right)
{
    const struct sanki_ply *a = *(const struct sanki_ply *const *)left;
    const struct sanki_ply *b = *(const struct sanki_ply *const *)right;
    if (a->timing != b->timing)
        return a->timing < b->timing ? -1 : 1;
    int order = memcmp(a->id, b->id, sizeof a->id);
    return order ? order : (a > b) - (a < b);
}

/* SIZE_MAX for a Ply that is no candidate. */
static size_t slot_of(const struct sanki_ply *ply, uint64_t start, uint32_t max_step)
{
    if (ply->timing < start || ply->step == 0 || ply->step > max_step ||
        (ply->seat != SANKI_FIRST && ply->seat != SANKI_SECOND))
        return SIZE_MAX;
    return 2 * (size_t)(ply->step - 1) + ply->seat;
}

struct sanki_slots *sanki_slots_create(const struct sanki_ply *plies, size_t count, uint64_t start,
                                       uint32_t max_step)
{
    struct sanki_slots *slots = calloc(1, sizeof *slots);
    if (!slots)
        return NULL;
    slots->plies = plies;
    /* Each half-move needs a Ply, so no chain gets past slot `count`. */
    if (max_step > count / 2 + 1)
        max_step = (uint32_t)(count / 2 + 1);
    slots->count = 2 * (size_t)max_step;
    size_t *starts = slots->starts = calloc(slots->count + 2, sizeof *starts);
    slots->sorted = calloc(count + 1, sizeof *slots->sorted);
    if (!starts || !slots->sorted) {
        sanki_slots_destroy(slots);
        return NULL;
    }
    /* A counting sort: each entry is counted two places up, and filling moves it down by one. */
    for (size_t i = 0, slot; i < count; i++)
        if ((slot = slot_of(&plies[i], start, max_step)) != SIZE_MAX)
            starts[slot + 2]++;
    for (size_t slot = 0; slot < slots->count; slot++)
        starts[slot + 2] += starts[slot + 1];
    for (size_t i = 0, slot; i < count; i++)
        if ((slot = slot_of(&plies[i], start, max_step)) != SIZE_MAX)
            slots->sorted[starts[slot + 1]++] = &plies[i];
    for (size_t slot = 0; slot < slots->count; slot++)
        if (starts[slot + 1] - starts[slot] > 1)
            qsort(slots->sorted + starts[slot], starts[slot + 1] - starts[slot],
                  sizeof *slots->sorted, compare_candidates);
    return slots;
}

void sanki_slots_destroy(struct sanki_slots *slots)
{
    if (slots) {
        free(slots->starts);
        free(slots->sorted);
    }
    free(slots);
}

void s1_scan_init(struct scan *scan, const struct sanki_slots *slots, size_t slot,
                  uint64_t boundary, uint32_t cap)
{
    bool exists = slot < slots->count;
    scan->first = scan->split = slots->sorted + (exists ? slots->starts[slot] : 0);
    scan->end = slots->sorted + (exists ? slots->starts[slot + 1] : 0);
    for (const struct sanki_ply *const *high = scan->end; scan->split < high;) {
        const struct sanki_ply *const *middle = scan->split + (high - scan->split) / 2;
        if ((*middle)->timing < boundary)
            scan->split = middle + 1;
        else
            high = middle;
    }
    scan->taken = scan->tried_count = 0;
    scan->cap = cap < SANKI_CANDIDATE_CAP_MAX ? cap : SANKI_CANDIDATE_CAP_MAX;
}

static enum standing standing_of(struct scan *scan, const struct sanki_ply *ply)
{
    for (uint32_t i = 0; i < scan->tried_count; i++)
        if (scan->tried[i]->draw == ply->draw &&
            text_equal(ply_content(scan->tried[i]), ply_content(ply)))
            return DUPLICATE;
    if (scan->tried_count == scan->cap)
        return BEYOND_CAP;
    scan->tried[scan->tried_count++] = ply;
    return TO_TRY;
}

const struct sanki_ply *s1_scan_step(struct scan *scan, enum standing *standing)
{
    size_t anterior = (size_t)(scan->split - scan->first);
    if (scan->first + scan->taken == scan->end)
        return NULL;
    if (scan->taken == anterior)
        scan->tried_count = 0;
    size_t at = scan->taken++;
    const struct sanki_ply *ply = scan->first[at < anterior ? anterior - 1 - at : at];
    *standing = standing_of(scan, ply);
    return ply;
}

const struct sanki_ply *s1_scan_next(struct scan *scan)
{
    size_t anterior = (size_t)(scan->split - scan->first);
    enum standing standing;
    for (const struct sanki_ply *ply; (ply = s1_scan_step(scan, &standing));) {
        if (standing == TO_TRY)
            return ply;
        if (standing == BEYOND_CAP)
            scan->taken = scan->taken <= anterior ? anterior : (size_t)(scan->end - scan->first);
    }
    return NULL;
}

size_t sanki_slots_candidates(const struct sanki_slots *slots, size_t slot, uint64_t boundary,
                              uint32_t cap, size_t *indexes)
{
    struct scan scan;
    size_t count = 0;
    s1_scan_init(&scan, slots, slot, boundary, cap);
    for (const struct sanki_ply *ply; (ply = s1_scan_next(&scan));)
        indexes[count++] = (size_t)(ply - slots->plies);
    return count;
}
