#include "storage/id_index.h"

#include "storage/events.h"
#include "storage/sql.h"
#include "storage/subjects.h"

enum {
    RUN_BITS = 16, /* as in the index events_by_id */
    /* A merge rewrites the whole table, so it waits for this many runs. */
    RUNS_MERGED_MIN = 2,
    MERGED_AT_ONCE = 256,
    /* Each run costs a probe, so with very many a step takes more from each. */
    MERGED_FROM_EACH_MIN = 4
};

/* The runs before `merged` are in the table. Those up to `merging` are, below `fingerprint`. */
struct progress {
    int64_t merged, merging, fingerprint;
};

static struct progress progress_of(struct store *store)
{
    struct progress progress = {0};
    sqlite3_stmt *row = sql_query(store, "SELECT merged, merging, fingerprint FROM id_merge", NULL);
    while (sql_row(store, row))
        progress = (struct progress){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                     sqlite3_column_int64(row, 2)};
    return progress;
}

static int64_t find_among(struct store *store, sqlite3_stmt *rows, const struct id *id)
{
    int64_t found = 0;
    while (sql_row(store, rows))
        if (id_equal(&sql_head(store, rows, 1)->id, id))
            found = sqlite3_column_int64(rows, 0);
    return found;
}

int64_t store_find_event(struct store *store, const struct id *id)
{
    int64_t found = store_subject(store, id).event;
    if (found)
        return found;
    int64_t merged = progress_of(store).merged;
    for (int64_t run = store_last_event(store) >> RUN_BITS; run >= merged && !found; run--)
        found = find_among(
            store,
            sql_query(store, "SELECT no, body FROM events WHERE no >> 16 = ? AND fingerprint = ?",
                      ARGS(INT(run), INT(sql_fingerprint(id)))),
            id);
    return found ? found
                 : find_among(store,
                              sql_query(store,
                                        "SELECT no, body FROM ids CROSS JOIN events ON no = event"
                                        " WHERE ids.fingerprint = ?",
                                        ARGS(INT(sql_fingerprint(id)))),
                              id);
}

bool store_merge_ids(struct store *store)
{
    struct progress at = progress_of(store);
    if (at.merging == at.merged) {
        at = (struct progress){at.merged, store_last_event(store) >> RUN_BITS, INT32_MIN};
        if (at.merging - at.merged < RUNS_MERGED_MIN)
            return false;
    }
    int64_t from_each = MERGED_AT_ONCE / (at.merging - at.merged);
    int64_t end =
        at.fingerprint +
        ((from_each > MERGED_FROM_EACH_MIN ? from_each : MERGED_FROM_EACH_MIN) << (32 - RUN_BITS));
    for (int64_t run = at.merged; run < at.merging; run++)
        sql_run(store,
                "INSERT OR IGNORE INTO ids SELECT fingerprint, no FROM events"
                " WHERE no >> 16 = ? AND fingerprint >= ? AND fingerprint < ?",
                ARGS(INT(run), INT(at.fingerprint), INT(end)));
    sql_run(store, "UPDATE id_merge SET merged = ?, merging = ?, fingerprint = ?",
            ARGS(INT(end > INT32_MAX ? at.merging : at.merged), INT(at.merging), INT(end)));
    return !store_failed(store);
}

void store_unindex_id(struct store *store, int64_t no, const struct id *id)
{
    sql_run(store, "DELETE FROM ids WHERE fingerprint = ? AND event = ?",
            ARGS(INT(sql_fingerprint(id)), INT(no)));
}
