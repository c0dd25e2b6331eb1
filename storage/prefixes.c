#include "storage/prefixes.h"

#include "storage/sql.h"

static bool pad(struct id *id, struct text digits, char filler)
{
    char whole[2 * sizeof *id];
    memset(whole, filler, sizeof whole);
    memcpy(whole, digits.bytes, digits.size);
    return hex_decode_any_case(id->bytes, sizeof id->bytes, (struct text){whole, sizeof whole});
}

bool prefix_parse(struct prefix *prefix, struct text digits)
{
    return digits.size > 0 && digits.size <= 2 * sizeof(struct id) &&
           pad(&prefix->low, digits, '0') && pad(&prefix->high, digits, 'f');
}

static int match(struct store *store, const char *sql, const struct prefix *prefix, struct id *id)
{
    int count = 0;
    sqlite3_stmt *rows = sql_query(store, sql, ARGS(ID(&prefix->low), ID(&prefix->high)));
    while (sql_row(store, rows))
        if (count++ == 0)
            sql_id(rows, 0, id);
    return count;
}

int store_match_game(struct store *store, const struct prefix *prefix, struct id *id)
{
    return match(store,
                 "SELECT conclusion FROM judgements WHERE conclusion BETWEEN ?1 AND ?2"
                 " UNION SELECT id FROM subjects WHERE id BETWEEN ?1 AND ?2 AND"
                 " (concluded OR EXISTS (SELECT 1 FROM sessions WHERE sessions.no = subjects.no))"
                 " ORDER BY 1 LIMIT 2",
                 prefix, id);
}

int store_match_key(struct store *store, const struct prefix *prefix, struct id *pubkey)
{
    return match(store,
                 "SELECT ?1 WHERE ?1 = ?2"
                 " UNION SELECT first FROM sessions WHERE first BETWEEN ?1 AND ?2 AND ?1 != ?2"
                 " UNION SELECT second FROM sessions WHERE second BETWEEN ?1 AND ?2 AND ?1 != ?2"
                 " UNION SELECT pubkey FROM bans WHERE pubkey BETWEEN ?1 AND ?2 ORDER BY 1 LIMIT 2",
                 prefix, pubkey);
}
