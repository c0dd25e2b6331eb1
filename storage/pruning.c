#include "storage/events.h"
#include "storage/retention.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/judge.h"

enum {
    PRUNED_AT_ONCE = 32,
    READ_AT_ONCE = 256,
    /* A session with no valid result may still be running, so it is given at least this long. */
    ABANDONED_AFTER = 30 * 86400
};

enum ripeness {
    UNRIPE,
    RIPE,
    PARTLY_READ
};

/* Ripe if neither the Game Session nor an event by one of its players came after `since`. */
static enum ripeness read_on(struct store *store, struct pruning_place *place, int64_t since)
{
    if (sql_number(store,
                   "SELECT 1 FROM subjects JOIN events ON events.no = event"
                   " WHERE subjects.no = ? AND received_at > ?",
                   ARGS(INT(place->reading), INT(since))))
        return UNRIPE;
    sqlite3_stmt *rows = sql_query(
        store,
        "SELECT body, first, second, received_at, kind, fingerprint, events.no"
        " FROM events CROSS JOIN sessions ON sessions.no = subject"
        " WHERE subject = ? AND (kind, fingerprint, events.no) > (?, ?, ?) ORDER BY 5, 6, 7",
        ARGS(INT(place->reading), INT(place->key[0]), INT(place->key[1]), INT(place->key[2])));
    for (int count = 1; sql_row(store, rows); count++) {
        struct text author = {(const char *)&sql_head(store, rows, 0)->pubkey, sizeof(struct id)};
        bool played =
            sqlite3_column_int64(rows, 3) > since &&
            (text_equal(author, sql_bytes(rows, 1)) || text_equal(author, sql_bytes(rows, 2)));
        if (!played && count < READ_AT_ONCE)
            continue;
        for (int i = 0; i < 3; i++)
            place->key[i] = sqlite3_column_int64(rows, 4 + i);
        sqlite3_reset(rows);
        return played ? UNRIPE : PARTLY_READ;
    }
    return RIPE;
}

static enum ripeness ripeness_of(struct store *store, struct pruning_place *place,
                                 const struct stray_policy *policy, int64_t age)
{
    int64_t session = place->reading;
    if (sql_number(store,
                   "SELECT 1 FROM judgements WHERE session = ?1 AND +state = ?2"
                   " UNION ALL SELECT 1 FROM agenda WHERE session = ?1",
                   ARGS(INT(session), INT(STATE_PENDING))))
        return UNRIPE;
    bool ended = sql_number(store, "SELECT 1 FROM judgements WHERE session = ? AND reason = ?",
                            ARGS(INT(session), INT(REASON_CANONICAL)));
    /* It may only seem quiet, because we have not heard its relay. */
    if (!ended && store_is_spared(store, policy,
                                  sql_number(store, "SELECT event FROM subjects WHERE no = ?",
                                             ARGS(INT(session)))))
        return UNRIPE;
    return read_on(store, place,
                   policy->now - (ended || age > ABANDONED_AFTER ? age : ABANDONED_AFTER));
}

static void seal(struct store *store, int64_t session)
{
    sql_run(store, "UPDATE subjects SET sealed = 1 WHERE no = ?", ARGS(INT(session)));
    store_forget_subjects(store);
    sql_run(store, "DELETE FROM inquiries WHERE session = ?", ARGS(INT(session)));
    store_add_to_counter(store, "sessions_pruned", 1);
}

/* An event of that kind in the session, or else an attestation of it; 0 when none is left. */
static int64_t next_to_go(struct store *store, int64_t session, unsigned kind)
{
    static const char sql[] = "SELECT no, body FROM events WHERE subject = ? AND kind = ?";
    sqlite3_stmt *row = sql_query(store, sql, ARGS(INT(session), INT(kind)));
    if (!sql_row(store, row))
        return 0;
    int64_t no = sqlite3_column_int64(row, 0);
    struct id id = sql_head(store, row, 1)->id;
    int64_t attestation =
        sql_number(store, sql, ARGS(INT(store_subject(store, &id).no), INT(KIND_ATTESTATION)));
    return attestation ? attestation : no;
}

/* Conclusions go first, so that no dump ever has one without its Plies. False when done. */
static bool remove_some(struct store *store, int64_t session)
{
    static const unsigned kinds[] = {KIND_CONCLUSION, KIND_PLY};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        for (int64_t no; count < PRUNED_AT_ONCE && (no = next_to_go(store, session, kinds[i]));
             count++)
            store_discard_event(store, no);
    return count == PRUNED_AT_ONCE;
}

bool store_prune_session(struct store *store, struct pruning_place *place,
                         const struct stray_policy *policy, int64_t age)
{
    /* A Game Session that names no players is a stray, and goes as one. */
    int64_t session =
        sql_number(store, "SELECT no FROM sessions WHERE no > ? AND +first NOT NULL ORDER BY no",
                   ARGS(INT(place->after)));
    if (!session)
        return false;
    if (session != place->reading)
        *place = (struct pruning_place){place->after, .reading = session};
    bool sealed = sql_number(store, "SELECT sealed FROM subjects WHERE no = ?", ARGS(INT(session)));
    enum ripeness ripeness = sealed ? RIPE : ripeness_of(store, place, policy, age);
    if (ripeness == RIPE && !sealed)
        seal(store, session);
    if (ripeness == UNRIPE || (ripeness == RIPE && !remove_some(store, session)))
        *place = (struct pruning_place){.after = session};
    return true;
}
