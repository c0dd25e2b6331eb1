#include "storage/archive.h"

#include "storage/closings.h"
#include "storage/events.h"
#include "storage/id_index.h"
#include "storage/ledger.h"
#include "storage/names.h"
#include "storage/receipts.h"
#include "storage/refusals.h"
#include "storage/sql.h"
#include "storage/subjects.h"

enum {
    BYTES_AN_EVENT = 1024
};

/* A row of `copies` has the first four too. */
#define EVENT_ROWS                                                                                 \
    "SELECT way, received_at, sent_after, no, relay, vanished_at, receipted, body FROM events"
enum column {
    WAY,
    RECEIVED_AT,
    SENT_AFTER,
    SERIAL,
    RELAY,
    VANISHED_AT,
    RECEIPTED,
    BODY
};

static void read_arrival(struct delivery *delivery, sqlite3_stmt *row)
{
    delivery->way = (enum way)sqlite3_column_int(row, WAY);
    delivery->received_at = sqlite3_column_int64(row, RECEIVED_AT);
    delivery->sent_after = sqlite3_column_int64(row, SENT_AFTER);
    delivery->serial = sqlite3_column_int64(row, SERIAL);
}

static struct delivery delivery_of(struct store *store, sqlite3_stmt *row, int64_t relay)
{
    struct delivery delivery = {.by_relay = relay && sqlite3_column_int64(row, RELAY) == relay,
                                .first_serial = sqlite3_column_int64(row, SERIAL),
                                .receipted = sqlite3_column_int(row, RECEIPTED),
                                .vanished = sqlite3_column_type(row, VANISHED_AT) != SQLITE_NULL,
                                .vanished_at = sqlite3_column_int64(row, VANISHED_AT)};
    read_arrival(&delivery, row);
    if (!relay || delivery.by_relay)
        return delivery;
    sqlite3_stmt *copy = sql_query(
        store,
        "SELECT way, received_at, sent_after, serial FROM copies WHERE event = ? AND relay = ?",
        ARGS(INT(delivery.serial), INT(relay)));
    while (sql_row(store, copy)) {
        delivery.by_relay = true;
        read_arrival(&delivery, copy);
    }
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

static bool visit_rows(struct store_archive *archive, sqlite3_stmt *rows, int64_t relay,
                       event_visitor *visit, void *reader)
{
    struct store *store = archive->store;
    while (sql_row(store, rows)) {
        archive->allowance -= 1 + sqlite3_column_bytes(rows, BODY) / BYTES_AN_EVENT;
        if (archive->allowance < 0) {
            sqlite3_reset(rows);
            return false;
        }
        struct delivery delivery = delivery_of(store, rows, relay);
        if (sql_event(store, rows, BODY, &archive->event) && is_intact(store, &archive->event))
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

static bool visit_event(void *context, const struct id *id, int64_t relay, event_visitor *visit,
                        void *reader)
{
    struct store_archive *archive = context;
    int64_t no = store_subject(archive->store, id).event;
    if (!no)
        note_asked(archive, id);
    sqlite3_stmt *rows = sql_query(archive->store, EVENT_ROWS " WHERE no = ?", ARGS(INT(no)));
    return visit_rows(archive, rows, relay, visit, reader);
}

static bool visit_about(void *context, const struct id *subject, unsigned kind, int64_t relay,
                        event_visitor *visit, void *reader)
{
    struct store_archive *archive = context;
    note_asked(archive, subject);
    sqlite3_stmt *rows = sql_query(archive->store, EVENT_ROWS " WHERE subject = ? AND kind = ?",
                                   ARGS(INT(store_subject(archive->store, subject).no), INT(kind)));
    return visit_rows(archive, rows, relay, visit, reader);
}

static bool visit_deletions(void *context, const struct id *player, int64_t since,
                            event_visitor *visit, void *reader)
{
    struct store_archive *archive = context;
    sqlite3_stmt *rows =
        sql_query(archive->store,
                  EVENT_ROWS
                  " WHERE no IN (SELECT event FROM deletions WHERE author = ? AND received_at >= ?)"
                  " ORDER BY no",
                  ARGS(ID(player), INT(since)));
    return visit_rows(archive, rows, 0, visit, reader);
}

static bool find_held(void *context, const struct id *id, bool *held)
{
    struct store *store = ((struct store_archive *)context)->store;
    *held = store_find_event(store, id) != 0;
    return !store->failed;
}

static bool find_missed(void *context, const struct id *subject, const struct id *author,
                        int64_t admitted_by, int64_t proved_at, bool *missed)
{
    struct store *store = ((struct store_archive *)context)->store;
    *missed |= store_misses_event(store, receipt_origin(subject, author), admitted_by, proved_at);
    return !store->failed;
}

static bool find_designated(struct store *store, int64_t session,
                            const struct designation *designation, struct relay_record *relay)
{
    struct relay_url url;
    if (designation->attested)
        return store_relay(store, store_timestamper_relay(store, &designation->timestamper), relay);
    return relay_url_parse(&url, designation->relay) &&
           store_name_covers(store, url.name, session) && store_relay_named(store, url.name, relay);
}

static void read_proofs(struct store *store, struct subject session,
                        const struct relay_record *record, struct session_relay *relay)
{
    /* The built-in relay has no query to make: all that it ever took is in this database. */
    if (record->built_in) {
        relay->scanned_at = relay->queried_at = record->scanned_at;
        relay->deletions_queried = true;
        return;
    }
    if (!store_may_have_refused_rival(store, session.event))
        relay->scanned_at = record->scanned_at;
    sqlite3_stmt *row =
        sql_query(store,
                  "SELECT begun_at, deletions, unlisted, crowded_at, flushed FROM proofs "
                  "WHERE session = ? AND relay = ?",
                  ARGS(INT(session.no), INT(record->no)));
    while (sql_row(store, row)) {
        relay->queried_at = sqlite3_column_int64(row, 0);
        relay->deletions_queried = sqlite3_column_int(row, 1);
        relay->unlisted = (unsigned)sqlite3_column_int(row, 2);
        relay->crowded_at = sqlite3_column_int64(row, 3);
        relay->flushed = sqlite3_column_int(row, 4);
    }
    /* An event is dated at most the widest window before its receipt. */
    int64_t awaited =
        relay->receipts_since == NEVER ? NEVER : store_first_awaited(store, relay->queried_at);
    if (awaited != NEVER)
        relay->crowded_at = earlier(relay->crowded_at, awaited - STAMP_AHEAD);
}

static bool find_relay(void *context, const struct id *session,
                       const struct designation *designation, struct session_relay *relay)
{
    struct store_archive *archive = context;
    struct store *store = archive->store;
    struct relay_record *record = &archive->relay;
    struct subject own = store_subject(store, session);
    int64_t closed_on = store_load_closings(store, own.no, &archive->closings);
    *relay =
        (struct session_relay){.name = "",
                               .scanned_at = -1,
                               .queried_at = -1,
                               .crowded_at = NEVER,
                               .receipts_since = NEVER,
                               .closings = (const struct closing *)archive->closings.bytes,
                               .closing_count = archive->closings.size / sizeof(struct closing)};
    /* What was closed stays so, though its timestamper or its relay's name is no longer ours. */
    bool designated = find_designated(store, own.no, designation, record);
    if (designated || store_relay(store, closed_on, record)) {
        relay->no = record->no;
        relay->name = record->name;
        relay->followed = designated && record->followed;
        relay->nip11_read = record->nip11_read_at >= 0;
        relay->settle = record->settle;
        relay->grace = record->grace;
        relay->receipts_since = store_receipts_since(store, record->no);
    }
    if (designated)
        read_proofs(store, own, record, relay);
    return !store->failed;
}

static bool read_ledger(void *context, int64_t relay, struct span span, struct ledger *ledger)
{
    struct store_archive *archive = context;
    *ledger = store_ledger(archive->store, relay, span, &archive->ledger);
    return !archive->store->failed;
}

void store_archive_init(struct store_archive *archive, struct store *store)
{
    *archive = (struct store_archive){
        .archive = {archive, visit_event, visit_about, find_relay, read_ledger, visit_deletions,
                    find_held, find_missed},
        .allowance = INT64_MAX,
        .store = store,
    };
}

void store_archive_finish(struct store_archive *archive)
{
    buffer_finish(&archive->asked);
    buffer_finish(&archive->closings);
    buffer_finish(&archive->ledger);
    event_finish(&archive->event);
}
