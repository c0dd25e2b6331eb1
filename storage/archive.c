#include "storage/archive.h"

#include "storage/sql.h"
#include "storage/subjects.h"

static struct delivery delivery_of(struct store *store, sqlite3_stmt *row,
                                   const struct witness *witness)
{
    int64_t relay = witness ? witness->relay : 0;
    struct delivery delivery = {relay && sqlite3_column_int64(row, 1) == relay,
                                sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)};
    if (!relay || delivery.by_witness)
        return delivery;
    sqlite3_stmt *copy =
        sql_query(store, "SELECT received_at, asked_at FROM copies WHERE event = ? AND relay = ?",
                  ARGS(INT(sqlite3_column_int64(row, 0)), INT(relay)));
    while (sql_row(store, copy))
        delivery =
            (struct delivery){true, sqlite3_column_int64(copy, 0), sqlite3_column_int64(copy, 1)};
    return delivery;
}

/* SQLite has no checksums, and one flipped bit in a Ply would make a false verdict. */
static bool is_intact(struct store *store, struct event *event)
{
    struct id id;
    if (!event_hash(event, &id))
        return store_fail(store, "out of memory");
    store->damaged |= !id_equal(&id, &event->id);
    return id_equal(&id, &event->id) ||
           store_fail(store, "it is damaged: a stored event does not match its id");
}

static bool visit_rows(struct store_archive *archive, sqlite3_stmt *rows,
                       const struct witness *witness, event_visitor *visit, void *reader)
{
    struct store *store = archive->store;
    while (sql_row(store, rows)) {
        struct delivery delivery = delivery_of(store, rows, witness);
        if (sql_event(store, rows, 4, &archive->event) && is_intact(store, &archive->event))
            visit(reader, &archive->event, &delivery);
    }
    return !store->failed;
}

static void note_asked(struct store_archive *archive, const struct id *id)
{
    buffer_add(&archive->asked, id, sizeof *id);
    if (archive->asked.failed)
        store_fail(archive->store, "out of memory");
}

static bool visit_event(void *context, const struct id *id, const struct witness *witness,
                        event_visitor *visit, void *reader)
{
    struct store_archive *archive = context;
    int64_t no = store_subject(archive->store, id).event;
    if (!no)
        note_asked(archive, id);
    sqlite3_stmt *rows = sql_query(
        archive->store, "SELECT no, relay, received_at, asked_at, body FROM events WHERE no = ?",
        ARGS(INT(no)));
    return visit_rows(archive, rows, witness, visit, reader);
}

static bool visit_about(void *context, const struct id *subject, const struct witness *witness,
                        event_visitor *visit, void *reader)
{
    struct store_archive *archive = context;
    note_asked(archive, subject);
    sqlite3_stmt *rows =
        sql_query(archive->store,
                  "SELECT no, relay, received_at, asked_at, body FROM events WHERE subject = ?",
                  ARGS(INT(store_subject(archive->store, subject).no)));
    return visit_rows(archive, rows, witness, visit, reader);
}

static bool find_relay(struct store *store, const struct designation *designation,
                       struct relay_record *relay)
{
    struct relay_url url;
    if (designation->attested)
        return store_relay(store, store_timestamper_relay(store, &designation->timestamper), relay);
    return relay_url_parse(&url, designation->relay) && store_relay_named(store, url.name, relay);
}

static bool find_witness(void *context, const struct id *session,
                         const struct designation *designation, int64_t from,
                         struct witness *witness)
{
    struct store_archive *archive = context;
    struct store *store = archive->store;
    const struct relay_record *relay = &archive->relay;
    if (!find_relay(store, designation, &archive->relay)) {
        *witness = (struct witness){.name = "", .complete_at = -1};
        return !store->failed;
    }
    relay_as_witness(relay, from, witness);

    buffer_clear(&archive->watches);
    if (!witness->keeps_evidence)
        store_load_watches(store, relay->no, from - WATCH_GAP_MAX, &archive->watches);
    witness->watches = (const struct span *)archive->watches.bytes;
    witness->watch_count = archive->watches.size / sizeof(struct span);

    struct subject own = store_subject(store, session);
    witness->lost_from = store_hole_after(store, relay->no, own.event, from);
    int64_t proved_at =
        sql_number(store, "SELECT begun_at FROM proofs WHERE session = ? AND relay = ?",
                   ARGS(INT(own.no), INT(relay->no)));
    witness->complete_at =
        proved_at && proved_at > relay->scanned_at ? proved_at : relay->scanned_at;
    return !store->failed;
}

void store_archive_init(struct store_archive *archive, struct store *store)
{
    *archive = (struct store_archive){
        .archive = {archive, visit_event, visit_about, find_witness},
        .store = store,
    };
}

void store_archive_finish(struct store_archive *archive)
{
    buffer_finish(&archive->asked);
    buffer_finish(&archive->watches);
    event_finish(&archive->event);
}
