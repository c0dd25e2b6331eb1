#include "storage/identities.h"

#include "storage/sql.h"

#include <stdio.h>

bool store_identity(struct store *store, struct identity *identity)
{
    sqlite3_stmt *row = sql_query(
        store, "SELECT pubkey, key_file, signs_all FROM identities ORDER BY no DESC", NULL);
    if (!sql_row(store, row))
        return false;
    struct text file = sql_bytes(row, 1);
    snprintf(identity->key_file, sizeof identity->key_file, "%.*s", (int)file.size, file.bytes);
    identity->signs_all = sqlite3_column_int(row, 2);
    bool whole = sql_id(row, 0, &identity->pubkey);
    sqlite3_reset(row);
    return whole;
}

bool store_identity_of(const char *path, struct identity *identity, struct buffer *error)
{
    struct store *store = store_open(path, STORE_READ, error);
    if (!store)
        return false;
    store_begin_reading(store);
    bool known = store_identity(store, identity);
    known &= store_commit(store);
    store_close(store);
    return known;
}

bool store_has_used_key(struct store *store, const struct id *pubkey)
{
    return sql_number(store, "SELECT 1 FROM identities WHERE pubkey = ?", ARGS(ID(pubkey)));
}

void store_save_identity(struct store *store, const struct identity *identity)
{
    sql_run(
        store, "REPLACE INTO identities VALUES(NULL, ?, ?, ?)",
        ARGS(ID(&identity->pubkey), TEXT(text_of(identity->key_file)), INT(identity->signs_all)));
}
