#include "validator/trust.h"

static const struct span nothing = {NEVER, NEVER};

/* The entries of one fact. */
struct run {
    const struct ledger_entry *begin, *end;
};

static struct run run_of(const struct ledger *ledger, enum fact fact)
{
    struct run run = {ledger->entries, ledger->entries + ledger->count};
    while (run.begin < run.end && run.begin->fact < fact)
        run.begin++;
    while (run.begin < run.end && run.end[-1].fact > fact)
        run.end--;
    return run;
}

/* The clock and the keeping of evidence, as either the plugin or all the others have them. */
struct grounds {
    const struct ledger *ledger;
    bool by_receipts;
};

/*
 * The entry after `entry` that counts, or with NULL the first, and when it starts: `trusted_since`
 * drops the declarations that ended before it, and moves the start of the rest.
 */
static const struct ledger_entry *next_ground(struct grounds grounds, enum fact fact,
                                              const struct ledger_entry *entry, int64_t *start)
{
    const struct ledger_entry *end = grounds.ledger->entries + grounds.ledger->count;
    int64_t since = grounds.by_receipts ? -1 : grounds.ledger->trusted_since;
    bool first = !entry;
    for (entry = first ? grounds.ledger->entries : entry + 1; entry < end && entry->fact <= fact;
         entry++) {
        if (entry->fact == fact && entry->span.until >= since &&
            (entry->source == SOURCE_PLUGIN) == grounds.by_receipts) {
            *start = first && since >= 0 ? since : later(entry->span.from, since);
            return entry;
        }
    }
    return NULL;
}

/* Until when the fact holds without a break from that moment; -1 if it doesn't hold then. */
static int64_t holds_until(struct grounds grounds, enum fact fact, int64_t from)
{
    int64_t until = -1;
    int64_t start;
    for (const struct ledger_entry *entry = NULL;
         (entry = next_ground(grounds, fact, entry, &start));)
        if (start <= later(from, until) && entry->span.until >= from)
            until = later(until, entry->span.until);
    return until;
}

static void read_clock(struct trust *trust, struct grounds grounds, struct span session)
{
    int64_t start;
    trust->tolerance = 1;
    trust->clock_since = NEVER;
    for (const struct ledger_entry *entry = NULL;
         (entry = next_ground(grounds, FACT_CLOCK, entry, &start));) {
        trust->clock_since = earlier(trust->clock_since, start);
        if (entry->span.until >= session.from && start <= session.until)
            trust->tolerance = later(trust->tolerance, entry->value);
    }
    trust->clock_until = grounds.by_receipts
                             ? NEVER
                             : holds_until(grounds, FACT_CLOCK, session.from + trust->tolerance);
    if (trust->clock_since == NEVER &&
        next_ground((struct grounds){grounds.ledger, true}, FACT_CLOCK, NULL, &start))
        trust->clock_since = start;
}

/* From when we must have been watching. A Game Session that was pushed shows that we were. */
static int64_t watch_start(const struct beginning *beginning, int64_t tolerance)
{
    int64_t earliest = beginning->date - STAMP_AHEAD;
    if (beginning->delivery.way != WAY_PUSHED)
        return earliest;
    return later(earliest,
                 earlier(beginning->delivery.received_at, beginning->date + tolerance) + 1);
}

/* Two runs of the plugin that meet in one second still had a moment between them. */
static bool kept_throughout(struct grounds grounds, struct span span)
{
    int64_t start;
    for (const struct ledger_entry *run = NULL;
         grounds.by_receipts && (run = next_ground(grounds, FACT_KEEPS, run, &start));)
        if (start >= span.from && start <= span.until)
            return false;
    return holds_until(grounds, FACT_KEEPS, span.from) >= span.until;
}

