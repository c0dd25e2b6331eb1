#include "storage/checkup.h"

#include "storage/postings.h"
#include "storage/sql.h"

size_t store_newest_sessions(struct store *store, int64_t *events, size_t capacity)
{
    size_t count = 0;
    sqlite3_stmt *rows = sql_query(store,
                                   "SELECT event FROM sessions CROSS JOIN subjects USING (no)"
                                   " ORDER BY sessions.created_at DESC LIMIT ?",
                                   ARGS(INT((int64_t)capacity)));
    while (sql_row(store, rows))
        events[count++] = sqlite3_column_int64(rows, 0);
    return count;
}

struct outbox_head store_outbox_head(struct store *store, int64_t relay)
{
    struct outbox_head head = {0};
    sqlite3_stmt *row =
        sql_query(store,
                  "SELECT min(queued_at), sum(attempts > 0) FROM (SELECT queued_at, attempts"
                  " FROM outbox WHERE relay = ? ORDER BY rank, event LIMIT 200)",
                  ARGS(INT(relay)));
    while (sql_row(store, row))
        head = (struct outbox_head){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    return head;
}

int64_t store_refused_by(struct store *store, int64_t relay)
{
    return sql_number(store, "SELECT value FROM counters WHERE name = 'refused_by' || ?",
                      ARGS(INT(relay)));
}

int64_t store_newest_served(struct store *store, unsigned kind)
{
    return sql_number(store,
                      "SELECT event FROM postings WHERE key = ? AND kind = ?"
                      " ORDER BY created_at DESC",
                      ARGS(INT(POSTING_ANY), INT(kind)));
}
