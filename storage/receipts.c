#include "storage/receipts.h"

#include "storage/id_index.h"
#include "storage/sql.h"

#include <stdio.h>

#define RUN_COLUMNS                                                                                \
    "no, process, count, since_ms, until_ms, serves_clients, relay, past, future, version"
#define RUNS "SELECT " RUN_COLUMNS " FROM plugin_runs WHERE "

static bool read_run(struct store *store, const char *sql, const struct sql_value *args,
                     struct plugin_run *run)
{
    sqlite3_stmt *row = sql_query(store, sql, args);
    if (!sql_row(store, row))
        return false;
    int64_t *numbers[] = {&run->no,       &run->process,  &run->count,
                          &run->since_ms, &run->until_ms, &run->serves_clients,
                          &run->relay,    &run->past,     &run->future};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = sqlite3_column_int64(row, (int)i);
    struct text version = sql_bytes(row, COUNT_OF(numbers));
    snprintf(run->version, sizeof run->version, "%.*s", (int)version.size, version.bytes);
    sqlite3_reset(row);
    return true;
}

bool store_last_run(struct store *store, uint32_t process, struct plugin_run *run)
{
    return read_run(store, RUNS "process = ? ORDER BY no DESC", ARGS(INT(process)), run);
}

bool store_last_run_at(struct store *store, int64_t relay, struct plugin_run *run)
{
    return read_run(store, RUNS "relay = ? AND serves_clients ORDER BY until_ms DESC",
                    ARGS(INT(relay)), run);
}

bool store_next_run_at(struct store *store, int64_t relay, int64_t from_ms, struct plugin_run *run)
{
    return read_run(store,
                    RUNS "relay = ? AND serves_clients AND until_ms >= ? AND +no > ? ORDER BY +no",
                    ARGS(INT(relay), INT(from_ms), INT(run->no)), run);
}

void store_save_run(struct store *store, struct plugin_run *run)
{
    sql_run(store,
            "REPLACE INTO plugin_runs(" RUN_COLUMNS
            ") VALUES(nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGS(INT(run->no), INT(run->process), INT(run->count), INT(run->since_ms),
                 INT(run->until_ms), INT(run->serves_clients), INT(run->relay), INT(run->past),
                 INT(run->future), TEXT(text_of(run->version))));
    run->no = sqlite3_last_insert_rowid(store->db);
}

void store_assign_process(struct store *store, uint32_t process, int64_t relay)
{
    sql_run(store, "UPDATE plugin_runs SET relay = ? WHERE process = ? AND +relay = 0",
            ARGS(INT(relay), INT(process)));
}

void store_assign_ended_runs(struct store *store, int64_t relay, int64_t before_ms)
{
    sql_run(
        store,
        "UPDATE plugin_runs SET relay = ?1 WHERE relay = 0 AND serves_clients AND until_ms < ?2"
        " AND NOT EXISTS (SELECT 1 FROM plugin_runs own WHERE own.process = plugin_runs.process"
        " AND own.until_ms >= ?2)"
        " AND NOT EXISTS (SELECT 1 FROM relays JOIN plugin_runs other ON other.relay = relays.no"
        " WHERE relays.no != ?1 AND followed)",
        ARGS(INT(relay), INT(before_ms)));
}

int64_t store_unassigned_run(struct store *store, int64_t since_ms)
{
    return sql_number(
        store,
        "SELECT max(+no) FROM plugin_runs WHERE relay = 0 AND serves_clients AND until_ms >= ?",
        ARGS(INT(since_ms)));
}

int64_t store_receipts_since(struct store *store, int64_t relay)
{
    return sql_number(store,
                      "SELECT iif(max(until) = ?4, min(since), ?4) FROM ledger"
                      " WHERE relay = ?1 AND fact = ?2 AND source = ?3",
                      ARGS(INT(relay), INT(FACT_CLOCK), INT(SOURCE_PLUGIN), INT(NEVER)));
}

