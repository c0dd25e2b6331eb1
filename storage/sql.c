#include "storage/sql.h"

#include <stdio.h>

static void fail_with_sqlite(struct store *store)
{
    int code = sqlite3_errcode(store->db);
    int system_error = sqlite3_system_errno(store->db);
    bool has_cause = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error != 0;
    char scratch[80];
    char cause[sizeof store->error];
    store->damaged |= code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    snprintf(cause, sizeof cause, "%s%s%s%s", store->damaged ? "it is damaged: " : "",
             sqlite3_errmsg(store->db), has_cause ? ": " : "",
             has_cause ? strerror_r(system_error, scratch, sizeof scratch) : "");
    store_fail(store, cause);
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    /* There are far fewer statements in this folder than slots. */
    size_t at = ((uintptr_t)sql >> 3) % STATEMENT_SLOTS;
    while (store->statements[at].sql && store->statements[at].sql != sql)
        at = (at + 1) % STATEMENT_SLOTS;
    struct statement *statement = &store->statements[at];
    if (statement->sql)
        sqlite3_reset(statement->prepared);
    else if (sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement->prepared,
                                NULL) == SQLITE_OK)
        statement->sql = sql;
    else
        fail_with_sqlite(store);
    return statement->prepared;
}

static int bind(sqlite3_stmt *statement, int index, const struct sql_value *value)
{
    const char *bytes = value->bytes.bytes ? value->bytes.bytes : "";
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->number);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, index, bytes, value->bytes.size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, bytes, value->bytes.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

sqlite3_stmt *sql_query(struct store *store, const char *sql, const struct sql_value *args)
{
    sqlite3_stmt *statement = store->failed ? NULL : prepare(store, sql);
    for (int i = 0; statement && args && args[i].type; i++)
        if (bind(statement, i + 1, &args[i]) != SQLITE_OK)
            fail_with_sqlite(store);
    return statement;
}

bool sql_row(struct store *store, sqlite3_stmt *rows)
{
    int result = store->failed ? SQLITE_DONE : sqlite3_step(rows);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        fail_with_sqlite(store);
    sqlite3_reset(rows);
    return false;
}

void sql_script(struct store *store, const char *script)
{
    if (!store->failed && sqlite3_exec(store->db, script, NULL, NULL, NULL) != SQLITE_OK)
        fail_with_sqlite(store);
}

int64_t sql_run(struct store *store, const char *sql, const struct sql_value *args)
{
    sqlite3_stmt *statement = sql_query(store, sql, args);
    while (sql_row(store, statement))
        continue;
    return store->failed ? 0 : sqlite3_changes(store->db);
}

int64_t sql_number(struct store *store, const char *sql, const struct sql_value *args)
{
    sqlite3_stmt *rows = sql_query(store, sql, args);
    int64_t number = sql_row(store, rows) ? sqlite3_column_int64(rows, 0) : 0;
    sqlite3_reset(rows);
    return number;
}

struct text sql_bytes(sqlite3_stmt *row, int column)
{
    const char *bytes = sqlite3_column_blob(row, column);
    return bytes ? (struct text){bytes, (size_t)sqlite3_column_bytes(row, column)} : text_of("");
}

bool sql_id(sqlite3_stmt *row, int column, struct id *id)
{
    struct text bytes = sql_bytes(row, column);
    if (bytes.size != sizeof *id)
        return false;
    memcpy(id, bytes.bytes, sizeof *id);
    return true;
}

const struct packed_head *sql_head(struct store *store, sqlite3_stmt *row, int column)
{
    static const struct packed_head none;
    struct text body = sql_bytes(row, column);
    if (body.size > sizeof none)
        return (const struct packed_head *)body.bytes;
    store_fail(store, "a stored event is damaged, or memory ran out");
    return &none;
}

bool sql_event(struct store *store, sqlite3_stmt *row, int column, struct event *event)
{
    return event_unpack(event, sql_bytes(row, column)) ||
           store_fail(store, "a stored event is damaged, or memory ran out");
}

void sql_load_ids(struct store *store, const char *sql, struct buffer *ids)
{
    struct id id;
    sqlite3_stmt *rows = sql_query(store, sql, NULL);
    while (sql_row(store, rows))
        if (sql_id(rows, 0, &id))
            buffer_add(ids, &id, sizeof id);
}
