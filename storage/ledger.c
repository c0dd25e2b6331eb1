#include "storage/ledger.h"

#include "storage/events.h"
#include "storage/sql.h"
#include "storage/subjects.h"

#define ENTRIES "SELECT fact, source, since, until, value FROM ledger WHERE relay = ?1"
#define OF_FACT " FROM ledger WHERE relay = ?1 AND fact = ?2"

/* Entries that don't overlap each other are in order of their ends too, so these bound a search. */
#define LAST_BEFORE(time) "coalesce((SELECT max(since)" OF_FACT " AND since <= " time "), -1)"
#define OVERLAPPING OF_FACT " AND since BETWEEN " LAST_BEFORE("?3") " AND ?4 AND until >= ?3"

static void add_entries(struct store *store, sqlite3_stmt *rows, struct buffer *entries)
{
    while (sql_row(store, rows)) {
        struct ledger_entry entry = {(enum fact)sqlite3_column_int(rows, 0),
                                     (enum ledger_source)sqlite3_column_int(rows, 1),
                                     {sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3)},
                                     sqlite3_column_int64(rows, 4)};
        buffer_add(entries, &entry, sizeof entry);
    }
}

struct ledger store_ledger(struct store *store, int64_t relay, struct span span,
                           struct buffer *entries)
{
    buffer_clear(entries);
    add_entries(store,
                sql_query(store, ENTRIES " AND fact < ?2 ORDER BY fact, since",
                          ARGS(INT(relay), INT(FACT_WATCHED))),
                entries);
    for (enum fact fact = FACT_WATCHED; fact < FACT_COUNT; fact++)
        add_entries(store,
                    sql_query(store,
                              ENTRIES " AND fact = ?2 AND since BETWEEN " LAST_BEFORE(
                                  "?3") " AND coalesce((SELECT min(since)" OF_FACT
                                        " AND since > ?4), ?4)"
                                        " ORDER BY since, until",
                              ARGS(INT(relay), INT(fact), INT(span.from), INT(span.until))),
                    entries);
    if (!buffer_room(entries, 1))
        store_fail(store, "out of memory");
    return (struct ledger){
        (const struct ledger_entry *)entries->bytes, entries->size / sizeof(struct ledger_entry),
        sql_number(store, "SELECT coalesce((SELECT trusted_since FROM relays WHERE no = ?), -1)",
                   ARGS(INT(relay)))};
}

static void put(struct store *store, int64_t relay, struct ledger_entry entry)
{
    sql_run(store, "REPLACE INTO ledger VALUES(?, ?, ?, ?, ?, ?)",
            ARGS(INT(relay), INT(entry.fact), INT(entry.span.from), INT(entry.source),
                 INT(entry.span.until), INT(entry.value)));
}

bool store_declare(struct store *store, int64_t relay, struct declaration declaration)
{
    const struct sql_value *open =
        ARGS(INT(relay), INT(declaration.fact), INT(declaration.source), INT(NEVER));
    struct ledger_entry old = {declaration.fact, declaration.source, {0, 0}, 0};
    sqlite3_stmt *row =
        sql_query(store, "SELECT since, value" OF_FACT " AND source = ?3 AND until = ?4", open);
    while (sql_row(store, row)) {
        old.span.from = sqlite3_column_int64(row, 0);
        old.value = sqlite3_column_int64(row, 1);
    }
    bool restated = declaration.names_start && declaration.since != old.span.from;
    if (old.value == declaration.value && (!old.value || !restated))
        return false;

    struct ledger_entry new = {
        declaration.fact, declaration.source, {declaration.since, NEVER}, declaration.value};
    old.span.until = later(old.span.from, declaration.held_until);
    if (declaration.names_start)
        old.span.until = earlier(old.span.until, declaration.since - 1);
    else if (old.value)
        new.span.from = old.span.until;
    sql_run(store, "DELETE" OF_FACT " AND source = ?3 AND until = ?4", open);
    if (old.value && old.span.until >= old.span.from)
        put(store, relay, old);
    if (new.value)
        put(store, relay, new);
    return true;
}

/* Removes the entries that overlap the span, and returns the span that they reached over. */
static struct span take_overlapping(struct store *store, const struct sql_value *args)
{
    struct span all = {NEVER, -1};
    sqlite3_stmt *rows = sql_query(store, "DELETE" OVERLAPPING " RETURNING since, until", args);
    while (sql_row(store, rows))
        all = (struct span){earlier(all.from, sqlite3_column_int64(rows, 0)),
                            later(all.until, sqlite3_column_int64(rows, 1))};
    return all;
}

bool store_add_span(struct store *store, int64_t relay, enum fact fact, enum ledger_source source,
                    struct span span)
{
    const struct sql_value *args = ARGS(INT(relay), INT(fact), INT(span.from), INT(span.until));
    if (sql_number(store, "SELECT 1" OVERLAPPING " AND since <= ?3 AND until >= ?4", args))
        return false;
    struct span old = take_overlapping(store, args);
    span = (struct span){earlier(span.from, old.from), later(span.until, old.until)};
    put(store, relay, (struct ledger_entry){fact, source, span, 0});
    return true;
}

bool store_remove_span(struct store *store, int64_t relay, enum fact fact, struct span span)
{
    struct span old =
        take_overlapping(store, ARGS(INT(relay), INT(fact), INT(span.from), INT(span.until)));
    if (old.from < span.from)
        put(store, relay,
            (struct ledger_entry){fact, SOURCE_OPERATOR, {old.from, span.from - 1}, 0});
    if (old.until > span.until)
        put(store, relay,
            (struct ledger_entry){fact, SOURCE_OPERATOR, {span.until + 1, old.until}, 0});
    return old.from != NEVER;
}

