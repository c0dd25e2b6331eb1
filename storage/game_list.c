#include "storage/game_list.h"

#include "storage/events.h"
#include "storage/game_sql.h"
#include "storage/judgements.h"
#include "storage/listings.h"
#include "storage/profiles.h"
#include "validator/terms.h"

#include <inttypes.h>

enum {
    PERIODS_LISTED = 16
};

_Static_assert(GAME_RUNNING == 0 && GAME_ENDED == 1 && GAME_CONCLUDED == 2 && GAME_ANY_STATE == 3,
               "the queries spell these out");

/* A flag that seems to have just fallen has not, while moves wait to be replayed. */
#define RUNNING(now)                                                                               \
    "(NOT games.concluded AND status IS NULL AND ends_at >= " now " - 60"                          \
    " AND (ends_at >= " now " OR session IN (SELECT session FROM stale_games)))"
#define STATE(now) "CASE WHEN games.concluded THEN 2 WHEN " RUNNING(now) " THEN 0 ELSE 1 END"

/* ?5 is now, ?6 the earliest start, ?7 and ?8 the place, ?9 the state and ?10 the player. */
#define GAMES(index, condition)                                                                    \
    "SELECT started_at, session FROM games INDEXED BY " index " WHERE " condition                  \
    " AND started_at BETWEEN ?6 AND ?7 AND (started_at < ?7 OR session < ?8)"
#define IN_CATEGORY " AND (?1 = '' AND ?3 = -1 AND ?4 IS NULL OR category IN (" CATEGORIES "))"
#define OF_PLAYER(seat)                                                                            \
    GAMES("games_by_" seat, seat " = ?10 AND (?9 = 3 OR concluded = (?9 = 2))")                    \
    IN_CATEGORY " AND (?9 >= 2 OR ?9 = " STATE("?5") ")"
#define LATEST_FIRST " ORDER BY 1 DESC, 2 DESC LIMIT ?11"

static const char *query_for(const struct game_filter *filter)
{
    if (filter->by_player)
        return OF_PLAYER("first") " UNION ALL " OF_PLAYER("second") LATEST_FIRST;
    if (filter->state == GAME_RUNNING)
        return GAMES("games_by_deadline", RUNNING("?5")) IN_CATEGORY LATEST_FIRST;
    if (filter->state == GAME_ENDED)
        return GAMES("games_unclaimed", "NOT concluded AND NOT " RUNNING("?5"))
            IN_CATEGORY LATEST_FIRST;
    /* SQLite leaves each category as soon as its games are too old for the page. */
    if (filter->variants[0][0] || filter->cadence != CADENCE_COUNT || filter->by_rules)
        return GAMES("games_by_category", "category IN (" CATEGORIES ") AND (?9 = 3 OR concluded)")
            LATEST_FIRST;
    return GAMES("games_by_time", "(?9 = 3 OR concluded)") LATEST_FIRST;
}

int64_t games_find_player(struct store *store, const struct id *pubkey)
{
    return sql_number(store, "SELECT no FROM players WHERE pubkey = ?", ARGS(ID(pubkey)));
}

static void write_number(struct buffer *out, const char *name, bool known, int64_t number)
{
    if (known)
        buffer_printf(out, ",\"%s\":%" PRId64, name, number);
    else
        buffer_printf(out, ",\"%s\":null", name);
}

void games_write_player(struct store *store, int64_t player, struct buffer *out)
{
    struct id pubkey = {0};
    sqlite3_stmt *row =
        sql_query(store, "SELECT pubkey FROM players WHERE no = ?", ARGS(INT(player)));
    while (sql_row(store, row))
        sql_id(row, 0, &pubkey);
    buffer_add_string(out, "\"pubkey\":");
    buffer_add_json_id(out, &pubkey);
    buffer_add_text_member(out, "name", text_of(store_profile_name(store, &pubkey).text));
}

enum game_column {
    GAME_ID,
    GAME_STATE,
    GAME_STARTED_AT,
    GAME_PLAYER,                    /* and the next */
    GAME_VARIANT = GAME_PLAYER + 2, /* and the next */
    GAME_CADENCE = GAME_VARIANT + 2,
    GAME_RULES,
    GAME_PLIES,
    GAME_STATUS,
    GAME_ENDS_AT,
    GAME_SHARE,
    GAME_FOUNDING
};

static sqlite3_stmt *find_game(struct store *store, int64_t session, int64_t now)
{
    return sql_query(
        store,
        "SELECT own.id, " STATE(
            "?2") ", started_at, first, second, first_variant, second_variant,"
                  " cadence, rules, plies, status, ends_at, share, (SELECT founding.event FROM "
                  "events"
                  " JOIN subjects founding ON founding.no = subject WHERE events.no = own.event)"
                  " FROM games JOIN subjects own ON own.no = session"
                  " JOIN categories ON categories.no = category WHERE session = ?1",
        ARGS(INT(session), INT(now)));
}

static bool has(sqlite3_stmt *row, enum game_column column)
{
    return sqlite3_column_type(row, column) != SQLITE_NULL;
}

static enum game_state state_in(sqlite3_stmt *row)
{
    return (unsigned)sqlite3_column_int(row, GAME_STATE) % GAME_ANY_STATE;
}

