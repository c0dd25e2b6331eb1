#include "storage/listings.h"

#include "storage/game_list.h"
#include "storage/judgements.h"
#include "storage/publications.h"
#include "storage/sql.h"

_Static_assert(STATE_VALID == 0 && STATE_INVALID == 1 && STATE_PENDING == 2 &&
                   STATE_UNVERIFIABLE == 3 && LISTING_OPEN == 4 && LISTING_ANY == 5 &&
                   REASON_CANONICAL == 0 && REASON_NOT_A_PLAYER == 5,
               "the queries spell these out");

/* The judgement that stands for a session, as in storage/lookup.h. */
#define LEADING(column, session)                                                                   \
    "(SELECT " column " FROM judgements WHERE session = " session " AND reason != 5"               \
    " ORDER BY reason = 0 DESC, created_at DESC, no DESC LIMIT 1)"

/* ?1 is the player, ?2 the state, ?3 the earliest time, ?4 and ?5 the place, ?6 the limit, and
 * ?7 the reason or -1. */
#define IN_RANGE(table)                                                                            \
    table ".created_at BETWEEN ?3 AND ?4 AND (" table ".created_at < ?4 OR " table ".no < ?5)"
#define NEWEST_FIRST " ORDER BY 1 DESC, 2 DESC LIMIT ?6"

#define SESSIONS(condition)                                                                        \
    "SELECT created_at, no FROM sessions s WHERE ?7 < 0 AND " condition " AND " IN_RANGE("s")
#define JUDGEMENTS(condition)                                                                      \
    "SELECT created_at, no FROM judgements j WHERE " condition " AND " IN_RANGE("j")

/* Writes the row at the listing's place. */
typedef void row_writer(struct store *store, const struct listing *listing, struct buffer *out);

static int64_t list(struct store *store, const char *sql, struct listing *listing,
                    row_writer *write, struct buffer *out)
{
    int64_t count = 0;
    sqlite3_stmt *rows =
        sql_query(store, sql,
                  ARGS(ID_OR_NULL(listing->player, listing->player), INT(listing->state),
                       INT(listing->since), INT(listing->until), INT(listing->until_no),
                       INT(listing->limit), INT(listing->by_reason ? (int)listing->reason : -1)));
    while (sql_row(store, rows)) {
        listing->until = sqlite3_column_int64(rows, 0);
        listing->until_no = sqlite3_column_int64(rows, 1);
        if (count++ > 0)
            buffer_add_char(out, ',');
        write(store, listing, out);
    }
    return count;
}

int64_t store_leading_judgement(struct store *store, int64_t session)
{
    return sql_number(store, "SELECT " LEADING("no", "?1"), ARGS(INT(session)));
}

static void write_player(sqlite3_stmt *row, int column, struct buffer *out)
{
    struct id pubkey;
    if (!sql_id(row, column, &pubkey)) {
        buffer_add_string(out, "null");
        return;
    }
    buffer_printf(out, "{\"pubkey\":\"%s\",\"variant\":", id_hex(&pubkey).text);
    buffer_add_json_string(out, sql_bytes(row, column + 1));
    buffer_add_char(out, '}');
}

static void write_session(struct store *store, const struct listing *listing, struct buffer *out)
{
    sqlite3_stmt *row =
        sql_query(store,
                  "SELECT id, first, first_variant, second, second_variant, sealed, j.no, j.state"
                  " FROM sessions s JOIN subjects USING (no)"
                  " LEFT JOIN judgements j ON j.no = " LEADING("no", "?1") " WHERE s.no = ?1",
                  ARGS(INT(listing->until_no)));
    while (sql_row(store, row)) {
        struct id id = {0};
        sql_id(row, 0, &id);
        buffer_printf(out, "{\"session\":\"%s\",\"created_at\":%lld,\"players\":{\"first\":",
                      id_hex(&id).text, (long long)listing->until);
        write_player(row, 1, out);
        buffer_add_string(out, ",\"second\":");
        write_player(row, 3, out);
        int64_t judgement = sqlite3_column_int64(row, 6);
        enum state state = (unsigned)sqlite3_column_int(row, 7) % STATE_COUNT;
        buffer_printf(out, "},\"state\":\"%s\",\"pruned\":%s,\"judgement\":",
                      judgement ? state_name(state) : "open",
                      sqlite3_column_int(row, 5) ? "true" : "false");
        if (!store_judgement_json(store, judgement, out))
            buffer_add_string(out, "null");
        store_write_unclaimed(store, listing->until_no, listing->now, out);
        buffer_add_char(out, '}');
    }
}

