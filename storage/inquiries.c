#include "storage/inquiries.h"

#include "storage/sql.h"

int64_t store_next_inquiry(struct store *store, int64_t relay, int64_t after)
{
    return sql_number(store,
                      "SELECT coalesce(min(due), -1) FROM inquiries WHERE relay = ? AND due > ?",
                      ARGS(INT(relay), INT(after)));
}

static void read_inquiry(sqlite3_stmt *row, struct inquiry *inquiry)
{
    struct text ids = sql_bytes(row, 1);
    *inquiry = (struct inquiry){0};
    sql_id(row, 0, &inquiry->session);
    if (ids.size <= sizeof inquiry->ids) {
        memcpy(inquiry->ids, ids.bytes, ids.size);
        inquiry->id_count = ids.size / sizeof(struct id);
    }
    inquiry->conclusive = sql_id(row, 2, &inquiry->founding) &&
                          sql_id(row, 3, &inquiry->players[0]) &&
                          sql_id(row, 4, &inquiry->players[1]);
    inquiry->attested = sql_id(row, 5, &inquiry->timestamper);
    inquiry->wants_deletions = sqlite3_column_type(row, 6) != SQLITE_NULL;
    inquiry->deletions_since = sqlite3_column_int64(row, 6);
}

size_t store_due_inquiries(struct store *store, int64_t relay, int64_t after, int64_t now,
                           struct inquiry *inquiries, size_t capacity)
{
    size_t count = 0;
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT subjects.id, ids, founding, first, second, timestamper, deletions_since"
                  " FROM inquiries JOIN subjects ON subjects.no = session"
                  " WHERE relay = ? AND due > ? AND due <= ? ORDER BY due LIMIT ?",
                  ARGS(INT(relay), INT(after), INT(now), INT(capacity)));
    while (sql_row(store, rows))
        read_inquiry(rows, &inquiries[count++]);
    return count;
}

struct attempts store_attempts(struct store *store, int64_t session, int64_t relay,
                               const struct inquiry *inquiry)
{
    struct attempts attempts = {0, -1};
    sqlite3_stmt *row = sql_query(
        store,
        "SELECT attempts, tried_at FROM inquiries WHERE session = ? AND relay = ? AND ids = ?",
        ARGS(INT(session), INT(relay), BLOB(inquiry->ids, inquiry->id_count * sizeof(struct id))));
    while (sql_row(store, row))
        attempts = (struct attempts){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    return attempts;
}

void store_put_inquiry(struct store *store, int64_t session, int64_t relay, int64_t due,
                       struct attempts attempts, const struct inquiry *inquiry)
{
    bool known = inquiry->conclusive;
    sql_run(store, "REPLACE INTO inquiries VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, iif(?, ?, NULL))",
            ARGS(INT(session), INT(relay), INT(due), INT(attempts.count), INT(attempts.tried_at),
                 BLOB(inquiry->ids, inquiry->id_count * sizeof(struct id)),
                 ID_OR_NULL(known, &inquiry->founding), ID_OR_NULL(known, &inquiry->players[0]),
                 ID_OR_NULL(known, &inquiry->players[1]),
                 ID_OR_NULL(inquiry->attested, &inquiry->timestamper),
                 INT(inquiry->wants_deletions), INT(later(0, inquiry->deletions_since))));
}

void store_add_attempt(struct store *store, int64_t session, int64_t relay, int64_t begun_at,
                       int64_t due)
{
    sql_run(store,
            "UPDATE inquiries SET attempts = attempts + 1, tried_at = ?, due = ?"
            " WHERE session = ? AND relay = ?",
            ARGS(INT(begun_at), INT(due), INT(session), INT(relay)));
}

void store_renew_inquiries(struct store *store)
{
    sql_run(store,
            "UPDATE inquiries SET attempts = 0, due = 1 WHERE length(ids) > 0"
            " AND relay IN (SELECT no FROM relays WHERE NOT built_in)",
            NULL);
}

void store_drop_inquiries(struct store *store, int64_t session, int64_t except_relay)
{
    sql_run(store, "DELETE FROM inquiries WHERE session = ? AND relay != ?",
            ARGS(INT(session), INT(except_relay)));
}

void store_add_proof(struct store *store, int64_t session, int64_t relay, struct proof proof)
{
    sql_run(store,
            "INSERT INTO proofs VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
            " SET (begun_at, crowded_at, deletions, unlisted, flushed) = (?3, ?4, ?5, ?6, ?7) "
            "WHERE begun_at <= ?3",
            ARGS(INT(session), INT(relay), INT(proof.begun_at), INT(proof.crowded_at),
                 INT(proof.deletions), INT(proof.unlisted), INT(proof.flushed)));
}