/* "" unless the game has a result or is over by itself. Without a replay, we can't tell how. */
static struct text status_in(sqlite3_stmt *row)
{
    bool flagged = state_in(row) == GAME_ENDED && !has(row, GAME_STATUS) && has(row, GAME_PLIES);
    return flagged ? text_of("timeout") : sql_bytes(row, GAME_STATUS);
}

static void write_terms(struct store *store, sqlite3_stmt *row, struct event *founding,
                        struct buffer *out)
{
    struct id rules = {0};
    for (int seat = 0; seat < 2; seat++) {
        buffer_add_string(out, seat == 0 ? ",\"players\":{\"first\":{" : "},\"second\":{");
        games_write_player(store, sqlite3_column_int64(row, GAME_PLAYER + seat), out);
        buffer_add_text_member(out, "variant", sql_bytes(row, GAME_VARIANT + seat));
    }
    sql_id(row, GAME_RULES, &rules);
    buffer_printf(out,
                  "}},\"rules\":\"%s\",\"cadence\":\"%s\",\"time_control\":", id_hex(&rules).text,
                  cadence_name((unsigned)sqlite3_column_int(row, GAME_CADENCE) % CADENCE_COUNT));
    if (store_load_event(store, sqlite3_column_int64(row, GAME_FOUNDING), founding))
        time_control_write(founding, PERIODS_LISTED, out);
    else
        buffer_add_string(out, "[]");
}

static void write_outcome(sqlite3_stmt *row, struct buffer *out)
{
    struct text status = status_in(row);
    int64_t ends_at = sqlite3_column_int64(row, GAME_ENDS_AT);
    int share = sqlite3_column_int(row, GAME_SHARE);
    write_number(out, "started_at", true, sqlite3_column_int64(row, GAME_STARTED_AT));
    write_number(out, "deadline", state_in(row) == GAME_RUNNING && has(row, GAME_PLIES), ends_at);
    write_number(out, "ended_at", status.size > 0, ends_at);
    write_number(out, "plies", has(row, GAME_PLIES), sqlite3_column_int64(row, GAME_PLIES));
    buffer_add_text_member(out, "status", status);
    if (has(row, GAME_SHARE))
        buffer_printf(out, ",\"result\":{\"first\":%d,\"second\":%d}", share, 100 - share);
    else
        buffer_add_string(out, ",\"result\":null");
}

static void write_game(struct store *store, int64_t session, int64_t now, struct event *founding,
                       struct buffer *out)
{
    sqlite3_stmt *row = find_game(store, session, now);
    while (sql_row(store, row)) {
        struct id id = {0};
        sql_id(row, GAME_ID, &id);
        buffer_printf(out, "{\"session\":\"%s\",\"state\":\"%s\"", id_hex(&id).text,
                      game_state_name(state_in(row)));
        write_terms(store, row, founding, out);
        write_outcome(row, out);
        buffer_add_string(out, ",\"judgement\":");
        if (!store_judgement_json(store, store_leading_judgement(store, session), out))
            buffer_add_string(out, "null");
        buffer_add_char(out, '}');
    }
}

sqlite3_stmt *games_query(struct store *store, const struct game_filter *filter, int64_t limit)
{
    bool continues = filter->continues && filter->after[0] <= filter->until;
    int64_t player = filter->by_player ? games_find_player(store, &filter->player) : 0;
    return sql_query(store, query_for(filter),
                     ARGS(CATEGORY_ARGS(filter), INT(filter->now), INT(filter->since),
                          INT(continues ? filter->after[0] : filter->until),
                          INT(continues ? filter->after[1] : INT64_MAX), INT(filter->state),
                          INT(player), INT(limit)));
}

int64_t games_next(struct store *store, sqlite3_stmt *rows, struct game_filter *filter)
{
    if (!sql_row(store, rows))
        return 0;
    filter->continues = true;
    filter->after[0] = sqlite3_column_int64(rows, 0);
    return filter->after[1] = sqlite3_column_int64(rows, 1);
}

int64_t store_list_games(struct store *store, struct game_filter *filter, bool follows,
                         struct buffer *out)
{
    struct event founding = {0};
    int64_t count = 0;
    sqlite3_stmt *rows = games_query(store, filter, filter->limit);
    for (int64_t session; (session = games_next(store, rows, filter));) {
        if (count++ > 0 || follows)
            buffer_add_char(out, ',');
        write_game(store, session, filter->now, &founding, out);
    }
    event_finish(&founding);
    return count;
}

void store_write_unclaimed(struct store *store, int64_t session, int64_t now, struct buffer *out)
{
    sqlite3_stmt *row = find_game(store, session, now);
    bool ended = sql_row(store, row) && state_in(row) == GAME_ENDED;
    buffer_add_text_member(out, "unclaimed", ended ? status_in(row) : text_of(""));
    sqlite3_reset(row);
}

struct running_games store_running_games(struct store *store, int64_t now)
{
    struct running_games games = {0};
    sqlite3_stmt *row = sql_query(
        store,
        "SELECT count(*), min(ends_at) FROM games INDEXED BY games_by_deadline WHERE " RUNNING(
            "?1"),
        ARGS(INT(now)));
    while (sql_row(store, row))
        games = (struct running_games){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    return games;
}
