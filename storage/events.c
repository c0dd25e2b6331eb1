#include "storage/events.h"

#include "storage/deletions.h"
#include "storage/id_index.h"
#include "storage/judgements.h"
#include "storage/pins.h"
#include "storage/postings.h"
#include "storage/sql.h"
#include "storage/subjects.h"

struct holding store_holding(struct store *store, const struct id *subject, uint16_t kind,
                             const struct packed_head *head)
{
    struct holding holding = {0};
    int64_t subject_no = store_subject(store, subject).no;
    if (!subject_no)
        return holding;
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT no, relay, served, body FROM events WHERE subject = ? AND kind = ? AND "
                  "fingerprint = ?",
                  ARGS(INT(subject_no), INT(kind), INT(sql_fingerprint(&head->id))));
    while (sql_row(store, rows)) {
        const struct packed_head *held = sql_head(store, rows, 3);
        if (id_equal(&held->id, &head->id)) {
            holding = (struct holding){sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                                       sqlite3_column_int(rows, 2),
                                       memcmp(held->sig, head->sig, sizeof head->sig) == 0,
                                       store->revision};
            sqlite3_reset(rows);
            break;
        }
    }
    return holding;
}

bool store_still_holds(const struct store *store, const struct holding *holding)
{
    return holding->no && holding->revision == store->revision;
}

bool store_load_event(struct store *store, int64_t no, struct event *event)
{
    sqlite3_stmt *row = sql_query(store, "SELECT body FROM events WHERE no = ?", ARGS(INT(no)));
    bool found = sql_row(store, row) && sql_event(store, row, 0, event);
    sqlite3_reset(row);
    return found;
}

int64_t store_event_at(struct store *store, const struct id *address, uint16_t kind)
{
    return sql_number(store, "SELECT no FROM events WHERE subject = ? AND kind = ?",
                      ARGS(INT(store_subject(store, address).no), INT(kind)));
}

int64_t store_last_event(struct store *store)
{
    return store->last_event ? store->last_event : store_counter(store, "last_event");
}

void store_skip_events(struct store *store, int64_t count)
{
    store->last_event = store_last_event(store) + count;
}

void events_before_commit(struct store *store)
{
    if (store->last_event)
        store_set_counter(store, "last_event", store->last_event);
    store_add_to_counter(store, "events", store->events_added);
    store_add_to_counter(store, "published", store->published_added);
    store->last_event = store->events_added = store->published_added = 0;
}

/* Our own profile and the like are in neither count. */
static void count(struct store *store, int64_t relay, unsigned kind, int amount)
{
    if (relay != RELAY_OURSELVES)
        store->events_added += amount;
    else if (kind == KIND_RESULT || kind == KIND_LABEL || kind == KIND_DELETION)
        store->published_added += amount;
}

static const struct event *unpack(struct store *store, const struct event_row *row)
{
    if (!event_unpack(&store->scratch, row->packed))
        store_fail(store, "out of memory");
    return &store->scratch;
}

static void file_under_own_id(struct store *store, int64_t no, const struct event_row *row)
{
    const struct id *id = &((const struct packed_head *)row->packed.bytes)->id;
    struct subject own = store_ensure_subject(store, id);
    own.event = no;
    store_update_subject(store, id, &own);
    if (row->kind == KIND_GAME_SESSION)
        store_add_session(store, own.no, unpack(store, row));
    if (row->kind == KIND_GAME_SESSION || row->kind == KIND_PAIRING)
        store_pin_references(store, unpack(store, row));
}