void store_add_receipt(struct store *store, const struct receipt *receipt,
                       const struct plugin_run *run)
{
    sql_run(store, "INSERT OR IGNORE INTO receipts VALUES(?, ?, ?, ?, ?)",
            ARGS(ID(&receipt->admitted), INT(run->no), INT(receipt->at_ms),
                 INT(run->serves_clients ? 0 : NEVER), INT(receipt->origin)));
}

bool store_has_receipt(struct store *store, const struct id *id)
{
    return sql_number(store, "SELECT 1 FROM receipts WHERE id = ?", ARGS(ID(id)));
}

bool store_misses_event(struct store *store, int64_t origin, int64_t admitted_by, int64_t now)
{
    bool missed = false;
    struct id id;
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT id FROM receipts JOIN plugin_runs ON no = run WHERE origin = ?"
                  " AND at_ms / 1000 <= ? AND until_ms >= min(at_ms + 60000, ? * 1000)",
                  ARGS(INT(origin), INT(admitted_by), INT(now)));
    /* An event that is offered again gets another receipt. */
    while (sql_row(store, rows))
        missed = missed || (sql_id(rows, 0, &id) && !store_find_event(store, &id));
    return missed;
}

struct receipt_match store_match_receipt(struct store *store, int64_t relay, const struct id *id,
                                         int64_t event, int64_t now)
{
    struct receipt_match match = {0};
    int64_t run = 0;
    sqlite3_stmt *row =
        sql_query(store,
                  "SELECT run, at_ms, serves_clients FROM receipts JOIN plugin_runs ON no = run"
                  " WHERE id = ? AND +relay IN (0, ?)",
                  ARGS(ID(id), INT(relay)));
    while (sql_row(store, row)) {
        run = sqlite3_column_int64(row, 0);
        match =
            (struct receipt_match){true, sqlite3_column_int(row, 2), sqlite3_column_int64(row, 1)};
    }
    if (!match.found)
        return match;
    sql_run(store, "DELETE FROM receipts WHERE id = ?", ARGS(ID(id)));
    sql_run(store, "UPDATE events SET receipted = 1 WHERE no = ?", ARGS(INT(event)));
    /* strfry's writer works in order, so it has finished with what came before. */
    if (!match.from_client)
        sql_run(store,
                "UPDATE receipts SET awaited_until = ?1"
                " WHERE awaited_until > 0 AND awaited_until = ?2 AND run = ?3 AND at_ms < ?4",
                ARGS(INT(now), INT(NEVER), INT(run), INT(match.at_ms)));
    return match;
}

bool store_is_receipted(struct store *store, int64_t event)
{
    return sql_number(store, "SELECT receipted FROM events WHERE no = ?", ARGS(INT(event)));
}

void store_void_receipts(struct store *store, int64_t admitted_ms, int64_t ran_ms, int64_t now)
{
    sql_run(store,
            "UPDATE receipts SET awaited_until = ?1 WHERE awaited_until > 0 AND awaited_until = ?2"
            " AND (at_ms < ?3 OR (SELECT until_ms FROM plugin_runs WHERE no = run) < ?4)",
            ARGS(INT(now), INT(NEVER), INT(admitted_ms), INT(ran_ms)));
}

int64_t store_first_awaited(struct store *store, int64_t since)
{
    return sql_number(store,
                      "SELECT coalesce(min(at_ms) / 1000, ?) FROM receipts"
                      " WHERE awaited_until > 0 AND awaited_until >= ?",
                      ARGS(INT(NEVER), INT(since)));
}

void store_expire_receipts(struct store *store, int64_t before_ms)
{
    sql_run(store, "DELETE FROM receipts WHERE at_ms < ?", ARGS(INT(before_ms)));
    sql_run(store, "DELETE FROM plugin_runs WHERE relay = 0 AND until_ms < ?",
            ARGS(INT(before_ms)));
}
