#include "storage/postings.h"

#include "base/sha256.h"
#include "storage/sql.h"

enum {
    KEYS_AT_ONCE = 64
};

static int32_t key_of(char letter, const void *bytes, size_t size)
{
    struct id digest = sha256(bytes, size);
    int32_t key = sql_fingerprint(&digest) ^ letter;
    return key == POSTING_ANY ? 1 : key;
}

int32_t posting_key_of_author(const struct id *pubkey)
{
    return key_of(0, pubkey, sizeof *pubkey);
}

int32_t posting_key_of_tag(char letter, struct text value)
{
    return key_of(letter, value.bytes, value.size);
}

size_t postings_count(const struct event *event)
{
    size_t count = 2;
    for (size_t i = 0; i < event->tag_count; i++)
        count += tag_is_indexed(&event->tags[i]);
    return count;
}

/* What all the postings of one event have in common, and what is to be done with them. */
struct change {
    bool removes;
    int64_t event, kind, created_at;
};

static void apply(struct store *store, const struct change *change, int32_t key)
{
    sql_run(store,
            change->removes
                ? "DELETE FROM postings WHERE key = ? AND kind = ? AND created_at = ? AND event = ?"
                : "INSERT OR IGNORE INTO postings VALUES(?, ?, ?, ?)",
            ARGS(INT(key), INT(change->kind), INT(change->created_at), INT(change->event)));
}

static void put_off(struct store *store, const struct change *change, size_t part,
                    const int32_t *keys, size_t count)
{
    sql_run(store, "REPLACE INTO postings_due VALUES(?, ?, ?, ?, ?, ?)",
            ARGS(INT(change->removes), INT(change->event), INT((int64_t)part), INT(change->kind),
                 INT(change->created_at), BLOB(keys, count * sizeof *keys)));
}

static void change_all(struct store *store, bool removes, int64_t no, const struct event *event)
{
    const struct change change = {removes, no, event->kind, sql_time(event->created_at)};
    apply(store, &change, POSTING_ANY);
    apply(store, &change, posting_key_of_author(&event->pubkey));
    int32_t keys[KEYS_AT_ONCE];
    size_t count = 0;
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        if (!tag_is_indexed(tag))
            continue;
        if (count == KEYS_AT_ONCE) {
            put_off(store, &change, i, keys, count);
            count = 0;
        }
        keys[count++] = posting_key_of_tag(tag->items[0].bytes[0], tag->items[1]);
    }
    while (count > 0)
        apply(store, &change, keys[--count]);
}

void store_add_postings(struct store *store, int64_t no, const struct event *event)
{
    change_all(store, false, no, event);
}

void store_remove_postings(struct store *store, int64_t no, const struct event *event)
{
    change_all(store, true, no, event);
}

/* Additions come first, so none can follow the removal that undoes it. */
bool store_settle_postings(struct store *store)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT removes, event, kind, created_at, part, keys"
                                  " FROM postings_due ORDER BY removes, event, part LIMIT 1",
                                  NULL);
    if (!sql_row(store, row))
        return false;
    const struct change change = {sqlite3_column_int(row, 0), sqlite3_column_int64(row, 1),
                                  sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)};
    int64_t part = sqlite3_column_int64(row, 4);
    struct text keys = sql_bytes(row, 5);
    int32_t key;
    for (size_t at = 0; at + sizeof key <= keys.size; at += sizeof key) {
        memcpy(&key, keys.bytes + at, sizeof key);
        apply(store, &change, key);
    }
    sqlite3_reset(row);
    return sql_run(store, "DELETE FROM postings_due WHERE removes = ? AND event = ? AND part = ?",
                   ARGS(INT(change.removes), INT(change.event), INT(part)));
}

int64_t store_next_partly_posted(struct store *store, int64_t after)
{
    return sql_number(
        store,
        "SELECT event FROM postings_due WHERE removes = 0 AND event > ? ORDER BY event LIMIT 1",
        ARGS(INT(after)));
}