int64_t store_add_event(struct store *store, const struct event_row *row)
{
    const struct packed_head *head = (const struct packed_head *)row->packed.bytes;
    struct subject subject = store_ensure_subject(store, &row->subject);
    int64_t no = store->last_event = store_last_event(store) + 1;
    /* OR FAIL spares SQLite a statement journal; any failure undoes the whole transaction. */
    sql_run(store,
            "INSERT OR FAIL INTO events(no, subject, fingerprint, kind, relay, received_at, way, "
            "sent_after,"
            " served, body) VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGS(INT(no), INT(subject.no), INT(sql_fingerprint(&head->id)), INT(row->kind),
                 INT(row->arrival.relay), INT(row->arrival.received_at), INT(row->arrival.way),
                 INT(row->arrival.sent_after), INT(row->served),
                 BLOB(row->packed.bytes, row->packed.size)));
    count(store, row->arrival.relay, row->kind, 1);
    if (row->kind == KIND_CONCLUSION && !subject.concluded) {
        subject.concluded = true;
        store_update_subject(store, &row->subject, &subject);
    }
    if (kind_sets_up(row->kind))
        file_under_own_id(store, no, row);
    if (kind_is_deletion(row->kind) && row->arrival.relay != RELAY_OURSELVES)
        store_index_deletion(store, no, &head->pubkey, row->arrival.received_at);
    if (row->served)
        store_add_postings(store, no, unpack(store, row));
    return no;
}

/* Only an event that came after some closing can be late. */
static bool vouch_for(struct store *store, int64_t no, const struct arrival *arrival)
{
    const struct sql_value *args = ARGS(INT(no), INT(arrival->relay), INT(WAY_IMPORTED));
    return sql_run(store,
                   "UPDATE events SET way = ?3 WHERE no = ?1 AND relay = ?2 AND way != ?3 AND"
                   " (kind != 3423 OR no > (SELECT min(last_event) FROM closings WHERE session = "
                   "subject))",
                   args) +
           sql_run(store,
                   "UPDATE copies SET way = ?3 WHERE event = ?1 AND relay = ?2 AND way != ?3",
                   args);
}

bool store_add_copy(struct store *store, const struct holding *holding, const struct event_row *row)
{
    const struct arrival *arrival = &row->arrival;
    bool newly_served = row->served && !holding->served;
    if (newly_served) {
        store->revision++;
        sql_run(store, "UPDATE events SET served = 1 WHERE no = ?", ARGS(INT(holding->no)));
        store_add_postings(store, holding->no, unpack(store, row));
    }
    if (arrival->relay <= RELAY_UNKNOWN)
        return newly_served;
    bool copied = arrival->relay != holding->relay &&
                  sql_run(store, "INSERT OR IGNORE INTO copies VALUES(?, ?, ?, ?, ?, ?)",
                          ARGS(INT(holding->no), INT(arrival->relay), INT(arrival->received_at),
                               INT(arrival->sent_after), INT(arrival->way),
                               INT(store_last_event(store) + 1)));
    store_skip_events(store, copied);
    return copied || (arrival->way == WAY_IMPORTED && vouch_for(store, holding->no, arrival)) ||
           newly_served;
}

void store_remove_event(struct store *store, int64_t no)
{
    struct event *event = &store->scratch;
    sqlite3_stmt *row =
        sql_query(store, "SELECT relay, served, body FROM events WHERE no = ?", ARGS(INT(no)));
    if (!sql_row(store, row))
        return;
    store->revision++;
    int64_t relay = sqlite3_column_int64(row, 0);
    bool served = sqlite3_column_int(row, 1);
    bool loaded = sql_event(store, row, 2, event);
    sqlite3_reset(row);
    if (!loaded)
        return;
    count(store, relay, event->kind, -1);
    if (served)
        store_remove_postings(store, no, event);
    if (kind_sets_up(event->kind)) {
        struct subject own = store_subject(store, &event->id);
        own.event = 0;
        own.known_stale = false;
        store_update_subject(store, &event->id, &own);
        sql_run(store, "DELETE FROM sessions WHERE no = ?", ARGS(INT(own.no)));
    }
    sql_run(store, "DELETE FROM events WHERE no = ?", ARGS(INT(no)));
    store_unindex_id(store, no, &event->id);
    sql_run(store, "DELETE FROM copies WHERE event = ?", ARGS(INT(no)));
    if (kind_is_deletion(event->kind))
        sql_run(store, "DELETE FROM deletions WHERE event = ?", ARGS(INT(no)));
    sql_run(store, "DELETE FROM outbox WHERE event = ?", ARGS(INT(no)));
    sql_run(store, "DELETE FROM reissues WHERE event = ?", ARGS(INT(no)));
}
