#include "storage/export.h"

#include "storage/events.h"
#include "storage/sql.h"

enum {
    /* Keeps a transaction short when few events match. */
    EXPORT_SCAN_MAX = 100000
};

/*
 * A pruned session's Game Session, and its founding if it has a result. In a relay's record they
 * would pass for a game in which nobody moved, which a player could then win on time.
 */
#define IS_PRUNED                                                                                  \
    "kind IN (3419, 3420, 3422) AND EXISTS (SELECT 1 FROM subjects self"                           \
    " WHERE self.id = substr(events.body, 1, 32) AND (self.sealed OR EXISTS"                       \
    " (SELECT 1 FROM events founded JOIN subjects own ON own.id = substr(founded.body, 1, 32)"     \
    " JOIN sessions ON sessions.no = own.no WHERE founded.subject = self.no"                       \
    " AND own.sealed AND result_conclusion)))"

void store_export(struct store *store, struct export_range *range, size_t size, struct buffer *out)
{
    size_t start = out->size;
    int64_t stop =
        range->last - range->after > EXPORT_SCAN_MAX ? range->after + EXPORT_SCAN_MAX : range->last;
    sqlite3_stmt *rows = sql_query(
        store,
        "SELECT no, body FROM events WHERE no > ?1 AND no <= ?2 AND CASE ?3"
        " WHEN 0 THEN relay != ?4 WHEN ?4 THEN relay = ?4 AND kind IN (5, 1985, 33425)"
        " ELSE relay = ?3 OR EXISTS (SELECT 1 FROM copies WHERE event = no AND relay = ?3)"
        " END AND NOT (?3 > 0 AND " IS_PRUNED ") ORDER BY no",
        ARGS(INT(range->after), INT(stop), INT(range->relay), INT(RELAY_OURSELVES)));
    range->after = stop;
    while (sql_row(store, rows) && sql_event(store, rows, 1, &store->scratch)) {
        if (out->size > start)
            buffer_add_char(out, ',');
        event_write(&store->scratch, out);
        if (out->size - start >= size) {
            range->after = sqlite3_column_int64(rows, 0);
            break;
        }
    }
    sqlite3_reset(rows);
}
