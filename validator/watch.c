#include "validator/watch.h"

#define NEVER INT64_MAX

/* The time in which a slot waited for its Ply. */
struct stretch {
    int64_t from;
    int64_t until; /* NEVER for the open slot */
    int64_t gap;   /* the start of the first gap that overlaps it, or NEVER */
};

struct watch watch_read(const struct record *record)
{
    const struct witness *witness = &record->witness;
    struct watch watch = {.from_start = true, .until = NEVER, .reply_from = NEVER};
    int64_t start = record->timing.at;
    if (witness->keeps_evidence || (start == UNTIMED && record_attested(record)))
        return watch;
    if (start == UNTIMED)
        start = (int64_t)record->session.event->created_at;
    else if (record->timing.received - start > LIVE_DELAY_MAX)
        return (struct watch){.reply_from = NEVER};

    const struct span *spans = witness->watches;
    size_t count = witness->watch_count;
    size_t first = 0;
    size_t end = 0;
    watch.until = -1;
    while (end < count && watch.until < start) {
        first = end++;
        while (end < count && spans[end].from - spans[end - 1].until < WATCH_GAP_MAX)
            end++;
        watch.until = spans[end - 1].until;
    }
    watch.can_grow = end == count;
    if (count > 0) {
        watch.from_start = spans[first].from <= start + witness->tolerance;
        watch.spans = spans + first;
        watch.span_count = end - first;
    }
    return watch;
}

void watch_finish(struct watch *watch)
{
    buffer_finish(&watch->stretches);
}

static void stretches_list(struct watch *watch, int64_t start, const struct chain *chain)
{
    size_t length = chain_length(chain);
    size_t next = 1; /* the watch that ends the first gap still to come */
    int64_t boundary = start;
    for (size_t slot = 0; slot < length + !chain->ended; slot++) {
        struct stretch stretch = {boundary, slot < length ? chain_timing(chain, slot) : NEVER,
                                  NEVER};
        while (next < watch->span_count && watch->spans[next].from < boundary)
            next++;
        if (stretch.until >= boundary) {
            boundary = stretch.until;
            if (next < watch->span_count && watch->spans[next - 1].until <= stretch.until)
                stretch.gap = watch->spans[next - 1].until;
        }
        buffer_add(&watch->stretches, &stretch, sizeof stretch);
    }
}

bool watch_weigh_gaps(struct watch *watch, const struct sanki_session *play,
                      const struct chain *chain)
{
    if (watch->span_count < 2)
        return true;
    stretches_list(watch, (int64_t)play->start, chain);
    const struct stretch *stretches = (const struct stretch *)watch->stretches.bytes;
    for (size_t i = 0; i < play->ply_count; i++) {
        const struct sanki_ply *ply = &play->plies[i];
        size_t slot = 2 * ((size_t)ply->step - 1) + ply->seat;
        if (slot == 0 || slot > watch->stretches.size / sizeof *stretches)
            continue;
        /* A premove, or else the reply to a Ply that we never saw. */
        const struct stretch *before = &stretches[slot - 1];
        int64_t timing = (int64_t)ply->timing;
        int64_t from = timing > before->from ? timing : before->from;
        if (timing >= before->gap && timing < before->until && from < watch->reply_from)
            watch->reply_from = from;
    }
    return !watch->stretches.failed;
}

bool watch_doubts(const struct watch *watch, const struct invocation *invocation)
{
    int64_t cutoff = invocation->timing.at;
    if (cutoff >= watch->reply_from)
        return true;
    int share =
        invocation->seat == SANKI_FIRST ? invocation->claimed.first : invocation->claimed.second;
    if (invocation->finding.reason != REASON_WRONG_VERDICT || share > 50)
        return false;

    /*
     * The signer may have accepted a draw offer or a mate that has vanished. It stood in the
     * opponent's latest slot, which is still open or has been filled with something else.
     */
    const struct stretch *stretches = (const struct stretch *)watch->stretches.bytes;
    size_t reached = 0;
    for (size_t end = watch->stretches.size / sizeof *stretches; reached < end;) {
        size_t middle = (reached + end) / 2;
        if (stretches[middle].from <= cutoff)
            reached = middle + 1;
        else
            end = middle;
    }
    if (reached > 0 && (int)((reached - 1) % 2) == invocation->seat)
        reached--;
    return reached > 0 && stretches[reached - 1].gap <= cutoff;
}
