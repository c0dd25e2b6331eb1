#include "storage/judgements.h"

#include "nostr/packed.h"
#include "storage/sql.h"
#include "storage/subjects.h"

static void add_json(struct store *store, sqlite3_stmt *row, int column, struct buffer *json)
{
    struct text text = sql_bytes(row, column);
    buffer_add(json, text.bytes, text.size);
    if (json->failed || text.size == 0)
        store_fail(store, "out of memory");
}

struct judgement_record store_judgement(struct store *store, const struct id *conclusion,
                                        struct buffer *json)
{
    struct judgement_record record = {0};
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT no, session, reason, notice, notices, json, at_fault"
                                  " FROM judgements WHERE conclusion = ?",
                                  ARGS(ID(conclusion)));
    while (sql_row(store, row)) {
        int reason = sqlite3_column_int(row, 2);
        if (reason < 0 || reason >= REASON_COUNT) {
            store_fail(store, "a stored judgement is damaged");
            continue;
        }
        record =
            (struct judgement_record){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                      (enum reason)reason,          sqlite3_column_int(row, 6),
                                      sqlite3_column_int64(row, 3), sqlite3_column_int64(row, 4)};
        if (json)
            add_json(store, row, 5, json);
    }
    return record;
}

bool store_judgement_json(struct store *store, int64_t no, struct buffer *json)
{
    sqlite3_stmt *row = sql_query(store, "SELECT json FROM judgements WHERE no = ?", ARGS(INT(no)));
    if (!sql_row(store, row))
        return false;
    add_json(store, row, 0, json);
    sqlite3_reset(row);
    return true;
}

bool store_same_verdict(struct store *store, int64_t no, struct text json)
{
    return sql_number(store,
                      "SELECT json_remove(json, '$.message', '$.at_fault') ="
                      " json_remove(?, '$.message', '$.at_fault') FROM judgements WHERE no = ?",
                      ARGS(TEXT(json), INT(no)));
}

void store_save_judgement(struct store *store, struct judgement_record *record,
                          const struct judgement *judgement, struct text json)
{
    record->reason = judgement->reason;
    record->at_fault = judgement->at_fault;
    sql_run(store,
            "INSERT OR FAIL INTO judgements(no, conclusion, session, signer, created_at, state,"
            " reason, notice, notices, json, at_fault)"
            " VALUES(nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
            " ON CONFLICT(no) DO UPDATE SET state = ?6, reason = ?7, notice = ?8, notices = ?9,"
            " json = ?10, at_fault = ?11",
            ARGS(INT(record->no), ID(&judgement->conclusion), INT(record->session),
                 ID(&judgement->signer), INT(sql_time(judgement->created_at)),
                 INT(state_of(record->reason)), INT(record->reason), INT(record->notice),
                 INT(record->notices), TEXT(json), INT(record->at_fault)));
    if (!record->no)
        record->no = sqlite3_last_insert_rowid(store->db);
}

int64_t store_notices_issued(struct store *store, int64_t session, const struct id *player)
{
    return sql_number(store,
                      "SELECT sum(notices) FROM judgements WHERE session = ? AND +signer = ?",
                      ARGS(INT(session), ID(player)));
}

void store_add_session(struct store *store, int64_t session, const struct event *game_session)
{
    struct lineup lineup;
    bool known = !store->failed && lineup_read(&lineup, game_session);
    sql_run(store,
            "INSERT OR IGNORE INTO"
            " sessions(no, created_at, first, second, first_variant, second_variant)"
            " VALUES(?, ?, ?, ?, ?, ?)",
            ARGS(INT(session), INT(sql_time(game_session->created_at)),
                 ID_OR_NULL(known, &lineup.players[0]), ID_OR_NULL(known, &lineup.players[1]),
                 TEXT(text_of(known ? lineup.variants[0] : "")),
                 TEXT(text_of(known ? lineup.variants[1] : ""))));
}

struct session_record store_session(struct store *store, int64_t session)
{
    struct session_record record = {0};
    sqlite3_stmt *row =
        sql_query(store, "SELECT result, result_conclusion, relay FROM sessions WHERE no = ?",
                  ARGS(INT(session)));
    while (sql_row(store, row))
        record = (struct session_record){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                         sqlite3_column_int64(row, 2)};
    return record;
}

void store_save_session(struct store *store, int64_t session, const struct session_record *record,
                        const struct ruling *ruling)
{
    sql_run(
        store,
        "UPDATE OR FAIL sessions SET (result, result_conclusion, relay, unknown_rules, set_aside)"
        " = (?1, ?2, ?3, ?4, ?6) WHERE no = ?5"
        " AND (result, result_conclusion, relay, unknown_rules, set_aside) IS NOT (?1, ?2, ?3, ?4, "
        "?6)",
        ARGS(INT(record->result), INT(record->result_conclusion), INT(record->relay),
             ID_OR_NULL(ruling->rules_unknown, &ruling->rules), INT(session),
             TEXT(buffer_text(&ruling->set_aside))));
}

/* A Conclusion that is stored and not yet judged is as good as `incomplete`. */
static enum reason reason_withheld(struct store *store, const struct id *conclusion)
{
    struct judgement_record record = store_judgement(store, conclusion, NULL);
    if (!record.no)
        return REASON_INCOMPLETE;
    bool excused = !record.at_fault && reason_may_accuse(record.reason);
    /* A reader of the dump sees for himself what it lacks, and may hold rules that we don't. */
    bool plain = record.reason == REASON_MISSING_SESSION ||
                 record.reason == REASON_MISSING_FOUNDING ||
                 record.reason == REASON_UNKNOWN_RULES || record.reason == REASON_MODULE_FAILED;
    return excused || (state_of(record.reason) >= STATE_PENDING && !plain) ? record.reason
                                                                           : REASON_CANONICAL;
}

bool store_withheld(struct store *store, const struct id *session, struct buffer *out)
{
    struct subject subject = store_subject(store, session);
    size_t start = out->size;
    size_t count = 0;
    if (!subject.concluded)
        return false;
    buffer_add_string(out, "{\"withheld\":[");
    sqlite3_stmt *rows = sql_query(store, "SELECT body FROM events WHERE subject = ? AND kind = ?",
                                   ARGS(INT(subject.no), INT(KIND_CONCLUSION)));
    while (sql_row(store, rows) && sql_bytes(rows, 0).size > sizeof(struct packed_head)) {
        const struct id *id = &((const struct packed_head *)sql_bytes(rows, 0).bytes)->id;
        enum reason reason = reason_withheld(store, id);
        if (reason != REASON_CANONICAL)
            buffer_printf(out, "%s{\"conclusion\":\"%s\",\"reason\":\"%s\"}", count++ ? "," : "",
                          id_hex(id).text, reason_name(reason));
    }
    sqlite3_reset(rows);
    buffer_add_char(out, ']');
    rows = sql_query(store, "SELECT set_aside FROM sessions WHERE no = ? AND set_aside != ''",
                     ARGS(INT(subject.no)));
    for (; sql_row(store, rows); count++) {
        buffer_add_char(out, ',');
        add_json(store, rows, 0, out);
    }
    buffer_add_char(out, '}');
    if (count == 0 && !out->failed)
        out->size = start;
    return count > 0;
}

void store_set_result(struct store *store, int64_t session, int64_t result)
{
    sql_run(store, "UPDATE sessions SET result = ? WHERE no = ?", ARGS(INT(result), INT(session)));
}
