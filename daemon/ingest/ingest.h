/*
 * Everything that writes: it stores items, judges sessions and signs what is published. It has no
 * socket, thread or clock of its own. The pipeline runs it on the writer's thread, and the
 * simulation runs it directly.
 */
#pragma once

#include "base/clock.h"
#include "base/id_map.h"
#include "config/config.h"
#include "daemon/ingest/alive.h"
#include "daemon/ingest/item.h"
#include "daemon/ingest/large.h"
#include "nostr/keys.h"
#include "storage/archive.h"
#include "validator/judge.h"

#include <stdatomic.h>

/* What a commit changed, for those who are listening. */
struct news {
    struct buffer served;  /* int64_t: events that the feed now serves, in order */
    struct buffer judged;  /* int64_t: judgements that are new or changed */
    struct buffer changed; /* struct id: what events were filed or judged under, served or not */
    bool game_began;
    bool work; /* there are new inquiries or outbox entries */

    /* Whoever takes this calls large_session_judge on ingest->large, and then submits it. */
    struct item *large_ruling;
};

void news_finish(struct news *news);

enum {
    ANNOUNCEMENT_COUNT = 3,
    RESTING_MAX = 1024
};

/* A relay that we connect to. */
struct outlet {
    int64_t relay;
    bool followed, notices, results;
};

struct ingest {
    struct store *store;
    struct moment now;
    struct news news;
    bool full_of_offers; /* while set, the built-in relay takes no challenge with a far deadline */
    bool short_of_space; /* while set, nothing that starts a game is stored */

    /* Whoever starts us sets these before ingest_configure. With -1, no file is written. */
    struct alive alive;
    int alive_file;
    int receipt_file;
    const char *state_dir; /* where that is */

    bool has_receipts; /* some plugin has written to it */
    int64_t receipts_read_ms, receipts_expired_on;

    const struct signer *signer;
    struct library *library;
    int64_t outbox_size;
    bool failing;
    int64_t brisk_until_ms;
    atomic_bool move_waits; /* for this transaction to end. The loop sets it */
    struct buffer outlets;  /* struct outlet */
    struct id_map advised;  /* the relays that the log has advised about */
    struct verifier *verifier;
    struct id_map in_flight; /* events that are on their way from screening, and are not held */
    struct store_archive archive;
    struct ruling ruling;
    int64_t allowance; /* a session with more events is large */
    struct large_session large;
    bool verdicts_due;       /* the club's clock has just passed some Conclusions */
    int64_t notices_left[2]; /* by seat, in the session being revised; -1 until counted */
    int64_t replay_at_ms;    /* when stale games are next replayed; 0 if none is known of */
    int64_t bulk_at_ms;      /* when an event last came in bulk */
    struct buffer announcements[ANNOUNCEMENT_COUNT]; /* packed, as the configuration has them */
    bool announces_abroad;                           /* to other relays too */
    bool announcing;                                 /* some are yet to be signed */
    struct event event, published;
    struct buffer packed, json, old_json;

    /* Sessions that were slow to judge, and when each may take the writer's time again. */
    struct rest {
        int64_t session, until;
    } resting[RESTING_MAX]; /* by the session's number, modulo */
};

/* Borrows the store and the signer. False when out of memory. */
bool ingest_init(struct ingest *ingest, struct store *store, const struct signer *signer);
void ingest_finish(struct ingest *ingest);

/* Inside a transaction: records the relays' settings, and retains the library. */
void ingest_configure(struct ingest *ingest, const struct config *config, struct library *library);

/* Whether clients have lately written to the built-in relay, so that all work must be short. */
static inline bool ingest_is_brisk(const struct ingest *ingest)
{
    return ingest->now.monotonic_ms < ingest->brisk_until_ms;
}

/* Marks the items whose signature needs no check: requests, refusals and events that are held. */
void ingest_screen(struct ingest *ingest, struct item *items);

/* On any thread: checks the signature if the item is SIGNATURE_UNCHECKED. */
void ingest_verify(struct verifier *verifier, struct item *item);

/*
 * Applies screened and verified items, judges for a short while, and commits. On false nothing
 * has happened: the items may be applied again. `next_ms` gets the monotonic time at which a
 * session needs judging, or -1. If it is NULL, nothing is done but the items, and another call must
 * follow. The caller empties ingest->news.
 */
bool ingest_apply(struct ingest *ingest, struct item *items, struct moment (*clock)(void),
                  int64_t *next_ms);
