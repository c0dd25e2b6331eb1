#include "storage/members.h"

#include "storage/sql.h"

bool store_has_members(struct store *store)
{
    return sql_number(store, "SELECT EXISTS (SELECT 1 FROM members)", NULL);
}

bool store_is_member(struct store *store, const struct id *pubkey)
{
    return sql_number(store, "SELECT 1 FROM members WHERE pubkey = ?", ARGS(ID(pubkey)));
}

bool store_set_member(struct store *store, const struct id *pubkey, bool member)
{
    return sql_run(store,
                   member ? "INSERT OR IGNORE INTO members VALUES(?)"
                          : "DELETE FROM members WHERE pubkey = ?",
                   ARGS(ID(pubkey))) > 0;
}

void store_load_members(struct store *store, struct buffer *pubkeys)
{
    struct id pubkey;
    sqlite3_stmt *rows = sql_query(store, "SELECT pubkey FROM members", NULL);
    while (sql_row(store, rows))
        if (sql_id(rows, 0, &pubkey))
            buffer_add(pubkeys, &pubkey, sizeof pubkey);
}
