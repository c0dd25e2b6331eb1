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
    sql_load_ids(store, "SELECT pubkey FROM members", pubkeys);
}
