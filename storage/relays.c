#include "storage/relays.h"

#include "storage/events.h"
#include "storage/sql.h"

#include <stdio.h>

static bool read_relay(struct store *store, const char *sql, const struct sql_value *args,
                       struct relay_record *relay)
{
    sqlite3_stmt *row = sql_query(store, sql, args);
    if (!sql_row(store, row))
        return false;
    int64_t *numbers[] = {
        &relay->followed,
        &relay->built_in,
        &relay->past_tolerance,
        &relay->trusted_since,
        &relay->keeps_evidence,
        &relay->settle,
        &relay->grace,
        &relay->publish_notices,
        &relay->publish_results,
        &relay->met_at,
        &relay->vouched_since,
        &relay->advertised_tolerance,
        &relay->advertised_since,
        &relay->advertised_keeps,
        &relay->keeps_since,
        &relay->scanned_at,
    };
    relay->no = sqlite3_column_int64(row, 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = sqlite3_column_int64(row, 2 + (int)i);
    struct text name = sql_bytes(row, 1);
    struct text position = sql_bytes(row, 2 + COUNT_OF(numbers));
    snprintf(relay->name, sizeof relay->name, "%.*s", (int)name.size, name.bytes);
    snprintf(relay->position, sizeof relay->position, "%.*s", (int)position.size, position.bytes);
    sqlite3_reset(row);
    return true;
}

bool store_relay(struct store *store, int64_t no, struct relay_record *relay)
{
    return read_relay(store, "SELECT * FROM relays WHERE no = ?", ARGS(INT(no)), relay);
}

bool store_relay_named(struct store *store, const char *name, struct relay_record *relay)
{
    return read_relay(store, "SELECT * FROM relays WHERE name = ?", ARGS(TEXT(text_of(name))),
                      relay);
}

bool store_relay_after(struct store *store, int64_t no, struct relay_record *relay)
{
    return read_relay(store, "SELECT * FROM relays WHERE no > ? ORDER BY no", ARGS(INT(no)), relay);
}

void store_save_relay(struct store *store, struct relay_record *relay)
{
    sql_run(store,
            "REPLACE INTO relays"
            " VALUES(nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGS(INT(relay->no), TEXT(text_of(relay->name)), INT(relay->followed),
                 INT(relay->built_in), INT(relay->past_tolerance), INT(relay->trusted_since),
                 INT(relay->keeps_evidence), INT(relay->settle), INT(relay->grace),
                 INT(relay->publish_notices), INT(relay->publish_results), INT(relay->met_at),
                 INT(relay->vouched_since), INT(relay->advertised_tolerance),
                 INT(relay->advertised_since), INT(relay->advertised_keeps),
                 INT(relay->keeps_since), INT(relay->scanned_at), TEXT(text_of(relay->position))));
    relay->no = sqlite3_last_insert_rowid(store->db);
}

static int64_t clock_since(const struct relay_record *relay)
{
    int64_t since = INT64_MAX;
    if (relay->trusted_since >= 0)
        return relay->trusted_since;
    if (relay->advertised_tolerance > 0)
        since = relay->advertised_since;
    if (relay->vouched_since >= 0 && relay->vouched_since < since)
        since = relay->vouched_since;
    return since;
}

void relay_as_witness(const struct relay_record *relay, int64_t from, struct witness *witness)
{
    int64_t vouched = relay->past_tolerance;
    *witness = (struct witness){
        .relay = relay->no,
        .name = relay->name,
        .followed = relay->followed,
        .met = relay->met_at >= 0,
        .tolerance = vouched > relay->advertised_tolerance ? vouched : relay->advertised_tolerance,
        .clock_since = clock_since(relay),
        .settle = relay->settle,
        .grace = relay->grace,
        .keeps_evidence =
            relay->keeps_evidence || (relay->advertised_keeps && from >= relay->keeps_since),
        .complete_at = -1,
    };
}

int64_t store_timestamper_relay(struct store *store, const struct id *timestamper)
{
    return sql_number(store, "SELECT relay FROM timestampers WHERE pubkey = ?",
                      ARGS(ID(timestamper)));
}

bool store_set_timestampers(struct store *store, int64_t relay, const struct id *timestampers,
                            size_t count)
{
    bool changed = false;
    for (size_t i = 0; i < count; i++)
        changed |= store_timestamper_relay(store, &timestampers[i]) != relay;
    int64_t before = sql_run(store, "DELETE FROM timestampers WHERE relay = ?", ARGS(INT(relay)));
    for (size_t i = 0; i < count; i++)
        sql_run(store, "REPLACE INTO timestampers VALUES(?, ?)",
                ARGS(ID(&timestampers[i]), INT(relay)));
    return changed || before > (int64_t)count;
}

bool store_add_watch(struct store *store, int64_t relay, struct span span)
{
    bool first = !sql_number(store, "SELECT 1 FROM watches WHERE relay = ?", ARGS(INT(relay)));
    sql_run(store,
            "INSERT INTO watches VALUES(?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET until = max(until, ?3)",
            ARGS(INT(relay), INT(span.from), INT(span.until)));
    return first;
}

void store_load_watches(struct store *store, int64_t relay, int64_t from, struct buffer *spans)
{
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT since, until FROM watches WHERE relay = ?1 AND since >= coalesce("
                  " (SELECT max(since) FROM watches WHERE relay = ?1 AND since <= ?2), -1)"
                  " ORDER BY since",
                  ARGS(INT(relay), INT(from)));
    while (sql_row(store, rows)) {
        struct span span = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1)};
        buffer_add(spans, &span, sizeof span);
    }
    if (spans->failed)
        store_fail(store, "out of memory");
}

void store_add_hole(struct store *store, int64_t relay, struct span span)
{
    sql_run(store, "INSERT INTO holes VALUES(?, ?, ?, ?)",
            ARGS(INT(relay), INT(span.from), INT(span.until), INT(store_last_event(store))));
}

int64_t store_hole_after(struct store *store, int64_t relay, int64_t game_session, int64_t from)
{
    /*
     * A Game Session may be stamped ahead, so one that the backup held counts whatever its date. So
     * does a later one on a founding that it held, which a lost rival may have taken.
     */
    return sql_number(
        store,
        "SELECT min(since) FROM holes WHERE relay = ?1 AND (until > ?3 + 1 OR last_event >="
        " (SELECT min(?2, event) FROM events JOIN subjects ON subjects.no = subject"
        " WHERE events.no = ?2))",
        ARGS(INT(relay), INT(game_session), INT(from)));
}

void store_forget_future(struct store *store, int64_t relay, int64_t now)
{
    const struct sql_value *args = ARGS(INT(relay), INT(now));
    sql_run(store, "DELETE FROM proofs WHERE relay = ? AND begun_at > ?", args);
    sql_run(store, "DELETE FROM watches WHERE relay = ? AND until > ?", args);
    sql_run(store, "UPDATE inquiries SET attempts = 0, due = ?2 WHERE relay = ?1 AND due > ?2",
            args);
}

int64_t store_last_received(struct store *store, int64_t relay)
{
    return sql_number(store,
                      "SELECT max(received_at) FROM"
                      " (SELECT relay, received_at FROM events ORDER BY no DESC LIMIT 1000)"
                      " WHERE relay = ?",
                      ARGS(INT(relay)));
}