static bool set_span(struct store *store, int64_t relay, struct ledger_entry entry)
{
    bool known =
        sql_number(store, "SELECT 1" OF_FACT " AND since = ?3 AND source = ?4 AND value = ?5",
                   ARGS(INT(relay), INT(entry.fact), INT(entry.span.from), INT(entry.source),
                        INT(entry.value)));
    put(store, relay, entry);
    return !known;
}

bool store_set_watch(struct store *store, int64_t relay, int64_t key, struct span span)
{
    span.from = sql_number(store,
                           "SELECT coalesce((SELECT since" OF_FACT
                           " AND since >= ?3 AND value = ?4), max(?3, ?5))",
                           ARGS(INT(relay), INT(FACT_WATCHED), INT(span.from), INT(key),
                                INT(store_last_span(store, relay, FACT_WATCHED).until)));
    span.until = later(span.from, span.until);
    return set_span(store, relay, (struct ledger_entry){FACT_WATCHED, SOURCE_SEEN, span, key});
}

bool store_set_plugin_run(struct store *store, int64_t relay, struct span span)
{
    return set_span(store, relay, (struct ledger_entry){FACT_KEEPS, SOURCE_PLUGIN, span, 1});
}

int64_t store_plugin_ran_until(struct store *store, int64_t relay)
{
    return sql_number(store, "SELECT coalesce(max(until), -1)" OF_FACT " AND source = ?3",
                      ARGS(INT(relay), INT(FACT_KEEPS), INT(SOURCE_PLUGIN)));
}

void store_add_loss(struct store *store, int64_t relay, struct span span)
{
    put(store, relay,
        (struct ledger_entry){FACT_LOST, SOURCE_OWN_RELAY, span, store_last_event(store)});
}

void store_forget_future(struct store *store, int64_t relay, int64_t now)
{
    const struct sql_value *args = ARGS(INT(relay), INT(now));
    sql_run(store, "DELETE FROM proofs WHERE relay = ? AND begun_at > ?", args);
    sql_run(store, "UPDATE inquiries SET attempts = 0, due = ?2 WHERE relay = ?1 AND due > ?2",
            args);
    sql_run(store, "DELETE FROM ledger WHERE relay = ? AND until > ? AND fact IN (?, ?)",
            ARGS(INT(relay), INT(now), INT(FACT_WATCHED), INT(FACT_NO_CLOCK)));
    sql_run(
        store,
        "UPDATE OR REPLACE ledger SET since = ?2 WHERE relay = ?1 AND since > ?2 AND until = ?3",
        ARGS(INT(relay), INT(now), INT(NEVER)));
}

size_t store_last_spans(struct store *store, int64_t relay, enum fact fact, struct span *spans,
                        size_t capacity)
{
    size_t count = 0;
    sqlite3_stmt *row =
        sql_query(store, "SELECT since, until" OF_FACT " ORDER BY since DESC, until DESC LIMIT ?3",
                  ARGS(INT(relay), INT(fact), INT(capacity)));
    while (sql_row(store, row))
        spans[count++] = (struct span){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    return count;
}

struct span store_last_span(struct store *store, int64_t relay, enum fact fact)
{
    struct span span = {-1, -1};
    store_last_spans(store, relay, fact, &span, 1);
    return span;
}

bool store_has_watched(struct store *store, int64_t relay, const struct id *session, int64_t date)
{
    /* A relay may take an event long before its date, but hardly before its Game Session. */
    return sql_number(
        store,
        "WITH began(at) AS (SELECT min(received_at - 1, ?4) FROM events"
        " WHERE no = ?3 AND relay = ?1 AND way = ?6)"
        " SELECT 1" OF_FACT " AND since = " LAST_BEFORE(
            "(SELECT at FROM began)") " AND until > ?5 + (SELECT settle FROM relays WHERE no = ?1)",
        ARGS(INT(relay), INT(FACT_WATCHED), INT(store_subject(store, session).event),
             INT(date - STAMP_AHEAD - 1), INT(date + STAMP_AHEAD), INT(WAY_PUSHED)));
}

int64_t store_unbroken_since(struct store *store, int64_t relay)
{
    /* A game that began before a loss may be dated after it, and is trusted from a second later. */
    return later(store_last_span(store, relay, FACT_CLOCK).from,
                 store_last_span(store, relay, FACT_LOST).until + STAMP_AHEAD + 2);
}

struct relay_standing store_standing(struct store *store, int64_t relay)
{
    struct buffer entries = {0};
    struct ledger ledger = store_ledger(store, relay, (struct span){NEVER, NEVER}, &entries);
    struct relay_standing standing = {.declared = declared_now(&ledger),
                                      .distrusted = store_last_span(store, relay, FACT_DISTRUSTED),
                                      .no_clock = store_last_span(store, relay, FACT_NO_CLOCK),
                                      .outage = store_last_span(store, relay, FACT_OUTAGE)};
    buffer_finish(&entries);
    sqlite3_stmt *row = sql_query(store, "SELECT count(*), total(until - since)" OF_FACT,
                                  ARGS(INT(relay), INT(FACT_OUTAGE)));
    while (sql_row(store, row)) {
        standing.outages = sqlite3_column_int64(row, 0);
        standing.outage_seconds = sqlite3_column_int64(row, 1);
    }
    return standing;
}
