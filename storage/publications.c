#include "storage/publications.h"

#include "storage/events.h"
#include "storage/postings.h"
#include "storage/sql.h"

enum {
    /* Cursors follow the clock, so that after a restore they are still past any that was given. */
    CURSORS_A_SECOND = 100000
};

void store_log_publication(struct store *store, const struct event *event, int64_t now)
{
    struct buffer json = {0};
    event_write(event, &json);
    if (json.failed)
        store_fail(store, "out of memory");
    int64_t next = 1 + sql_number(store, "SELECT max(cursor) FROM publications", NULL);
    sql_run(store, "INSERT OR FAIL INTO publications VALUES(max(?, ?), ?, ?, ?)",
            ARGS(INT(next), INT(now * CURSORS_A_SECOND), INT(event->kind),
                 INT(sql_time(event->created_at)), TEXT(buffer_text(&json))));
    buffer_finish(&json);
}

void publications_log_all(struct store *store)
{
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT body FROM events WHERE relay = ? AND no IN (SELECT event FROM postings"
                  " WHERE key = ? AND kind IN (5, 1985, 33425)) ORDER BY no",
                  ARGS(INT(RELAY_OURSELVES), INT(POSTING_ANY)));
    while (sql_row(store, rows) && sql_event(store, rows, 0, &store->scratch))
        store_log_publication(store, &store->scratch, 0);
}

int64_t store_last_published_at(struct store *store)
{
    return sql_number(store, "SELECT created_at FROM publications ORDER BY cursor DESC", NULL);
}

bool store_list_publications(struct store *store, struct publication_page *page, size_t size,
                             struct buffer *out)
{
    static const char results[] =
        "SELECT cursor, json FROM publications WHERE kind = 33425 AND cursor > ? ORDER BY cursor";
    static const char notices[] = "SELECT cursor, json FROM publications INDEXED BY notices"
                                  " WHERE kind != 33425 AND cursor > ? ORDER BY cursor";
    sqlite3_stmt *rows =
        sql_query(store, page->results ? results : notices, ARGS(INT(page->after)));
    while (page->limit > 0 && out->size < size && !out->failed && sql_row(store, rows)) {
        struct text json = sql_bytes(rows, 1);
        page->after = sqlite3_column_int64(rows, 0);
        page->limit--;
        buffer_add_string(out, "{\"cursor\":");
        buffer_add_uint(out, (uint64_t)page->after);
        buffer_add_string(out, ",\"event\":");
        buffer_add(out, json.bytes, json.size);
        buffer_add_string(out, "}\n");
    }
    sqlite3_reset(rows);
    return page->limit > 0 && out->size >= size;
}

void store_put_waiting_result(struct store *store, const struct waiting_result *result,
                              struct text packed)
{
    sql_run(store, "REPLACE INTO waiting_results VALUES(?, ?, ?, ?)",
            ARGS(INT(result->session), INT(result->previous_at), ID(&result->signer),
                 BLOB(packed.bytes, packed.size)));
}

bool store_take_waiting_result(struct store *store, int64_t session, struct event *event)
{
    sqlite3_stmt *row =
        sql_query(store, "SELECT body FROM waiting_results WHERE session = ?", ARGS(INT(session)));
    bool found = sql_row(store, row) && sql_event(store, row, 0, event);
    sqlite3_reset(row);
    return found &&
           sql_run(store, "DELETE FROM waiting_results WHERE session = ?", ARGS(INT(session)));
}

bool store_find_waiting_result(struct store *store, int64_t from, int64_t until,
                               struct waiting_result *result)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT session, previous_at, signer FROM waiting_results"
                                  " WHERE previous_at NOT BETWEEN ? AND ?",
                                  ARGS(INT(from), INT(until)));
    if (!sql_row(store, row))
        return false;
    *result = (struct waiting_result){.session = sqlite3_column_int64(row, 0),
                                      .previous_at = sqlite3_column_int64(row, 1)};
    sql_id(row, 2, &result->signer);
    sqlite3_reset(row);
    return true;
}

int64_t store_waiting_results(struct store *store)
{
    return sql_number(store, "SELECT count(*) FROM waiting_results", NULL);
}
