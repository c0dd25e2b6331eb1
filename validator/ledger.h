/* What is known of a relay, as intervals of time on its clock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NEVER INT64_MAX

struct span {
    int64_t from, until; /* both included */
};

/* The database stores these numbers, and those of the sources. */
enum fact {
    FACT_CLOCK,      /* it refused events dated over `value` seconds ago */
    FACT_KEEPS,      /* it neither deleted evidence nor let it expire */
    FACT_DISTRUSTED, /* by the operator */
    FACT_LOST,       /* what it took is gone; `value` is the last event that we stored before */

    /* A relay gathers many of the following, and those of one fact don't overlap. */
    FACT_WATCHED,  /* all that it accepted was pushed to us; `value` tells two watches apart */
    FACT_OUTAGE,   /* it could not take and deliver a move */
    FACT_NO_CLOCK, /* from an event's date to its late arrival, whatever was declared */
    FACT_COUNT
};

enum ledger_source {
    SOURCE_OWN_RELAY,
    SOURCE_PLUGIN,
    SOURCE_NIP11,
    SOURCE_OPERATOR,
    SOURCE_SEEN
};

struct ledger_entry {
    enum fact fact;
    enum ledger_source source;
    struct span span; /* until NEVER while it is still declared */
    int64_t value;
};

/* Some of one relay's entries, by fact and then by start. */
struct ledger {
    const struct ledger_entry *entries;
    size_t count;
    /* Unless -1, the operator's word on when the relay became what it is declared to be. */
    int64_t trusted_since;
};

static inline int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
