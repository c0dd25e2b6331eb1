#include "storage/events.h"
#include "storage/retention.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/judge.h"

enum {
    PRUNED_AT_ONCE = 32,
    /* A session with no valid result may still be running, so it is given at least this long. */
    ABANDONED_AFTER = 30 * 86400
};

/* Whether neither the Game Session nor an event by one of its players came after `since`. */
static bool is_quiet(struct store *store, int64_t session, int64_t since)
{
    const struct sql_value *args = ARGS(INT(session), INT(since));
    bool quiet = !sql_number(store,
                             "SELECT 1 FROM subjects JOIN events ON events.no = event"
                             " WHERE subjects.no = ?1 AND received_at > ?2",
                             args);
    /* The index alone finds the last event, which spares reading every one of a large session. */
    if (!sql_number(store,
                    "SELECT received_at > ?2 FROM events"
                    " WHERE no = (SELECT max(+no) FROM events WHERE subject = ?1)",
                    args))
        return quiet;
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT body, first, second FROM events JOIN sessions"
                  " ON sessions.no = subject WHERE subject = ?1 AND received_at > ?2",
                  args);
    while (quiet && sql_row(store, rows)) {
        struct text author = {(const char *)&sql_head(store, rows, 0)->pubkey, sizeof(struct id)};
        quiet = !text_equal(author, sql_bytes(rows, 1)) && !text_equal(author, sql_bytes(rows, 2));
    }
    sqlite3_reset(rows);
    return quiet;
}

static bool is_ripe(struct store *store, int64_t session, const struct stray_policy *policy,
                    int64_t age)
{
    if (sql_number(store,
                   "SELECT 1 FROM judgements WHERE session = ?1 AND +state = ?2"
                   " UNION ALL SELECT 1 FROM agenda WHERE session = ?1",
                   ARGS(INT(session), INT(STATE_PENDING))))
        return false;
    bool ended = sql_number(store, "SELECT 1 FROM judgements WHERE session = ? AND reason = ?",
                            ARGS(INT(session), INT(REASON_CANONICAL)));
    /* It may only seem quiet, because we have not heard its relay. */
    if (!ended && store_is_spared(store, policy,
                                  sql_number(store, "SELECT event FROM subjects WHERE no = ?",
                                             ARGS(INT(session)))))
        return false;
    int64_t quiet_since = policy->now - (ended || age > ABANDONED_AFTER ? age : ABANDONED_AFTER);
    return is_quiet(store, session, quiet_since);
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

bool store_prune_session(struct store *store, int64_t *after, const struct stray_policy *policy,
                         int64_t age)
{
    /* A Game Session that names no players is a stray, and goes as one. */
    int64_t session =
        sql_number(store, "SELECT no FROM sessions WHERE no > ? AND +first NOT NULL ORDER BY no",
                   ARGS(INT(*after)));
    if (!session)
        return false;
    bool sealed = sql_number(store, "SELECT sealed FROM subjects WHERE no = ?", ARGS(INT(session)));
    if (!sealed && (sealed = is_ripe(store, session, policy, age)))
        seal(store, session);
    if (!sealed || !remove_some(store, session))
        *after = session;
    return true;
}
