/* Where the judgement reads evidence, and what is known about how complete it is. */
#pragma once

#include "nostr/event.h"
#include "validator/judgement.h"
#include "validator/ledger.h"

/* How a session is timed. */
struct designation {
    bool attested;
    struct text relay;     /* as the events spell it, unless attested */
    struct id timestamper; /* if attested */
};

/* Whether an event could have come and gone unseen. The database stores these numbers. */
enum coverage {
    COVERAGE_WHOLE,     /* we watched the relay, or it kept evidence */
    COVERAGE_SHORT_GAP, /* but for under a minute at a time */
    COVERAGE_LONG_GAP,  /* or the session began before we came */
    COVERAGE_MIGRATED   /* judged under version 1 of the database, whose verdicts stand */
};

/* The record was proved complete up to `cutoff`, and verdicts were given on it. */
struct closing {
    int64_t cutoff;
    int64_t last_event; /* the serial of the last delivery that it holds */
    int64_t proved_at;
    enum coverage coverage;
    unsigned suspects; /* a bit for each seat that may have deleted an event that we never saw */
    int64_t reach;     /* the latest cutoff of this closing and those before it */
};

/*
 * The relay that holds a session's record: its timing relay, or the one that the operator names
 * for its timestamper. Times are on that relay's clock, and -1 for what has not happened.
 */
struct session_relay {
    int64_t no;       /* the archive's number for it, 0 when there is none */
    const char *name; /* its URL, for messages and hints */
    bool followed;    /* configured now; if not, only what is already proved counts */
    bool nip11_read;  /* or found to be absent */
    int64_t settle, grace;
    int64_t receipts_since; /* from when its plugin has given receipts; else NEVER */

    /* When the latest query began that ran to its true end: of its history, and of this session. */
    int64_t scanned_at, queried_at;
    int64_t crowded_at;     /* the query speaks only for what is dated before; else NEVER */
    bool flushed;           /* before that query, the relay had stored all that it had admitted */
    bool deletions_queried; /* that query of the session asked for the deletion requests too */
    unsigned unlisted;      /* and has a bit for each seat whose requests it could not list */
    const char *doubt;      /* if no query can help: what a verdict waits for instead; else NULL */

    const struct closing *closings; /* in the order that they were made */
    size_t closing_count;
};

/* How an event came. The database stores these numbers. */
enum way {
    WAY_PUSHED,  /* live, by the relay or to our own */
    WAY_FETCHED, /* by a query */
    WAY_IMPORTED
};

/* How the session's relay delivered an event, on its clock. */
struct delivery {
    bool by_relay; /* if false, only others delivered it and the rest is our first copy's */
    enum way way;
    int64_t received_at;
    int64_t sent_after;   /* the relay sent it no earlier: see struct arrival */
    int64_t serial;       /* grows with each delivery that the archive stores */
    int64_t first_serial; /* that of its first delivery, by whichever relay */
    bool receipted;
    bool vanished;
    int64_t vanished_at; /* when the query began that no longer returned it */

    /* What the validator that wrote a dump says: see docs/dumps.md. */
    enum reason withheld; /* of a Conclusion; REASON_CANONICAL when it withheld nothing */
    bool deleted;
};

/* The event is borrowed for the call, and its id and signature are known to be good. */
typedef void event_visitor(void *reader, const struct event *event,
                           const struct delivery *delivery);

/*
 * Each call returns false when the archive could not be read, and then nothing may be judged. A
 * visitor must not call the archive. `relay` is a relay's number, or 0. What a call points to lasts
 * until the judgement returns. The daemon judges a session again when anything arrives under an id
 * that its last judgement gave to one of the first two.
 */
struct archive {
    void *context;

    /* Visits the event with this id if it is held and kind_sets_up(its kind). */
    bool (*event)(void *context, const struct id *id, int64_t relay, event_visitor *visit,
                  void *reader);

    /* Visits, once each and in any order, the events of a kind with that event_subject(). */
    bool (*about)(void *context, const struct id *subject, unsigned kind, int64_t relay,
                  event_visitor *visit, void *reader);

    bool (*relay)(void *context, const struct id *session, const struct designation *designation,
                  struct session_relay *relay);

    /* Of the facts that are many, it may give only those in the span and one on either side. */
    bool (*ledger)(void *context, int64_t relay, struct span span, struct ledger *ledger);

    /* Visits a player's deletion requests received since then, in order. NULL if it keeps none. */
    bool (*deletions)(void *context, const struct id *player, int64_t since, event_visitor *visit,
                      void *reader);

    /* Whether an event of any kind is held. Needed only beside `deletions`. */
    bool (*holds)(void *context, const struct id *id, bool *held);

    /*
     * Sets `missed` if the plugin admitted such an event that the query of `proved_at` did not
     * bring. NULL if it keeps no receipts.
     */
    bool (*misses)(void *context, const struct id *subject, const struct id *author,
                   int64_t admitted_by, int64_t proved_at, bool *missed);
};
