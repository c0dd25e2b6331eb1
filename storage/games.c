#include "storage/games.h"

#include "storage/game_sql.h"
#include "storage/subjects.h"

enum {
    NO_SCORE = -1,
    /* Of the Game Sessions on one founding. Any others are listed at their first move. */
    RIVALS_MARKED = 8
};

static int64_t player_number(struct store *store, const struct id *pubkey)
{
    int64_t no = games_find_player(store, pubkey);
    if (!no && sql_run(store, "INSERT OR FAIL INTO players VALUES(NULL, ?)", ARGS(ID(pubkey))))
        no = sqlite3_last_insert_rowid(store->db);
    return no;
}

static int64_t category_number(struct store *store, const struct game_summary *game)
{
    const struct sql_value *args =
        ARGS(TEXT(text_of(game->lineup.variants[0])), TEXT(text_of(game->lineup.variants[1])),
             INT(game->cadence), ID(&game->rules));
    int64_t no = sql_number(store,
                            "SELECT no FROM categories"
                            " WHERE (first_variant, second_variant, cadence, rules) = (?, ?, ?, ?)",
                            args);
    if (!no && sql_run(store, "INSERT OR FAIL INTO categories VALUES(NULL, ?, ?, ?, ?)", args))
        no = sqlite3_last_insert_rowid(store->db);
    return no;
}

static void save(struct store *store, int64_t session, const struct game_summary *game,
                 bool concluded, int share)
{
    int64_t first = player_number(store, &game->lineup.players[0]);
    int64_t second = player_number(store, &game->lineup.players[1]);
    sql_run(store,
            "INSERT OR FAIL INTO games"
            " VALUES(?, ?, ?, ?, ?, ?, nullif(?, -1), nullif(?, ''), ?, nullif(?, -1))"
            " ON CONFLICT DO UPDATE SET (started_at, concluded, plies, status, ends_at, share)"
            " = (?5, ?6, excluded.plies, excluded.status, ?9, excluded.share) WHERE share IS NULL",
            ARGS(INT(session), INT(first), INT(second), INT(category_number(store, game)),
                 INT(game->started_at), INT(concluded), INT(game->plies),
                 TEXT(text_of(game->status)), INT(game->ends_at), INT(share)));
}

void store_list_game(struct store *store, int64_t session, const struct game_summary *game)
{
    if (game)
        save(store, session, game, false, NO_SCORE);
    else
        sql_run(store, "DELETE FROM games WHERE session = ? AND share IS NULL", ARGS(INT(session)));
}

void store_withdraw_score(struct store *store, int64_t session)
{
    if (standings_add_score(store, session, -1))
        sql_run(store, "UPDATE games SET share = NULL, status = NULL WHERE session = ?",
                ARGS(INT(session)));
}

void store_score_game(struct store *store, int64_t session, const struct game_summary *game,
                      int share)
{
    store_withdraw_score(store, session);
    save(store, session, game, true, share);
    standings_add_score(store, session, 1);
}

bool store_is_concluded(struct store *store, int64_t session)
{
    return sql_number(
        store, "SELECT state IN (?, ?, ?) FROM sessions WHERE no = ?",
        ARGS(INT(STATE_VALID), INT(STATE_PENDING), INT(STATE_UNVERIFIABLE), INT(session)));
}

static void mark_stale(struct store *store, int64_t session)
{
    sql_run(store, "INSERT OR IGNORE INTO stale_games VALUES(NULL, ?)", ARGS(INT(session)));
}

static void touch(struct store *store, const struct id *session)
{
    struct subject subject = store_subject(store, session);
    if (!subject.event || subject.concluded || subject.known_stale)
        return;
    mark_stale(store, subject.no);
    store_remember_stale(store, session, true);
}

void store_touch_games(struct store *store, unsigned kind, const struct id *id,
                       const struct id *subject)
{
    if (kind == KIND_PLY)
        touch(store, subject);
    if (kind != KIND_GAME_SESSION && kind != KIND_PAIRING && kind != KIND_DIRECT_CHALLENGE)
        return;
    /* A founding may come after its Game Session, and a rival may displace one. */
    sqlite3_stmt *rows = sql_query(
        store, "SELECT body FROM events WHERE subject = ? AND kind = ? LIMIT ?",
        ARGS(INT(store_subject(store, subject).no), INT(KIND_GAME_SESSION), INT(RIVALS_MARKED)));
    while (sql_row(store, rows))
        touch(store, &sql_head(store, rows, 0)->id);
    if (kind == KIND_GAME_SESSION)
        touch(store, id);
}

bool store_has_stale_games(struct store *store)
{
    return sql_number(store, "SELECT 1 FROM stale_games", NULL);
}

int64_t store_take_stale_game(struct store *store)
{
    int64_t session = sql_number(store, "SELECT session FROM stale_games ORDER BY no", NULL);
    struct id id;
    if (store_subject_id(store, session, &id))
        store_remember_stale(store, &id, false);
    if (session)
        sql_run(store, "DELETE FROM stale_games WHERE session = ?", ARGS(INT(session)));
    return session;
}

/* The Game Session and its founding outlast pruning. False unless both are held. */
static bool read_summary(struct store *store, int64_t session, struct game_summary *game)
{
    struct event founding = {0};
    sqlite3_stmt *row = sql_query(
        store,
        "SELECT own.body, f.body FROM subjects JOIN events own ON own.no = subjects.event"
        " JOIN subjects founded ON founded.no = own.subject JOIN events f ON f.no = founded.event"
        " WHERE subjects.no = ?",
        ARGS(INT(session)));
    bool read = sql_row(store, row) && sql_event(store, row, 0, &store->scratch) &&
                sql_event(store, row, 1, &founding) &&
                game_summary_read(game, &store->scratch, &founding);
    sqlite3_reset(row);
    event_finish(&founding);
    return read;
}

void store_note_judged_game(struct store *store, int64_t session)
{
    struct game_summary game;
    if (!store_is_concluded(store, session))
        mark_stale(store, session);
    else if (!sql_number(store, "SELECT concluded FROM games WHERE session = ?",
                         ARGS(INT(session))) &&
             !sql_run(store, "UPDATE games SET concluded = 1, status = NULL WHERE session = ?",
                      ARGS(INT(session))) &&
             read_summary(store, session, &game))
        save(store, session, &game, true, NO_SCORE);
}

void games_list_all(struct store *store)
{
    sqlite3_stmt *rows = sql_query(
        store,
        "SELECT s.no, json ->> '$.expected.status', json ->> '$.cutoff',"
        " json ->> '$.expected.result.first'"
        " FROM sessions s LEFT JOIN judgements j ON j.no = result_conclusion ORDER BY s.no",
        NULL);
    while (sql_row(store, rows)) {
        int64_t session = sqlite3_column_int64(rows, 0);
        struct game_summary game;
        struct claim result;
        if (claim_name(&result, sql_bytes(rows, 1)) && read_summary(store, session, &game)) {
            memcpy(game.status, result.status, sizeof game.status);
            game.ends_at = sqlite3_column_int64(rows, 2);
            store_score_game(store, session, &game, sqlite3_column_int(rows, 3));
        } else {
            store_note_judged_game(store, session);
        }
    }
}
