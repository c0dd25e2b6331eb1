#include "storage/subjects.h"

#include "base/id_map.h"
#include "storage/sql.h"

#include <stdlib.h>

enum {
    /* Above the games that are played at once; when it fills, it starts again. */
    CACHED_SUBJECTS = 24000
};

struct subject_cache {
    struct id_map places; /* 1 + an index into subjects */
    size_t count;
    struct subject subjects[CACHED_SUBJECTS];
};

void store_forget_subjects(struct store *store)
{
    if (store->subjects)
        id_map_finish(&store->subjects->places);
    free(store->subjects);
    store->subjects = NULL;
}

static struct subject *cached(struct store *store, const struct id *id)
{
    uint64_t place = store->subjects ? id_map_get(&store->subjects->places, id) : 0;
    return place ? &store->subjects->subjects[place - 1] : NULL;
}

static void remember(struct store *store, const struct id *id, const struct subject *subject)
{
    if (store->access != STORE_WRITE || store->failed)
        return;
    if (!store->subjects) {
        if (!(store->subjects = calloc(1, sizeof *store->subjects)))
            return;
        sqlite3_randomness(sizeof(uint64_t), &store->subjects->places.seed);
    }
    struct subject_cache *cache = store->subjects;
    if (cache->count == CACHED_SUBJECTS) {
        id_map_clear(&cache->places);
        cache->count = 0;
    }
    if (id_map_put(&cache->places, id, cache->count + 1))
        cache->subjects[cache->count++] = *subject;
}

struct subject store_subject(struct store *store, const struct id *id)
{
    const struct subject *known = cached(store, id);
    if (known)
        return *known;
    sqlite3_stmt *row =
        sql_query(store, "SELECT no, event, concluded, wanted, sealed FROM subjects WHERE id = ?",
                  ARGS(ID(id)));
    if (!sql_row(store, row))
        return (struct subject){0};
    struct subject subject = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                              sqlite3_column_int(row, 2),   sqlite3_column_int(row, 3),
                              sqlite3_column_int(row, 4),   false};
    sqlite3_reset(row);
    remember(store, id, &subject);
    return subject;
}

struct subject store_ensure_subject(struct store *store, const struct id *id)
{
    struct subject subject = store_subject(store, id);
    if (!subject.no && sql_run(store, "INSERT INTO subjects(id) VALUES(?)", ARGS(ID(id)))) {
        subject.no = sqlite3_last_insert_rowid(store->db);
        remember(store, id, &subject);
    }
    return subject;
}

void store_update_subject(struct store *store, const struct id *id, const struct subject *subject)
{
    sql_run(store,
            "UPDATE subjects SET event = ?, concluded = ?, wanted = ?, sealed = ? WHERE no = ?",
            ARGS(INT(subject->event), INT(subject->concluded), INT(subject->wanted),
                 INT(subject->sealed), INT(subject->no)));
    struct subject *known = cached(store, id);
    if (known)
        *known = *subject;
}

void store_remember_stale(struct store *store, const struct id *id, bool stale)
{
    struct subject *known = cached(store, id);
    if (known)
        known->known_stale = stale;
}

bool store_subject_id(struct store *store, int64_t no, struct id *id)
{
    sqlite3_stmt *row = sql_query(store, "SELECT id FROM subjects WHERE no = ?", ARGS(INT(no)));
    bool found = sql_row(store, row) && sql_id(row, 0, id);
    sqlite3_reset(row);
    return found;
}
