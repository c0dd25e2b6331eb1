#include "storage/export.h"

#include "storage/archive.h"
#include "storage/events.h"
#include "storage/judgements.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/house_rules.h"
#include "validator/judge.h"

enum {
    /* Keeps a transaction short when few events match. */
    EXPORT_SCAN_MAX = 100000
};

/*
 * A pruned session's Game Session, and its founding if it has a result. In a relay's record they
 * would pass for a game in which nobody moved, which a player could then win on time.
 */
static bool is_pruned(struct store *store, const struct event *event)
{
    if (event->kind != KIND_PAIRING && event->kind != KIND_DIRECT_CHALLENGE &&
        event->kind != KIND_GAME_SESSION)
        return false;
    struct subject own = store_subject(store, &event->id);
    bool pruned = own.sealed;
    sqlite3_stmt *rows = sql_query(store, "SELECT body FROM events WHERE subject = ? AND kind = ?",
                                   ARGS(INT(own.no), INT(KIND_GAME_SESSION)));
    while (!pruned && sql_row(store, rows)) {
        struct subject session = store_subject(store, &sql_head(store, rows, 0)->id);
        pruned = session.sealed && store_session(store, session.no).result_conclusion;
    }
    sqlite3_reset(rows);
    return pruned;
}

/* `out` ends with the event's JSON. A Game Session's says what we withheld: see docs/dumps.md. */
static void attach_withheld(struct store *store, const struct event *event, struct buffer *out)
{
    if (event->kind != KIND_GAME_SESSION || out->failed)
        return;
    size_t brace = --out->size;
    buffer_add_string(out, ",\"sankid\":");
    if (!store_withheld(store, &event->id, out))
        out->size = brace;
    buffer_add_char(out, '}');
}

void store_export(struct store *store, struct export_range *range, size_t size, struct buffer *out)
{
    size_t start = out->size;
    int64_t stop =
        range->last - range->after > EXPORT_SCAN_MAX ? range->after + EXPORT_SCAN_MAX : range->last;
    sqlite3_stmt *rows = sql_query(
        store,
        "SELECT no, body FROM events WHERE no > ?1 AND no <= ?2 AND CASE ?3"
        " WHEN 0 THEN relay != ?4 WHEN ?4 THEN relay = ?4 AND kind IN (5, 1985, 33425)"
        " ELSE relay = ?3 OR EXISTS (SELECT 1 FROM copies WHERE event = no AND relay = ?3)"
        " END ORDER BY no",
        ARGS(INT(range->after), INT(stop), INT(range->relay), INT(RELAY_OURSELVES)));
    range->after = stop;
    while (sql_row(store, rows) && sql_event(store, rows, 1, &store->scratch)) {
        if (range->relay > 0 && is_pruned(store, &store->scratch))
            continue;
        if (out->size > start)
            buffer_add_char(out, ',');
        event_write(&store->scratch, out);
        attach_withheld(store, &store->scratch, out);
        if (out->size - start >= size) {
            range->after = sqlite3_column_int64(rows, 0);
            break;
        }
    }
    sqlite3_reset(rows);
}

struct session_export {
    struct store *store;
    const struct library *library;
    char separator;
    size_t size, count;
    struct buffer *out;
};

static void add_evidence(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct session_export *export = reader;
    (void)delivery;
    if (export->out->size > export->size)
        return;
    if (export->count++ > 0)
        buffer_add_char(export->out, export->separator);
    event_write(event, export->out);
    house_rules_attach(export->library, event, export->out);
    attach_withheld(export->store, event, export->out);
}

void store_export_session(struct store *store, const struct library *library,
                          const struct id *session, char separator, size_t size, struct buffer *out)
{
    struct store_archive archive;
    struct session_export export = {store, library, separator, size, 0, out};
    store_archive_init(&archive, store);
    if (!judge_evidence(&archive.archive, session, add_evidence, &export))
        store_fail(store, "out of memory");
    store_archive_finish(&archive);
}
