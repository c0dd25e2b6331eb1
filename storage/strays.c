#include "storage/events.h"
#include "storage/id_index.h"
#include "storage/mentions.h"
#include "storage/pins.h"
#include "storage/postings.h"
#include "storage/retention.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/forms.h"

enum {
    LISTED_AT_ONCE = 64 << 10, /* bytes, as the quota counts them */
    /* About what an event's rows and index entries add to its body. */
    STRAY_OVERHEAD = 160,
    POSTING_SIZE = 32,
    OFFER_KEPT_MAX = 90 * 86400,
    /* A Game Session that is dated at the deadline may come a little after it. */
    OFFER_GRACE = 5,
    /* An event received further ahead than this was dated by a clock that has since gone back. */
    RECEIVED_AHEAD_MAX = 3600
};

/* The columns that belongs() reads. */
#define EVENT_COLUMNS "no, subject, kind, relay, received_at, served, body"
enum column {
    NO,
    SUBJECT,
    KIND,
    RELAY,
    RECEIVED_AT,
    SERVED,
    BODY,
    MORE
};

static bool plays_in(struct store *store, int64_t session, const struct id *pubkey)
{
    return sql_number(store, "SELECT ? IN (first, second) FROM sessions WHERE no = ?",
                      ARGS(ID(pubkey), INT(session)));
}

static bool event_belongs(struct store *store, unsigned kind, int64_t subject, const struct id *id,
                          const struct id *pubkey)
{
    switch (kind) {
    case KIND_PLY:
    case KIND_CONCLUSION:
        return plays_in(store, subject, pubkey);
    case KIND_GAME_SESSION:
        return sql_number(store, "SELECT first NOT NULL FROM sessions WHERE no = ?",
                          ARGS(INT(store_subject(store, id).no)));
    case KIND_PAIRING:
    case KIND_DIRECT_CHALLENGE:
        return store_sessions_founded(store, id);
    case KIND_RULE_SYSTEM:
        return store_pins(store, id) || store_keeps_rules(store, id);
    case KIND_OPEN_CHALLENGE:
        return store_pins(store, id);
    case KIND_ATTESTATION:
        return false;
    default:
        return (kind_describes_author(kind) || kind_is_deletion(kind)) &&
               store_is_player(store, pubkey);
    }
}

/* It must attest an event of a session, and be by the timestamper of that session. */
static bool attestation_belongs(struct store *store, struct id id, const struct id *signer)
{
    struct event *event = &store->scratch;
    if (!store_load_event(store, store_find_event(store, &id), event))
        return false;
    id = event_subject(event);
    struct subject session = store_subject(store, &id);
    if (!event_belongs(store, event->kind, session.no, &event->id, &event->pubkey))
        return false;
    bool played = event->kind == KIND_PLY || event->kind == KIND_CONCLUSION;
    return (!played || store_load_event(store, session.event, event)) &&
           tags_marked(event, "p", "timestamper", &id, 1) > 0 && id_equal(&id, signer);
}

bool store_would_belong(struct store *store, const struct event_row *row)
{
    const struct packed_head *head = (const struct packed_head *)row->packed.bytes;
    if (row->kind == KIND_ATTESTATION)
        return attestation_belongs(store, row->subject, &head->pubkey);
    return event_belongs(store, row->kind, store_subject(store, &row->subject).no, &head->id,
                         &head->pubkey);
}

static bool belongs(struct store *store, sqlite3_stmt *row)
{
    if (sqlite3_column_int64(row, RELAY) == RELAY_OURSELVES)
        return true;
    const struct packed_head *head = sql_head(store, row, BODY);
    int64_t subject = sqlite3_column_int64(row, SUBJECT);
    unsigned kind = (unsigned)sqlite3_column_int(row, KIND);
    struct id id;
    if (kind == KIND_ATTESTATION)
        return store_subject_id(store, subject, &id) &&
               attestation_belongs(store, id, &head->pubkey);
    return event_belongs(store, kind, subject, &head->id, &head->pubkey);
}

