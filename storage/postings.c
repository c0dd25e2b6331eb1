#include "storage/postings.h"

#include "base/sha256.h"
#include "storage/sql.h"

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

static void run_for_key(struct store *store, const char *sql, int32_t key, int64_t no,
                        const struct event *event)
{
    sql_run(store, sql,
            ARGS(INT(key), INT(event->kind), INT(sql_time(event->created_at)), INT(no)));
}

static void run_for_each_key(struct store *store, const char *sql, int64_t no,
                             const struct event *event)
{
    run_for_key(store, sql, POSTING_ANY, no, event);
    run_for_key(store, sql, posting_key_of_author(&event->pubkey), no, event);
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        if (tag_is_indexed(tag))
            run_for_key(store, sql, posting_key_of_tag(tag->items[0].bytes[0], tag->items[1]), no,
                        event);
    }
}

void store_add_postings(struct store *store, int64_t no, const struct event *event)
{
    run_for_each_key(store, "INSERT OR IGNORE INTO postings VALUES(?, ?, ?, ?)", no, event);
}

void store_remove_postings(struct store *store, int64_t no, const struct event *event)
{
    run_for_each_key(
        store, "DELETE FROM postings WHERE key = ? AND kind = ? AND created_at = ? AND event = ?",
        no, event);
}
