/* How this folder runs SQL. Private to storage/. */
#pragma once

#include "nostr/packed.h"
#include "storage/store.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>

struct sql_value {
    int type; /* SQLITE_INTEGER, SQLITE_TEXT, SQLITE_BLOB or SQLITE_NULL; 0 ends a list */
    int64_t number;
    struct text bytes;
};

/* clang-format off */
#define INT(value) {SQLITE_INTEGER, (int64_t)(value), {NULL, 0}}
#define TEXT(value) {SQLITE_TEXT, 0, (value)}
#define BLOB(start, size) {SQLITE_BLOB, 0, {(const char *)(start), (size)}}
#define ID(pointer) BLOB(pointer, sizeof(struct id))
#define ID_OR_NULL(present, pointer) \
    {(present) ? SQLITE_BLOB : SQLITE_NULL, 0, {(const char *)(pointer), sizeof(struct id)}}
/* clang-format on */
#define ARGS(...) ((const struct sql_value[]){__VA_ARGS__, {0}})

/*
 * Statements are prepared once and found again by the address of their text, which must be
 * static. Bound bytes are borrowed until the last row. `args` may be NULL.
 *
 *     sqlite3_stmt *rows = sql_query(store, "SELECT ...", ARGS(INT(session)));
 *     while (sql_row(store, rows)) ...
 */
sqlite3_stmt *sql_query(struct store *store, const char *sql, const struct sql_value *args);

/* False after the last row or on failure. A caller that stops earlier calls sqlite3_reset. */
bool sql_row(struct store *store, sqlite3_stmt *rows);

/* Runs statements that take no arguments, and keeps none of them. */
void sql_script(struct store *store, const char *script);

/* Returns how many rows it changed. */
int64_t sql_run(struct store *store, const char *sql, const struct sql_value *args);

/* The first column of the first row; 0 when there is none. */
int64_t sql_number(struct store *store, const char *sql, const struct sql_value *args);

struct text sql_bytes(sqlite3_stmt *row, int column);

/* False, leaving `id` alone, when the column holds no id. */
bool sql_id(sqlite3_stmt *row, int column, struct id *id);

/* Adds the id in each row's first column. */
void sql_load_ids(struct store *store, const char *sql, struct buffer *ids);

/* Unpacks an events.body; failure fails the transaction. */
bool sql_event(struct store *store, sqlite3_stmt *row, int column, struct event *event);

/* The start of an events.body, until the next row. If it is cut short, zeros, and failure. */
const struct packed_head *sql_head(struct store *store, sqlite3_stmt *row, int column);

/* SQLite's integers are signed, so later dates are all filed under the greatest. */
static inline int64_t sql_time(uint64_t created_at)
{
    return created_at > INT64_MAX ? INT64_MAX : (int64_t)created_at;
}

/* Four bytes from the end of an id, where proof of work leaves them random. */
static inline int32_t sql_fingerprint(const struct id *id)
{
    const uint8_t *last = id->bytes + 28;
    return (int32_t)((uint32_t)last[0] << 24 | last[1] << 16 | last[2] << 8 | last[3]);
}

enum {
    STATEMENT_SLOTS = 512
};

/* See checkpoint.c. */
struct checkpoints {
    bool brisk;
    int log_pages; /* at the last commit */
    struct store *second;
    pthread_t thread;
    bool pass_started;
    atomic_bool pass_ended;
    int copied, passes; /* the thread's, while it runs */
    int64_t file_limit;
    int length_borne; /* a reader's: of the log, when it last waited */
};

void checkpoints_init(struct store *store);
void checkpoints_finish(struct checkpoints *state);

struct store {
    sqlite3 *db;
    enum store_access access;
    bool failed, damaged;
    char error[200];
    struct checkpoints checkpoints;
    struct statement {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[STATEMENT_SLOTS];

    struct subject_cache *subjects;   /* the writer's */
    int64_t last_event, events_added; /* the writer's, saved at commit; 0 when not yet read */
    int64_t published_added;
    uint64_t revision; /* grows whenever a stored event is changed or removed */
    struct event scratch;
};

/* Saves what the writer counted in memory. */
void events_before_commit(struct store *store);

/* These fill the tables of games and of publications, in a database that had neither. */
void games_list_all(struct store *store);
void publications_log_all(struct store *store);

/* Creates or migrates the schema; for a reader, only checks it. */
bool schema_prepare(struct store *store);
