/* What a relay's ledger means for one session. */
#pragma once

#include "validator/archive.h"

enum {
    /* In seconds. A gap in our watch, or an outage, is long from this on. */
    LONG_ABSENCE = 60,
    /* How far ahead of a clock a player may date an event. */
    STAMP_AHEAD = 5,
    /* How long a player takes to get back to a relay after an outage. */
    RECONNECTING = 5
};

/* How a session began. */
struct beginning {
    int64_t date;             /* the Game Session's timing, or its own date if it has none */
    struct delivery delivery; /* the Game Session's */
    int64_t founding_serial;
    bool by_receipts; /* only the plugin's entries count; otherwise they don't */
};

/*
 * Trust only ever runs out as a session goes on, so each member is the first thing of its kind to
 * befall it. A span that is from NEVER says that nothing has.
 */
struct trust {
    int64_t tolerance;         /* the most that the relay admitted into the past; at least 1 */
    int64_t clock_since;       /* when it was first declared a clock; NEVER if it was not */
    int64_t clock_until;       /* it was one, from the beginning, until then; -1 if not even then */
    bool kept;                 /* it has kept evidence from the beginning, and still does */
    int64_t known_until;       /* we have watched it, or it has kept evidence, up to then so far */
    struct span gap, long_gap; /* in that; from -1 when the session began before we came */
    struct span away;          /* in our watch alone */
    struct span no_clock, distrusted, lost, outage, long_outage;
};

/* The ledger need not reach past `until`. */
struct trust trust_for(const struct ledger *ledger, const struct beginning *beginning,
                       int64_t until);

/* The relay's declared tolerance and keeping of evidence as they are now, for the operator. */
struct declared {
    int64_t tolerance; /* 0 when it is no clock */
    int64_t clock_since;
    enum ledger_source clock_source;
    bool keeps_evidence;
    int64_t advertised_tolerance;
    bool advertised; /* its NIP-11 declares either */
    bool is_sankid;  /* it declares that it keeps evidence, as only a sankid relay's does */
};

struct declared declared_now(const struct ledger *ledger);