static void read_watch(struct trust *trust, struct grounds grounds,
                       const struct beginning *beginning)
{
    int64_t start = watch_start(beginning, trust->tolerance);
    /* A plugin may come and go in a moment, even before the date of a game that is stamped ahead.
     */
    int64_t keep_from = beginning->date + (grounds.by_receipts ? -STAMP_AHEAD : trust->tolerance);
    /* One that we had to fetch may have come just before we did, by a clock that is a second off.
     */
    bool pushed = beginning->delivery.way != WAY_FETCHED;
    int64_t watched = -1;
    struct run run = run_of(grounds.ledger, FACT_WATCHED);
    trust->away = trust->gap = trust->long_gap = nothing;
    for (const struct ledger_entry *watch = run.begin; watch < run.end; watch++) {
        /* Two watches that meet in one second still had a moment between them. */
        struct span gap = {watched, watch->span.from};
        /* A short one that ends in the second of the Game Session's push may have followed that. */
        int64_t counts_from =
            watched < 0 ? start + (pushed ? 1 : -1) : start - (gap.until - gap.from < LONG_ABSENCE);
        bool away = gap.until >= gap.from && gap.until >= counts_from;
        bool open =
            away && !kept_throughout(grounds, (struct span){later(gap.from, keep_from), gap.until});
        if (away && trust->away.from == NEVER)
            trust->away = gap;
        if (open && trust->gap.from == NEVER)
            trust->gap = gap;
        /* Where the plugin did not run, the relay most likely did not either. */
        if (open && trust->long_gap.from == NEVER && !grounds.by_receipts &&
            (watched < 0 || gap.until - gap.from >= LONG_ABSENCE))
            trust->long_gap = gap;
        watched = later(watched, watch->span.until);
    }
    trust->kept = holds_until(grounds, FACT_KEEPS, keep_from) == NEVER;
    trust->known_until =
        later(watched, holds_until(grounds, FACT_KEEPS, later(watched, keep_from)));
    /* A declaration that has ended says nothing of what we have yet to fetch. */
    if (!grounds.by_receipts && trust->known_until != NEVER)
        trust->known_until = watched;
}

static struct span first_after(const struct ledger *ledger, enum fact fact, int64_t time,
                               int64_t least_length)
{
    struct run run = run_of(ledger, fact);
    for (const struct ledger_entry *entry = run.begin; entry < run.end; entry++)
        if (entry->span.until >= time && entry->span.until - entry->span.from >= least_length)
            return entry->span;
    return nothing;
}

/*
 * A Game Session may be dated ahead, so one on a founding that we held counts whatever its date. A
 * lost rival may have taken that founding, too.
 */
static struct span first_loss(const struct ledger *ledger, const struct beginning *beginning)
{
    struct run run = run_of(ledger, FACT_LOST);
    for (const struct ledger_entry *entry = run.begin; entry < run.end; entry++)
        if (entry->span.until > beginning->date + 1 || entry->value >= beginning->founding_serial)
            return entry->span;
    return nothing;
}

struct trust trust_for(const struct ledger *ledger, const struct beginning *beginning,
                       int64_t until)
{
    int64_t date = beginning->date;
    struct grounds grounds = {ledger, beginning->by_receipts};
    struct trust trust = {
        .no_clock = grounds.by_receipts ? nothing : first_after(ledger, FACT_NO_CLOCK, date, 0),
        .distrusted = first_after(ledger, FACT_DISTRUSTED, date, 0),
        .lost = first_loss(ledger, beginning),
        .outage = first_after(ledger, FACT_OUTAGE, date - STAMP_AHEAD, 0),
        .long_outage = first_after(ledger, FACT_OUTAGE, date, LONG_ABSENCE + 1)};
    /* A game that is stamped ahead began when it reached us. */
    int64_t reached =
        beginning->delivery.way == WAY_PUSHED ? beginning->delivery.received_at : date;
    read_clock(&trust, grounds,
               (struct span){later(date - STAMP_AHEAD, earlier(date, reached)), until});
    read_watch(&trust, grounds, beginning);
    return trust;
}

struct declared declared_now(const struct ledger *ledger)
{
    struct declared declared = {.clock_since = NEVER};
    for (size_t i = 0; i < ledger->count; i++) {
        const struct ledger_entry *entry = &ledger->entries[i];
        if (entry->fact > FACT_KEEPS || entry->span.until != NEVER)
            continue;
        bool plugin = entry->source == SOURCE_PLUGIN;
        declared.advertised |= entry->source == SOURCE_NIP11;
        declared.is_sankid |= entry->source == SOURCE_NIP11 && entry->fact == FACT_KEEPS;
        declared.keeps_evidence |= entry->fact == FACT_KEEPS || plugin;
        if (entry->fact != FACT_CLOCK)
            continue;
        if (entry->source == SOURCE_NIP11)
            declared.advertised_tolerance = entry->value;
        if (plugin ||
            (declared.clock_source != SOURCE_PLUGIN && entry->value > declared.tolerance)) {
            declared.tolerance = entry->value;
            declared.clock_source = entry->source;
        }
    }
    for (int by_receipts = 0; by_receipts < 2; by_receipts++) {
        struct grounds grounds = {ledger, by_receipts};
        int64_t start;
        for (const struct ledger_entry *entry = NULL;
             (entry = next_ground(grounds, FACT_CLOCK, entry, &start));)
            if (holds_until(grounds, FACT_CLOCK, start) == NEVER)
                declared.clock_since = earlier(declared.clock_since, start);
    }
    return declared;
}
