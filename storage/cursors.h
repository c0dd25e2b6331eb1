/* How far each followed relay has been read. Times are seconds on its clock. */
#pragma once

#include "base/hex.h"
#include "storage/store.h"

/* In the order of reading: Conclusions last, so that each finds its evidence and is judged once. */
enum kind_group {
    GROUP_FOUNDINGS,
    GROUP_GAME_SESSIONS,
    GROUP_PLIES,
    GROUP_ATTESTATIONS,
    GROUP_CONCLUSIONS,
    GROUP_COUNT
};

struct relay_cursor {
    int64_t position;         /* once no backfill is left, we have asked for all it held by then */
    struct id timestampers;   /* a digest of those whose attestations that covers */
    bool unread[GROUP_COUNT]; /* its history is still to be read, or came back empty */
    bool showed_conclusion;   /* ever */

    /* The backfill under way, which reads each group back to `floor`. */
    bool backfilling;
    uint64_t floor;
    enum kind_group group;
    uint64_t until; /* what is left of that group; UINT64_MAX for all */
};

/* False when the relay has never been read. */
bool store_cursor(struct store *store, int64_t relay, struct relay_cursor *cursor);
void store_save_cursor(struct store *store, int64_t relay, const struct relay_cursor *cursor);
