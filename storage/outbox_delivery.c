#include "storage/outbox_delivery.h"

#include "storage/events.h"
#include "storage/outbox.h"
#include "storage/sql.h"

size_t store_due_deliveries(struct store *store, int64_t relay, int64_t now,
                            struct outbox_turn *turns, size_t capacity)
{
    size_t count = 0;
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT event, attempts FROM outbox WHERE relay = ? AND (due <= ? OR due > ?)"
                  " ORDER BY rank, event LIMIT ?",
                  ARGS(INT(relay), INT(now), INT(now + DELIVERY_PAUSE_MAX), INT(capacity)));
    while (sql_row(store, rows))
        turns[count++] =
            (struct outbox_turn){sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1)};
    return count;
}

int64_t store_next_delivery(struct store *store, int64_t relay, int64_t now)
{
    return sql_number(store,
                      "SELECT coalesce(min(due), -1) FROM outbox WHERE relay = ? AND due > ?",
                      ARGS(INT(relay), INT(now)));
}

bool store_load_delivery(struct store *store, int64_t relay, int64_t no, struct event *event)
{
    bool reissued = false;
    sqlite3_stmt *row = sql_query(
        store, "SELECT body FROM reissues WHERE event = ? AND relay = ? ORDER BY no DESC LIMIT 1",
        ARGS(INT(no), INT(relay)));
    while (sql_row(store, row))
        reissued = sql_event(store, row, 0, event);
    return reissued || store_load_event(store, no, event);
}

/* The counter refused_byN has the results and notices that relay N refused since it took one. */
#define IS_OF_A_SESSION "(SELECT session FROM outbox WHERE event = ?1 AND relay = ?2)"

void store_finish_delivery(struct store *store, int64_t relay, int64_t no)
{
    sql_run(store, "DELETE FROM counters WHERE name = 'refused_by' || ?2 AND " IS_OF_A_SESSION,
            ARGS(INT(no), INT(relay)));
    sql_run(store, "DELETE FROM outbox WHERE event = ? AND relay = ?", ARGS(INT(no), INT(relay)));
}

void store_postpone_delivery(struct store *store, int64_t relay, int64_t no, int64_t due)
{
    sql_run(store,
            "UPDATE outbox SET attempts = attempts + 1, due = ? WHERE event = ? AND relay = ?",
            ARGS(INT(due), INT(no), INT(relay)));
}

void store_give_up_delivery(struct store *store, int64_t relay, int64_t no, int64_t due)
{
    sql_run(store,
            "INSERT INTO counters SELECT 'refused_by' || ?2, 1 WHERE " IS_OF_A_SESSION
            " ON CONFLICT DO UPDATE SET value = value + 1",
            ARGS(INT(no), INT(relay)));
    store_add_to_counter(store, "outbox_dropped",
                         sql_run(store,
                                 "DELETE FROM outbox WHERE event = ? AND relay = ? AND rank > ?",
                                 ARGS(INT(no), INT(relay), INT(RANK_OF_CORRECTIONS))));
    store_postpone_delivery(store, relay, no, due);
}

void store_add_reissue(struct store *store, int64_t relay, int64_t no, int64_t created_at,
                       struct text packed)
{
    sql_run(store,
            "INSERT INTO reissues(event, relay, created_at, body)"
            " SELECT event, relay, ?, ? FROM outbox WHERE event = ? AND relay = ?",
            ARGS(INT(created_at), BLOB(packed.bytes, packed.size), INT(no), INT(relay)));
}
