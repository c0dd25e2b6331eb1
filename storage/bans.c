#include "storage/bans.h"

#include "storage/sql.h"

bool store_is_banned(struct store *store, const struct id *pubkey)
{
    return sql_number(store, "SELECT 1 FROM bans WHERE pubkey = ?", ARGS(ID(pubkey)));
}

void store_set_ban(struct store *store, const struct id *pubkey, bool banned, int64_t now)
{
    if (banned)
        sql_run(store, "INSERT OR IGNORE INTO bans VALUES(?, ?)", ARGS(ID(pubkey), INT(now)));
    else
        sql_run(store, "DELETE FROM bans WHERE pubkey = ?", ARGS(ID(pubkey)));
}

void store_load_bans(struct store *store, struct buffer *pubkeys)
{
    sql_load_ids(store, "SELECT pubkey FROM bans ORDER BY since", pubkeys);
}
