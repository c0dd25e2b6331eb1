#include "storage/republication.h"

#include "storage/sql.h"

void store_begin_republication(struct store *store)
{
    sql_run(store, "REPLACE INTO republication SELECT 1, 0, coalesce(max(no), 0) FROM judgements",
            NULL);
}

int64_t store_republication_left(struct store *store)
{
    return sql_number(store, "SELECT max(1, last - after) FROM republication", NULL);
}

bool store_next_to_republish(struct store *store, struct id *conclusion)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT conclusion FROM republication r CROSS JOIN judgements j"
                                  " WHERE r.no = 1 AND j.no > after AND j.no <= last ORDER BY j.no",
                                  NULL);
    bool found = sql_row(store, row) && sql_id(row, 0, conclusion);
    sqlite3_reset(row);
    if (!found && sql_run(store, "DELETE FROM republication WHERE no = 1", NULL))
        sql_run(store, "UPDATE identities SET signs_all = 1", NULL);
    return found;
}

void store_pass_republished(struct store *store, int64_t judgement)
{
    sql_run(store, "UPDATE republication SET after = ?", ARGS(INT(judgement)));
}

bool store_is_correcting(struct store *store, int64_t event)
{
    return sql_number(store, "SELECT 1 FROM outbox WHERE event = ? AND rank = 0", ARGS(INT(event)));
}

void store_inherit_ids(struct store *store, int64_t notice, int64_t replaced)
{
    const struct sql_value *args = ARGS(INT(notice), INT(replaced));
    /* As reissues for no relay, so that none of them is sent. */
    sql_run(store, "UPDATE reissues SET event = ?1, relay = 0 WHERE event = ?2", args);
    sql_run(store,
            "INSERT INTO reissues(event, relay, created_at, body)"
            " SELECT ?1, 0, 0, body FROM events WHERE no = ?2",
            args);
}

void store_set_notice(struct store *store, int64_t judgement, int64_t notice)
{
    sql_run(store, "UPDATE judgements SET notice = ? WHERE no = ?",
            ARGS(INT(notice), INT(judgement)));
}
