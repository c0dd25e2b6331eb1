#include "storage/outbox.h"

#include "storage/sql.h"

int64_t store_outbox_size(struct store *store, int64_t relay)
{
    return sql_number(store, "SELECT value FROM counters WHERE name = 'outbox' || ?",
                      ARGS(INT(relay)));
}

static int64_t rank_of(struct store *store, int64_t relay, int64_t session, int32_t player)
{
    int64_t by_session =
        sql_number(store, "SELECT max(rank) FROM outbox WHERE session = ? AND relay = ?",
                   ARGS(INT(session), INT(relay)));
    int64_t by_player =
        sql_number(store, "SELECT max(rank) FROM outbox WHERE player = ? AND relay = ?",
                   ARGS(INT(player), INT(relay)));
    return 1 + (by_session > by_player ? by_session : by_player);
}

void store_enqueue(struct store *store, int64_t relay, const struct outbox_entry *entry,
                   int64_t capacity)
{
    int32_t player = sql_fingerprint(&entry->player);
    int64_t rank =
        entry->correction ? RANK_OF_CORRECTIONS : rank_of(store, relay, entry->session, player);
    sql_run(store,
            "INSERT OR IGNORE INTO outbox(relay, event, session, player, rank, queued_at)"
            " VALUES(?, ?, ?, ?, ?, ?)",
            ARGS(INT(relay), INT(entry->event), INT(entry->session), INT(player), INT(rank),
                 INT(entry->queued_at)));
    if (!entry->correction && store_outbox_size(store, relay) > capacity)
        store_add_to_counter(
            store, "outbox_dropped",
            sql_run(store,
                    "DELETE FROM outbox WHERE relay = ?1 AND event = (SELECT event FROM outbox"
                    " WHERE relay = ?1 AND rank > ?2 ORDER BY rank DESC, event DESC)",
                    ARGS(INT(relay), INT(RANK_OF_CORRECTIONS))));
}

int64_t store_expire_outbox(struct store *store, int64_t before)
{
    int64_t dropped = sql_run(store, "DELETE FROM outbox WHERE queued_at < ? AND rank > ?",
                              ARGS(INT(before), INT(RANK_OF_CORRECTIONS)));
    store_add_to_counter(store, "outbox_dropped", dropped);
    return dropped;
}

void store_reissues(struct store *store, int64_t event, struct buffer *ids)
{
    sqlite3_stmt *rows =
        sql_query(store, "SELECT body FROM reissues WHERE event = ?", ARGS(INT(event)));
    while (sql_row(store, rows))
        buffer_add(ids, &sql_head(store, rows, 0)->id, sizeof(struct id));
}

void store_reissue_dates(struct store *store, int64_t event, struct buffer *dates)
{
    sqlite3_stmt *rows = sql_query(
        store, "SELECT relay, max(created_at) FROM reissues WHERE event = ? GROUP BY relay",
        ARGS(INT(event)));
    while (sql_row(store, rows)) {
        struct reissue_date date = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1)};
        buffer_add(dates, &date, sizeof date);
    }
}
