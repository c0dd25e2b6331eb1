#include "storage/cursors.h"

#include "storage/sql.h"

bool store_cursor(struct store *store, int64_t relay, struct relay_cursor *cursor)
{
    bool found = false;
    sqlite3_stmt *row = sql_query(
        store,
        "SELECT foundings_unread, game_sessions_unread, plies_unread, attestations_unread,"
        " conclusions_unread, position, timestampers, backfilling, floor, kind_group, until,"
        " showed_conclusion FROM cursors WHERE relay = ? AND kind_group BETWEEN 0 AND ?",
        ARGS(INT(relay), INT(GROUP_COUNT - 1)));
    while (sql_row(store, row)) {
        int64_t until = sqlite3_column_int64(row, 10);
        *cursor = (struct relay_cursor){
            .position = sqlite3_column_int64(row, 5),
            .showed_conclusion = sqlite3_column_int(row, 11),
            .backfilling = sqlite3_column_int(row, 7),
            .floor = (uint64_t)sqlite3_column_int64(row, 8),
            .group = (enum kind_group)sqlite3_column_int(row, 9),
            .until = until == INT64_MAX ? UINT64_MAX : (uint64_t)until,
        };
        sql_id(row, 6, &cursor->timestampers);
        for (int group = 0; group < GROUP_COUNT; group++)
            cursor->unread[group] = sqlite3_column_int(row, group);
        found = true;
    }
    return found;
}

void store_save_cursor(struct store *store, int64_t relay, const struct relay_cursor *cursor)
{
    const bool *unread = cursor->unread;
    sql_run(store, "REPLACE INTO cursors VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGS(INT(relay), INT(cursor->position), ID(&cursor->timestampers),
                 INT(unread[GROUP_FOUNDINGS]), INT(unread[GROUP_GAME_SESSIONS]),
                 INT(unread[GROUP_PLIES]), INT(unread[GROUP_ATTESTATIONS]),
                 INT(unread[GROUP_CONCLUSIONS]), INT(cursor->backfilling), INT(cursor->floor),
                 INT(cursor->group), INT(sql_time(cursor->until)), INT(cursor->showed_conclusion)));
}
