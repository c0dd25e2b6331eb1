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

/* A declared fact: `trusted_since` drops what ended before it, and moves the start of the rest. */
static struct run declarations(const struct ledger *ledger, enum fact fact)
{
    struct run run = run_of(ledger, fact);
    while (run.begin < run.end && run.begin->span.until < ledger->trusted_since)
        run.begin++;
    return run;
}

static int64_t start_of(const struct ledger *ledger, struct run run,
                        const struct ledger_entry *entry)
{
    return entry == run.begin && ledger->trusted_since >= 0
               ? ledger->trusted_since
               : later(entry->span.from, ledger->trusted_since);
}

/* Until when a declared fact holds without a break from that moment; -1 if it doesn't hold then. */
static int64_t holds_until(const struct ledger *ledger, enum fact fact, int64_t from)
{
    struct run run = declarations(ledger, fact);
    int64_t until = -1;
    for (const struct ledger_entry *entry = run.begin; entry < run.end; entry++)
        if (start_of(ledger, run, entry) <= later(from, until) && entry->span.until >= from)
            until = later(until, entry->span.until);
    return until;
}

static void read_clock(struct trust *trust, const struct ledger *ledger, struct span session)
{
    struct run run = declarations(ledger, FACT_CLOCK);
    trust->tolerance = 1;
    trust->clock_since = run.begin < run.end ? start_of(ledger, run, run.begin) : NEVER;
    for (const struct ledger_entry *entry = run.begin; entry < run.end; entry++)
        if (entry->span.until >= session.from && start_of(ledger, run, entry) <= session.until)
            trust->tolerance = later(trust->tolerance, entry->value);
    trust->clock_until = holds_until(ledger, FACT_CLOCK, session.from + trust->tolerance);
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

static void read_watch(struct trust *trust, const struct ledger *ledger,
                       const struct beginning *beginning)
{
    int64_t start = watch_start(beginning, trust->tolerance);
    int64_t keep_from = beginning->date + trust->tolerance;
    int64_t watched = -1;
    struct run run = run_of(ledger, FACT_WATCHED);
    trust->gap = trust->long_gap = nothing;
    for (const struct ledger_entry *watch = run.begin; watch < run.end; watch++) {
        /* Two watches that meet in one second still had a moment between them. */
        struct span gap = {watched, watch->span.from};
        bool open = gap.until >= gap.from && gap.until >= start + (watched < 0) &&
                    holds_until(ledger, FACT_KEEPS, later(gap.from, keep_from)) < gap.until;
        if (open && trust->gap.from == NEVER)
            trust->gap = gap;
        if (open && trust->long_gap.from == NEVER &&
            (watched < 0 || gap.until - gap.from >= LONG_ABSENCE))
            trust->long_gap = gap;
        watched = later(watched, watch->span.until);
    }
    trust->kept = holds_until(ledger, FACT_KEEPS, keep_from) == NEVER;
    trust->known_until =
        holds_until(ledger, FACT_KEEPS, later(watched, keep_from)) == NEVER ? NEVER : watched;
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
    struct trust trust = {.no_clock = first_after(ledger, FACT_NO_CLOCK, date, 0),
                          .distrusted = first_after(ledger, FACT_DISTRUSTED, date, 0),
                          .lost = first_loss(ledger, beginning),
                          .outage = first_after(ledger, FACT_OUTAGE, date - STAMP_AHEAD, 0),
                          .long_outage = first_after(ledger, FACT_OUTAGE, date, LONG_ABSENCE + 1)};
    read_clock(&trust, ledger, (struct span){date, until});
    read_watch(&trust, ledger, beginning);
    return trust;
}

struct declared declared_now(const struct ledger *ledger)
{
    struct declared declared = {.clock_since = NEVER};
    struct run run = declarations(ledger, FACT_CLOCK);
    for (const struct ledger_entry *entry = run.begin; entry < run.end; entry++) {
        int64_t start = start_of(ledger, run, entry);
        if (holds_until(ledger, FACT_CLOCK, start) == NEVER)
            declared.clock_since = earlier(declared.clock_since, start);
    }
    for (size_t i = 0; i < ledger->count; i++) {
        const struct ledger_entry *entry = &ledger->entries[i];
        if (entry->fact > FACT_KEEPS || entry->span.until != NEVER)
            continue;
        declared.advertised |= entry->source == SOURCE_NIP11;
        declared.keeps_evidence |= entry->fact == FACT_KEEPS;
        if (entry->fact == FACT_CLOCK && entry->value > declared.tolerance) {
            declared.tolerance = entry->value;
            declared.clock_source = entry->source;
        }
    }
    return declared;
}