int64_t offer_deadline(const struct event *event)
{
    struct founding founding;
    struct open_challenge challenge;
    if (event->kind == KIND_OPEN_CHALLENGE)
        return open_challenge_read(&challenge, event) ? 0 : sql_time(challenge.accept_until);
    if (event->kind == KIND_PAIRING)
        return pairing_read(&founding, event) ? 0 : sql_time(founding.deadline);
    if (event->kind == KIND_DIRECT_CHALLENGE)
        return direct_challenge_read(&founding, event) ? 0 : sql_time(founding.deadline);
    return 0;
}

/* Until when the built-in relay keeps it; 0 if it is no offer there. */
static int64_t kept_until(struct store *store, sqlite3_stmt *row)
{
    if (!sqlite3_column_int(row, SERVED) ||
        !kind_sets_up((unsigned)sqlite3_column_int(row, KIND)) ||
        !sql_event(store, row, BODY, &store->scratch))
        return 0;
    int64_t deadline = offer_deadline(&store->scratch);
    int64_t latest = sqlite3_column_int64(row, RECEIVED_AT) + OFFER_KEPT_MAX;
    return deadline ? (deadline < latest ? deadline : latest) + OFFER_GRACE : 0;
}

static int64_t size_on_disk(struct store *store, sqlite3_stmt *row)
{
    int64_t size = sqlite3_column_bytes(row, BODY) + STRAY_OVERHEAD;
    if (sqlite3_column_int(row, SERVED) && sql_event(store, row, BODY, &store->scratch))
        size += POSTING_SIZE * (int64_t)postings_count(&store->scratch);
    return size;
}

static bool is_older(sqlite3_stmt *row, int64_t now, int64_t age)
{
    int64_t received_at = sqlite3_column_int64(row, RECEIVED_AT);
    return received_at <= now - age || received_at > now + RECEIVED_AHEAD_MAX;
}

static void count_stray(struct store *store, int sign, int64_t size)
{
    store_add_to_counter(store, "strays", sign);
    store_add_to_counter(store, "stray_bytes", sign * size);
}

static void list(struct store *store, int64_t no, int64_t size)
{
    if (sql_run(store, "INSERT OR IGNORE INTO strays VALUES(?, ?)", ARGS(INT(no), INT(size))))
        count_stray(store, 1, size);
}

bool store_list_strays(struct store *store, int64_t now, int64_t wait)
{
    int64_t last = store_counter(store, "strays_listed_to");
    int64_t read = 0;
    sqlite3_stmt *rows = sql_query(
        store, "SELECT " EVENT_COLUMNS " FROM events WHERE no > ? ORDER BY no", ARGS(INT(last)));
    while (read < LISTED_AT_ONCE && sql_row(store, rows) && is_older(rows, now, wait)) {
        last = sqlite3_column_int64(rows, NO);
        read += sqlite3_column_bytes(rows, BODY) + STRAY_OVERHEAD;
        if (!belongs(store, rows))
            list(store, last, size_on_disk(store, rows));
    }
    sqlite3_reset(rows);
    store_set_counter(store, "strays_listed_to", last);
    return read >= LISTED_AT_ONCE;
}

/* Returns its size; 0 if it was not listed. */
static int64_t unlist(struct store *store, int64_t no)
{
    int64_t size = sql_number(store, "SELECT size FROM strays WHERE event = ?", ARGS(INT(no)));
    if (size && sql_run(store, "DELETE FROM strays WHERE event = ?", ARGS(INT(no))))
        count_stray(store, -1, size);
    return size;
}

bool store_is_spared(struct store *store, const struct stray_policy *policy, int64_t no)
{
    bool spared = false;
    /* A relay that was dropped in the middle of its history goes on from there if it comes back. */
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT no, NOT followed AND scanned_at < 0 FROM relays WHERE NOT built_in AND no"
                  " IN (SELECT relay FROM events WHERE no = ?1"
                  " UNION ALL SELECT relay FROM copies WHERE event = ?1)",
                  ARGS(INT(no)));
    while (sql_row(store, rows)) {
        spared |= sqlite3_column_int(rows, 1);
        for (size_t i = 0; i < policy->spared_count; i++)
            spared |= policy->spared[i] == sqlite3_column_int64(rows, 0);
    }
    return spared;
}

