/* Removes what need not be kept, a slice at a time, and watches the disk's free space. */
#include "daemon/ingest/transaction.h"
#include "storage/id_index.h"
#include "storage/inquiries.h"
#include "storage/listings.h"
#include "storage/outbox.h"

#include <sys/statvfs.h>

enum {
    SLICE_MS = 4,
    BRISK_SLICE_MS = 1,
    /* A flood of strays must not outrun their removal. */
    FLOOD_SLICE_MS = 25,
    /* In seconds. A shorter age in the configuration shortens each. */
    STRAY_WAIT = 600,
    STRAY_WAIT_WHEN_SHORT = 60,
    PRUNE_INTERVAL = 3600,
    EXPIRY_INTERVAL = 60
};

static bool is_time(const struct ingest *ingest, int64_t last_ms, int64_t interval)
{
    return last_ms == 0 || ingest->now.monotonic_ms - last_ms >= interval * 1000;
}

static void check_space(struct ingest *ingest, struct retention_slice *slice)
{
    struct statvfs disk;
    if (statvfs(slice->database, &disk) == 0)
        slice->after.free_bytes =
            (int64_t)(disk.f_bavail * disk.f_frsize) + store_reusable_bytes(ingest->store);
    ingest->short_of_space = slice->after.short_of_space =
        slice->after.free_bytes < slice->min_free_bytes;
}

/* What we refused for want of space may be what pending Conclusions have given up asking for. */
static void fetch_refused(struct ingest *ingest)
{
    int64_t refused = store_counter(ingest->store, "refused_for_space") -
                      store_counter(ingest->store, "refusals_made_good");
    if (refused == 0)
        return;
    store_add_to_counter(ingest->store, "refusals_made_good", refused);
    store_renew_inquiries(ingest->store);
    ingest->news.work = true;
}

static bool prune(struct ingest *ingest, struct retention_slice *slice)
{
    struct retention_progress *state = &slice->after;
    if (!slice->evidence_age ||
        !is_time(ingest, state->pruned_ms, earlier(slice->evidence_age, PRUNE_INTERVAL)))
        return false;
    if (store_prune_session(ingest->store, &state->pruned_to, &state->strays, slice->evidence_age))
        return true;
    state->pruned_to = (struct pruning_place){0};
    state->pruned_ms = ingest->now.monotonic_ms;
    return false;
}

void run_retention(struct ingest *ingest, struct retention_slice *slice)
{
    struct retention_progress *state = &slice->after;
    struct store *store = ingest->store;
    int64_t deadline = clock_now().monotonic_ms + (ingest_is_brisk(ingest) ? BRISK_SLICE_MS
                                                   : slice->before.flooded ? FLOOD_SLICE_MS
                                                                           : SLICE_MS);
    int64_t removed = store_counter(store, "strays_removed");
    *state = slice->before;
    int64_t now = state->strays.now = ingest->now.wall_ms / 1000;

    check_space(ingest, slice);
    ingest->full_of_offers = store_counter(store, "offer_bytes") > state->strays.bytes;
    if (!ingest->short_of_space)
        fetch_refused(ingest);
    if (is_time(ingest, state->expired_ms, earlier(slice->outbox_age, EXPIRY_INTERVAL))) {
        store_expire_outbox(store, now - slice->outbox_age);
        state->expired_ms = ingest->now.monotonic_ms;
    }
    int64_t wait =
        earlier(state->strays.age, state->short_of_space ? STRAY_WAIT_WHEN_SHORT : STRAY_WAIT);
    slice->unfinished = false;
    while (slice->may_remove && !slice->unfinished &&
           (store_remove_stray(store, &state->strays) || store_list_strays(store, now, wait) ||
            store_end_offer(store, &state->strays) || store_merge_ids(store) ||
            prune(ingest, slice)))
        slice->unfinished = clock_now().monotonic_ms > deadline;
    slice->removed_strays = store_counter(store, "strays_removed") > removed;
}
