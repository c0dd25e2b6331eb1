#include "storage/closings.h"

#include "storage/agenda.h"
#include "storage/sql.h"

#define PLAYED "FROM closings WHERE relay = ?1 AND cutoff >= ?2 AND began <= ?3"

int64_t store_load_closings(struct store *store, int64_t session, struct buffer *closings)
{
    int64_t relay = 0;
    int64_t reach = -1;
    sqlite3_stmt *rows = sql_query(store,
                                   "SELECT cutoff, last_event, proved_at, coverage, suspects, relay"
                                   " FROM closings WHERE session = ? ORDER BY no",
                                   ARGS(INT(session)));
    buffer_clear(closings);
    while (sql_row(store, rows)) {
        reach = later(reach, sqlite3_column_int64(rows, 0));
        struct closing closing = {
            sqlite3_column_int64(rows, 0),         sqlite3_column_int64(rows, 1),
            sqlite3_column_int64(rows, 2),         (enum coverage)sqlite3_column_int(rows, 3),
            (unsigned)sqlite3_column_int(rows, 4), reach};
        buffer_add(closings, &closing, sizeof closing);
        relay = sqlite3_column_int64(rows, 5);
    }
    if (closings->failed)
        store_fail(store, "out of memory");
    return relay;
}

void store_add_closing(struct store *store, int64_t session, int64_t relay, int64_t began,
                       int64_t last_event, const struct closing *closing)
{
    int64_t last =
        sql_number(store, "SELECT max(no) FROM closings WHERE session = ?", ARGS(INT(session)));
    sql_run(store, "INSERT OR FAIL INTO closings VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGS(INT(session), INT(last + 1), INT(relay), INT(began), INT(closing->cutoff),
                 INT(last_event), INT(closing->proved_at), INT(closing->coverage),
                 INT(closing->suspects)));
}

struct withdrawal store_withdrawal(struct store *store, int64_t relay, struct span span,
                                   struct buffer *sessions, size_t most)
{
    struct withdrawal withdrawal = {0};
    sqlite3_stmt *rows = sql_query(
        store,
        "SELECT subjects.id, sealed, sum(reason = ?4), sum(notice != 0)"
        " FROM (SELECT session, min(began) AS began " PLAYED " GROUP BY session) played"
        " JOIN subjects ON subjects.no = played.session JOIN judgements USING (session)"
        " WHERE coalesce(json_extract(json, '$.cutoff'), began) >= ?2 GROUP BY played.session",
        ARGS(INT(relay), INT(span.from), INT(span.until), INT(REASON_CANONICAL)));
    while (sql_row(store, rows)) {
        int64_t results = sqlite3_column_int64(rows, 2);
        int64_t notices = sqlite3_column_int64(rows, 3);
        struct id id;
        if (results + notices == 0)
            continue;
        if (sqlite3_column_int(rows, 1)) {
            withdrawal.pruned++;
            continue;
        }
        withdrawal.results += results;
        withdrawal.notices += notices;
        if (sessions->size < most * sizeof id && sql_id(rows, 0, &id))
            buffer_add(sessions, &id, sizeof id);
    }
    return withdrawal;
}

void store_schedule_played(struct store *store, int64_t relay, struct span span)
{
    sqlite3_stmt *rows = sql_query(store, "SELECT DISTINCT session " PLAYED,
                                   ARGS(INT(relay), INT(span.from), INT(span.until)));
    while (sql_row(store, rows))
        store_schedule(store, sqlite3_column_int64(rows, 0), (struct appointment){0, true});
}
