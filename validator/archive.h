/* Where the judgement reads evidence, and what is known about how complete it is. */
#pragma once

#include "nostr/event.h"

enum {
    /* A relay left unwatched for less than this many seconds still counts as followed live. */
    WATCH_GAP_MAX = 60
};

/* How a session is timed. */
struct designation {
    bool attested;
    struct text relay;     /* as the events spell it, unless attested */
    struct id timestamper; /* if attested */
};

struct span {
    int64_t from, until;
};

/*
 * The relay that holds a session's record: its timing relay, or the one that the operator names
 * for its timestamper. Times are on that relay's clock. Pointers last until the judgement returns.
 */
struct witness {
    int64_t relay;    /* the archive's number for it, 0 when there is none */
    const char *name; /* its URL, for messages and hints */
    bool followed;    /* configured now; if not, only answers that are already complete stand */
    bool met;         /* we have read its NIP-11, or found that it has none */

    int64_t tolerance;   /* seconds that it admits into the past; 0 when it is no clock */
    int64_t clock_since; /* it is a clock for Game Sessions with created_at + tolerance >= this */
    int64_t settle, grace;

    bool keeps_evidence;
    int64_t lost_from; /* unless 0, it was restored from a backup that ends then */
    /* When we followed it live: ascending, with gaps unmerged. Only the last can still grow. */
    const struct span *watches;
    size_t watch_count;

    /* When the latest query began that ran to its true end and covered this session; or -1. */
    int64_t complete_at;
    const char *doubt; /* if no query can help: what a verdict waits for instead; else NULL */
};

/* How an event came. The database stores these numbers. */
enum way {
    WAY_PUSHED,  /* live, by the relay or to our own */
    WAY_FETCHED, /* by a query */
    WAY_IMPORTED
};

/* How the witness delivered an event, on its clock. */
struct delivery {
    bool by_witness;     /* if false, only others delivered it and the times are our first copy's */
    int64_t received_at; /* first receipt */
    int64_t asked_at;    /* when the query that first brought it began; 0 if it was pushed live */
};

/* The event is borrowed for the call, and its id and signature are known to be good. */
typedef void event_visitor(void *reader, const struct event *event,
                           const struct delivery *delivery);

/*
 * Each call returns false when the archive could not be read, and then nothing may be judged. A
 * visitor must not call the archive. `witness` may be NULL in the first two. The daemon judges a
 * session again when anything arrives under an id that its last judgement asked about.
 */
struct archive {
    void *context;

    /* Visits the event with this id if it is held and kind_sets_up(its kind). */
    bool (*event)(void *context, const struct id *id, const struct witness *witness,
                  event_visitor *visit, void *reader);

    /* Visits, once each and in any order, the events whose event_subject() is `subject`. */
    bool (*about)(void *context, const struct id *subject, const struct witness *witness,
                  event_visitor *visit, void *reader);

    /* Watches that ended more than WATCH_GAP_MAX before `from` may be left out, but the last. */
    bool (*witness)(void *context, const struct id *session, const struct designation *designation,
                    int64_t from, struct witness *witness);
};
