#include "storage/sql.h"
#include "storage/subjects.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BUSY_TIMEOUT_MS = 500
};

/* Every commit is synced. */
static const char writer_settings[] = "PRAGMA synchronous = FULL; PRAGMA cache_size = -36864;"
                                      "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY";
static const char reader_settings[] = "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY";

static void configure_sqlite(void)
{
    /* The statistics cost a global lock on each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static bool connect_to(struct store *store, const char *path)
{
    bool writes = store->access == STORE_WRITE;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (writes ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(path, &store->db, flags, NULL) != SQLITE_OK)
        return store_fail(store, sqlite3_errmsg(store->db));
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    /* Until the file is known to be ours and sound, closing must not write to it. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sql_script(store, writes ? writer_settings : reader_settings);
    if (writes)
        checkpoints_init(store);
    if (store->failed || !schema_prepare(store))
        return false;
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !writes, NULL);
    return true;
}

struct store *store_open(const char *path, enum store_access access, struct buffer *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_sqlite);
    struct store *store = calloc(1, sizeof *store);
    if (store) {
        store->access = access;
        if (connect_to(store, path))
            return store;
    }
    buffer_printf(error, "cannot open %s: %s", path, store ? store->error : "out of memory");
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    checkpoints_finish(&store->checkpoints);
    for (size_t i = 0; i < STATEMENT_SLOTS; i++)
        sqlite3_finalize(store->statements[i].prepared);
    if (store->damaged)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(store->db);
    store_forget_subjects(store);
    event_finish(&store->scratch);
    free(store);
}

static void roll_back(struct store *store)
{
    for (size_t i = 0; i < STATEMENT_SLOTS; i++)
        sqlite3_reset(store->statements[i].prepared);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    store_forget_subjects(store);
    store->last_event = store->events_added = store->published_added = 0;
}

static void begin(struct store *store, const char *sql)
{
    /* The last rollback may itself have failed. */
    if (store->failed)
        roll_back(store);
    store->failed = false;
    sql_run(store, sql, NULL);
}

void store_begin_reading(struct store *store)
{
    begin(store, "BEGIN");
}

void store_begin(struct store *store)
{
    begin(store, store->access == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

bool store_commit(struct store *store)
{
    events_before_commit(store);
    sql_run(store, "COMMIT", NULL);
    if (store->failed)
        roll_back(store);
    return !store->failed;
}

bool store_fail(struct store *store, const char *cause)
{
    if (!store->failed)
        snprintf(store->error, sizeof store->error, "%s", cause);
    store->failed = true;
    return false;
}

bool store_failed(const struct store *store)
{
    return store->failed;
}

const char *store_error(const struct store *store)
{
    return store->error;
}

bool store_damaged(const struct store *store)
{
    return store->damaged;
}

void store_release_memory(struct store *store)
{
    sqlite3_db_release_memory(store->db);
    store_forget_subjects(store);
}

int64_t store_counter(struct store *store, const char *name)
{
    return sql_number(store, "SELECT value FROM counters WHERE name = ?",
                      ARGS(TEXT(text_of(name))));
}

void store_add_to_counter(struct store *store, const char *name, int64_t amount)
{
    if (amount != 0)
        sql_run(store,
                "INSERT INTO counters VALUES(?1, ?2) ON CONFLICT DO UPDATE SET value = value + ?2",
                ARGS(TEXT(text_of(name)), INT(amount)));
}

void store_set_counter(struct store *store, const char *name, int64_t value)
{
    sql_run(store,
            "REPLACE INTO counters SELECT ?1, ?2"
            " WHERE ?2 != coalesce((SELECT value FROM counters WHERE name = ?1), 0)",
            ARGS(TEXT(text_of(name)), INT(value)));
}