bool store_remove_stray(struct store *store, struct stray_policy *policy)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT " EVENT_COLUMNS ", event FROM strays"
                                  " LEFT JOIN events ON no = event WHERE event > ? ORDER BY event",
                                  ARGS(INT(policy->after)));
    if (!sql_row(store, row))
        return false;
    int64_t no = sqlite3_column_int64(row, MORE);
    bool gone = sqlite3_column_type(row, NO) == SQLITE_NULL;
    bool due = gone || is_older(row, policy->now, policy->age) ||
               store_counter(store, "stray_bytes") > policy->bytes;
    bool stray = due && !gone && !belongs(store, row);
    int64_t until = stray ? kept_until(store, row) : 0;
    struct id id = stray ? sql_head(store, row, BODY)->id : (struct id){{0}};
    sqlite3_reset(row);

    if (until > policy->now) {
        int64_t size = unlist(store, no);
        sql_run(store, "INSERT INTO offers VALUES(?, ?, ?)", ARGS(INT(until), INT(no), INT(size)));
        store_add_to_counter(store, "offer_bytes", size);
    } else if (stray && store_is_spared(store, policy, no)) {
        policy->after = no;
    } else if (stray) {
        sql_run(store, "DELETE FROM judgements WHERE conclusion = ?", ARGS(ID(&id)));
        store_discard_event(store, no);
        store_add_to_counter(store, "strays_removed", 1);
    } else if (due) {
        unlist(store, no);
    }
    return due && !store_failed(store);
}

bool store_end_offer(struct store *store, struct stray_policy *policy)
{
    sqlite3_stmt *row = sql_query(store, "SELECT until, event, size FROM offers WHERE until <= ?",
                                  ARGS(INT(policy->now)));
    if (!sql_row(store, row))
        return false;
    int64_t until = sqlite3_column_int64(row, 0);
    int64_t no = sqlite3_column_int64(row, 1);
    int64_t size = sqlite3_column_int64(row, 2);
    sqlite3_reset(row);
    sql_run(store, "DELETE FROM offers WHERE until = ? AND event = ?", ARGS(INT(until), INT(no)));
    store_add_to_counter(store, "offer_bytes", -size);
    list(store, no, size);
    if (policy->after >= no)
        policy->after = no - 1;
    return !store_failed(store);
}

/* Numbers of subjects are used again, so nothing may go on naming one that is removed. */
static void tidy_subject(struct store *store, int64_t no)
{
    const struct sql_value *args = ARGS(INT(no));
    if (!sql_number(store, "SELECT 1 FROM judgements WHERE session = ?", args) &&
        sql_run(store,
                "UPDATE subjects SET concluded = 0 WHERE no = ?1 AND concluded AND NOT EXISTS"
                " (SELECT 1 FROM events WHERE subject = ?1 AND kind = 3425)",
                args)) {
        store_forget_subjects(store);
        sql_run(store, "DELETE FROM agenda WHERE session = ?", args);
        sql_run(store, "DELETE FROM inquiries WHERE session = ?", args);
        sql_run(store, "DELETE FROM proofs WHERE session = ?", args);
        sql_run(store, "DELETE FROM closings WHERE session = ?", args);
    }
    if (sql_run(store,
                "DELETE FROM subjects WHERE no = ?1 AND NOT (event OR concluded OR sealed)"
                " AND NOT EXISTS (SELECT 1 FROM events WHERE subject = ?1)"
                " AND NOT EXISTS (SELECT 1 FROM interests WHERE subject = ?1)",
                args))
        store_forget_subjects(store);
}

void store_discard_event(struct store *store, int64_t no)
{
    sqlite3_stmt *row =
        sql_query(store, "SELECT " EVENT_COLUMNS " FROM events WHERE no = ?", ARGS(INT(no)));
    if (!sql_row(store, row))
        return;
    int64_t subject = sqlite3_column_int64(row, SUBJECT);
    /* A Game Session has a subject of its own, beside the founding that it is filed under. */
    int64_t own = sqlite3_column_int(row, KIND) == KIND_GAME_SESSION
                      ? store_subject(store, &sql_head(store, row, BODY)->id).no
                      : 0;
    sqlite3_reset(row);
    unlist(store, no);
    store_remove_event(store, no);
    if (own) {
        sql_run(store, "DELETE FROM interests WHERE subject = ? AND session = ?",
                ARGS(INT(subject), INT(own)));
        tidy_subject(store, own);
    }
    tidy_subject(store, subject);
}
