#include "storage/relays.h"

#include "storage/sql.h"

#include <stdio.h>

#define COLUMNS                                                                                    \
    "no, name, followed, built_in, past_tolerance, trusted_since, keeps_evidence, settle, grace,"  \
    " nip11_read_at, scanned_at"

static bool read_relay(struct store *store, const char *sql, const struct sql_value *args,
                       struct relay_record *relay)
{
    sqlite3_stmt *row = sql_query(store, sql, args);
    if (!sql_row(store, row))
        return false;
    int64_t *numbers[] = {
        &relay->followed,      &relay->built_in,       &relay->past_tolerance,
        &relay->trusted_since, &relay->keeps_evidence, &relay->settle,
        &relay->grace,         &relay->nip11_read_at,  &relay->scanned_at,
    };
    relay->no = sqlite3_column_int64(row, 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = sqlite3_column_int64(row, 2 + (int)i);
    struct text name = sql_bytes(row, 1);
    snprintf(relay->name, sizeof relay->name, "%.*s", (int)name.size, name.bytes);
    sqlite3_reset(row);
    return true;
}

bool store_relay(struct store *store, int64_t no, struct relay_record *relay)
{
    return read_relay(store, "SELECT " COLUMNS " FROM relays WHERE no = ?", ARGS(INT(no)), relay);
}

bool store_relay_named(struct store *store, const char *name, struct relay_record *relay)
{
    return read_relay(
        store, "SELECT " COLUMNS " FROM relays WHERE no = (SELECT relay FROM names WHERE name = ?)",
        ARGS(TEXT(text_of(name))), relay);
}

bool store_relay_after(struct store *store, int64_t no, struct relay_record *relay)
{
    return read_relay(store, "SELECT " COLUMNS " FROM relays WHERE no > ? ORDER BY no",
                      ARGS(INT(no)), relay);
}

void store_save_relay(struct store *store, struct relay_record *relay)
{
    bool is_new = !relay->no;
    /* A relay that had this name before keeps its record, for the sessions that were closed on it.
     */
    sql_run(store, "UPDATE relays SET name = name || '#' || no WHERE name = ? AND no != ?",
            ARGS(TEXT(text_of(relay->name)), INT(relay->no)));
    sql_run(store,
            "REPLACE INTO relays(" COLUMNS ") VALUES(nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGS(INT(relay->no), TEXT(text_of(relay->name)), INT(relay->followed),
                 INT(relay->built_in), INT(relay->past_tolerance), INT(relay->trusted_since),
                 INT(relay->keeps_evidence), INT(relay->settle), INT(relay->grace),
                 INT(relay->nip11_read_at), INT(relay->scanned_at)));
    relay->no = sqlite3_last_insert_rowid(store->db);
    if (is_new)
        sql_run(store, "REPLACE INTO names VALUES(?, ?, 0, 0, 1)",
                ARGS(TEXT(text_of(relay->name)), INT(relay->no)));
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

int64_t store_last_received(struct store *store, int64_t relay)
{
    return sql_number(store,
                      "SELECT max(received_at) FROM"
                      " (SELECT relay, received_at FROM events ORDER BY no DESC LIMIT 1000)"
                      " WHERE relay = ?",
                      ARGS(INT(relay)));
}
