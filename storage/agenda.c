#include "storage/agenda.h"

#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/judgement.h"

/* A session keeps the earlier of two appointments. */
#define SCHEDULE(rows)                                                                             \
    "INSERT INTO agenda " rows " ON CONFLICT DO UPDATE"                                            \
    " SET bulk = min(bulk, excluded.bulk), at = min(at, excluded.at)"                              \
    " WHERE excluded.bulk < bulk OR excluded.at < at"

void store_schedule(struct store *store, int64_t session, struct appointment when)
{
    sql_run(store, SCHEDULE("VALUES(?, ?, ?)"), ARGS(INT(session), INT(when.bulk), INT(when.at)));
}

void store_cancel_appointment(struct store *store, int64_t session, int64_t at)
{
    sql_run(store, "DELETE FROM agenda WHERE session = ? AND at = ?", ARGS(INT(session), INT(at)));
}

/* Whether a copy from relay ?4, or with 0 a new event, may bear on the session. */
#define CONCERNS(session)                                                                          \
    " NOT EXISTS (SELECT 1 FROM sessions WHERE ?4 AND no = " session " AND relay NOT IN (0, ?4))"

void store_touch(struct store *store, const struct id *subject, int64_t copied_by,
                 struct appointment when)
{
    struct subject touched = store_subject(store, subject);
    const struct sql_value *args =
        ARGS(INT(touched.no), INT(when.bulk), INT(when.at), INT(copied_by));
    if (touched.concluded && (!copied_by || sql_number(store, "SELECT" CONCERNS("?1"), args)))
        store_schedule(store, touched.no, when);
    if (touched.wanted)
        sql_run(store,
                SCHEDULE("SELECT session, ?2, ?3 FROM interests WHERE subject = ?1 AND" CONCERNS(
                    "session")),
                args);
}

int64_t store_schedule_all(struct store *store)
{
    sql_run(store, SCHEDULE("SELECT no, 1, 0 FROM subjects WHERE concluded AND NOT sealed"), NULL);
    return sql_number(store, "SELECT count(*) FROM agenda", NULL);
}

void store_schedule_pending(struct store *store)
{
    sql_run(store, SCHEDULE("SELECT session, 1, 0 FROM judgements WHERE state = ? AND reason = ?"),
            ARGS(INT(STATE_PENDING), INT(REASON_INCOMPLETE)));
}

void store_schedule_unsettled(struct store *store)
{
    sql_run(store, SCHEDULE("SELECT session, 1, 0 FROM judgements WHERE state IN (?, ?)"),
            ARGS(INT(STATE_PENDING), INT(STATE_UNVERIFIABLE)));
}

void store_schedule_awaiting_rules(struct store *store)
{
    sql_run(store,
            SCHEDULE("SELECT session, 1, 0 FROM judgements WHERE state = ? AND reason IN (?, ?)"),
            ARGS(INT(STATE_UNVERIFIABLE), INT(REASON_UNKNOWN_RULES), INT(REASON_MODULE_FAILED)));
}

void store_schedule_due(struct store *store, int64_t relay, int64_t due, struct appointment when)
{
    sql_run(store, SCHEDULE("SELECT session, ?, ? FROM inquiries WHERE relay = ? AND due <= ?"),
            ARGS(INT(when.bulk), INT(when.at), INT(relay), INT(due)));
}

void store_hasten_agenda(struct store *store)
{
    sql_run(store, "UPDATE agenda SET at = 0 WHERE at != 0", NULL);
}

int64_t store_take_session(struct store *store, int64_t now)
{
    int64_t session = sql_number(
        store, "SELECT session FROM agenda WHERE bulk IN (0, 1) AND at <= ? ORDER BY bulk, at",
        ARGS(INT(now)));
    if (session)
        sql_run(store, "DELETE FROM agenda WHERE session = ?", ARGS(INT(session)));
    return session;
}

int64_t store_next_appointment(struct store *store)
{
    return sql_number(store,
                      "SELECT coalesce(min(at), -1) FROM"
                      " (SELECT min(at) AS at FROM agenda WHERE bulk = 0"
                      " UNION ALL SELECT min(at) FROM agenda WHERE bulk = 1)",
                      NULL);
}

bool store_add_interest(struct store *store, const struct id *subject, int64_t session)
{
    struct subject wanted = store_ensure_subject(store, subject);
    if (wanted.no == session)
        return false;
    if (!wanted.wanted) {
        wanted.wanted = true;
        store_update_subject(store, subject, &wanted);
    }
    return sql_run(store, "INSERT OR IGNORE INTO interests VALUES(?, ?)",
                   ARGS(INT(wanted.no), INT(session)));
}