int64_t store_list_sessions(struct store *store, struct listing *listing, struct buffer *out)
{
    static const char by_time[] = SESSIONS("1") NEWEST_FIRST;
    static const char by_state[] = SESSIONS("state = ?2") NEWEST_FIRST;
    static const char by_player[] =
        SESSIONS("first = ?1 AND ?2 IN (5, +state)") " UNION ALL " SESSIONS(
            "second = ?1 AND ?2 IN (5, +state)") NEWEST_FIRST;
    const char *sql = listing->player                 ? by_player
                      : listing->state == LISTING_ANY ? by_time
                                                      : by_state;
    return list(store, sql, listing, write_session, out);
}

static void write_judgement(struct store *store, const struct listing *listing, struct buffer *out)
{
    if (store_judgement_json(store, listing->until_no, out) && !store_failed(store)) {
        out->size--;
        buffer_printf(out, ",\"created_at\":%lld}", (long long)listing->until);
    }
}

int64_t store_list_judgements(struct store *store, struct listing *listing, struct buffer *out)
{
    /* SQLite merges the four ordered runs of the index. */
#define RUN(state) JUDGEMENTS("?7 < 0 AND state = " #state " AND ?2 IN (5, " #state ")")
    static const char by_time[] =
        RUN(0) " UNION ALL " RUN(1) " UNION ALL " RUN(2) " UNION ALL " RUN(3) NEWEST_FIRST;
    static const char by_player[] =
        JUDGEMENTS("?2 IN (5, +state) AND ?7 IN (-1, +reason)"
                   " AND session IN (SELECT no FROM sessions WHERE first = ?1"
                   " UNION ALL SELECT no FROM sessions WHERE second = ?1)") NEWEST_FIRST;
    static const char by_reason[] = JUDGEMENTS("reason = ?7") NEWEST_FIRST;
    if (listing->by_reason && listing->state != LISTING_ANY &&
        listing->state != (int)state_of(listing->reason))
        return 0;
    const char *sql = listing->player ? by_player : listing->by_reason ? by_reason : by_time;
    return list(store, sql, listing, write_judgement, out);
}

int64_t store_list_noticed(struct store *store, struct listing *listing, struct buffer *out)
{
    static const char by_time[] = JUDGEMENTS("?7 < 0 AND notices") NEWEST_FIRST;
    static const char by_signer[] = JUDGEMENTS("?7 < 0 AND notices AND signer = ?1") NEWEST_FIRST;
    return list(store, listing->player ? by_signer : by_time, listing, write_judgement, out);
}

size_t store_unknown_rules(struct store *store, struct unknown_rules *rules, size_t capacity)
{
    size_t count = 0;
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT unknown_rules, count(*) FROM sessions WHERE unknown_rules NOT NULL"
                  " GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?",
                  ARGS(INT(capacity)));
    while (sql_row(store, rows))
        if (sql_id(rows, 0, &rules[count].id))
            rules[count++].sessions = sqlite3_column_int64(rows, 1);
    return count;
}

static int64_t bytes_of(struct store *store, const char *pages)
{
    return sql_number(store, pages, NULL) * sql_number(store, "PRAGMA page_size", NULL);
}

struct totals store_totals(struct store *store)
{
    struct totals totals = {
        .events = store_counter(store, "events"),
        .published = store_counter(store, "published"),
        .sessions = store_counter(store, "sessions"),
        .strays = store_counter(store, "strays"),
        .stray_bytes = store_counter(store, "stray_bytes"),
        .strays_removed = store_counter(store, "strays_removed"),
        .sessions_pruned = store_counter(store, "sessions_pruned"),
        .outbox = sql_number(
            store, "SELECT sum(value) FROM counters WHERE name GLOB 'outbox[0-9]*'", NULL),
        .outbox_dropped = store_counter(store, "outbox_dropped"),
        .agenda =
            sql_number(store, "SELECT count(*) FROM agenda", NULL) + store_waiting_results(store),
        .inquiries = sql_number(store, "SELECT count(*) FROM inquiries", NULL),
        .database_bytes = bytes_of(store, "PRAGMA page_count"),
    };
    for (int state = 0; state < STATE_COUNT; state++)
        totals.judgements[state] = sql_number(
            store, "SELECT value FROM counters WHERE name = 'state' || ?", ARGS(INT(state)));
    for (int reason = 0; reason < REASON_COUNT; reason++)
        totals.reasons[reason] = sql_number(
            store, "SELECT value FROM counters WHERE name = 'reason' || ?", ARGS(INT(reason)));
    return totals;
}

int64_t store_reusable_bytes(struct store *store)
{
    return bytes_of(store, "PRAGMA freelist_count");
}
