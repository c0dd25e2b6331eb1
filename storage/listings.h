/* Sessions and judgements, newest first, and the totals that an operator looks at. */
#pragma once

#include "storage/store.h"
#include "validator/judgement.h"

/* Beside the values of enum state. */
enum {
    LISTING_OPEN = STATE_COUNT, /* a session that no player has concluded */
    LISTING_ANY
};

struct listing {
    const struct id *player; /* only sessions that this key plays in; or NULL */
    int state;
    int64_t since, limit;
    /* Rows come from before this place, which moves to the last one given. */
    int64_t until, until_no;
    bool by_reason; /* only judgements with this `reason` */
    enum reason reason;
    int64_t now; /* to tell whose flag has fallen */
};

/* Each appends JSON objects with commas between, and returns how many. */
int64_t store_list_sessions(struct store *store, struct listing *listing, struct buffer *out);
int64_t store_list_judgements(struct store *store, struct listing *listing, struct buffer *out);

/* Of the canonical Conclusion, else of the latest that is no stranger's; 0 when there is none. */
int64_t store_leading_judgement(struct store *store, int64_t session);

/* Those that got a notice, retracted or not, in any state. `player` is their signer. */
int64_t store_list_noticed(struct store *store, struct listing *listing, struct buffer *out);

struct unknown_rules {
    struct id id;
    int64_t sessions;
};

/* Writes those that most sessions wait for, and returns how many. */
size_t store_unknown_rules(struct store *store, struct unknown_rules *rules, size_t capacity);

struct totals {
    int64_t events, published, sessions, judgements[STATE_COUNT], reasons[REASON_COUNT];
    int64_t strays, stray_bytes, strays_removed, sessions_pruned;
    int64_t outbox, outbox_dropped;
    int64_t agenda, inquiries;
    int64_t database_bytes;
};

struct totals store_totals(struct store *store);

/* Room inside the database that removals left, and that is used before the file grows. */
int64_t store_reusable_bytes(struct store *store);
