#include "storage/deletions.h"

#include "storage/events.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/archive.h"
#include "validator/kinds.h"
#include "validator/tags.h"

void store_index_deletion(struct store *store, int64_t no, const struct id *author,
                          int64_t received_at)
{
    sql_run(store, "INSERT OR FAIL INTO deletions VALUES(?, ?, ?)",
            ARGS(INT(no), ID(author), INT(received_at)));
}

static bool was_delivered(struct store *store, int64_t no, int64_t relay, int64_t before)
{
    return sql_number(store,
                      "SELECT 1 FROM events WHERE no = ?1 AND relay = ?2 AND received_at < ?3"
                      " AND way != ?4 UNION ALL SELECT 1 FROM copies"
                      " WHERE event = ?1 AND relay = ?2 AND received_at < ?3 AND way != ?4",
                      ARGS(INT(no), INT(relay), INT(before), INT(WAY_IMPORTED)));
}

static sqlite3_stmt *query_standing(struct store *store, int64_t subject, unsigned kind)
{
    return sql_query(
        store, "SELECT no, body FROM events WHERE subject = ? AND kind = ? AND vanished_at IS NULL",
        ARGS(INT(subject), INT(kind)));
}

void store_list_standing(struct store *store, const struct id *subject, unsigned kind,
                         const struct id *author, uint64_t date, struct buffer *ids)
{
    struct event *event = &store->scratch;
    sqlite3_stmt *rows = query_standing(store, store_subject(store, subject).no, kind);
    while (sql_row(store, rows))
        if (sql_event(store, rows, 1, event) && event->created_at == date &&
            id_equal(&event->pubkey, author))
            buffer_add(ids, &event->id, sizeof event->id);
}

static void list_missing(struct store *store, int64_t subject, unsigned kind,
                         const struct id players[2], const struct id_map *returned,
                         struct buffer *missing)
{
    sqlite3_stmt *rows = query_standing(store, subject, kind);
    while (sql_row(store, rows)) {
        struct text body = sql_bytes(rows, 1);
        const struct packed_head *head = (const struct packed_head *)body.bytes;
        int64_t no = sqlite3_column_int64(rows, 0);
        if (body.size > sizeof *head && player_index(players, &head->pubkey) >= 0 &&
            !id_map_get(returned, &head->id))
            buffer_add(missing, &no, sizeof no);
    }
}

void store_note_vanished(struct store *store, int64_t session, int64_t relay, struct proof proof,
                         const struct id_map *returned)
{
    struct id players[2];
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT first, second, events.subject FROM sessions"
                                  " JOIN subjects USING (no) JOIN events ON events.no = event"
                                  " WHERE sessions.no = ?",
                                  ARGS(INT(session)));
    bool seated = sql_row(store, row) && sql_id(row, 0, &players[0]) && sql_id(row, 1, &players[1]);
    int64_t founding = seated ? sqlite3_column_int64(row, 2) : 0;
    sqlite3_reset(row);
    if (!seated)
        return;

    struct buffer missing = {0};
    list_missing(store, session, KIND_PLY, players, returned, &missing);
    list_missing(store, session, KIND_CONCLUSION, players, returned, &missing);
    list_missing(store, founding, KIND_GAME_SESSION, players, returned, &missing);
    if (missing.failed)
        store_fail(store, "out of memory");
    const int64_t *numbers = (const int64_t *)missing.bytes;
    for (size_t i = 0; i < missing.size / sizeof *numbers; i++)
        if (was_delivered(store, numbers[i], relay, proof.begun_at) &&
            store_load_event(store, numbers[i], &store->scratch) &&
            sql_time(store->scratch.created_at) < proof.crowded_at)
            sql_run(store, "UPDATE events SET vanished_at = ? WHERE no = ?",
                    ARGS(INT(proof.begun_at), INT(numbers[i])));
    buffer_finish(&missing);
}
