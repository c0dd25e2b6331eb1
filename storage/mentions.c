#include "storage/mentions.h"

#include "storage/events.h"
#include "storage/id_index.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/forms.h"

#include <stdio.h>

enum {
    /* An Open Challenge is soon paired, so its game is among its author's next few. */
    NEXT_GAMES_MAX = 16
};

static bool session_founded_by(struct store *store, const struct id *founding, struct id *session)
{
    struct event event = {0};
    int64_t no = sql_number(store, "SELECT min(no) FROM events WHERE subject = ? AND kind = ?",
                            ARGS(INT(store_subject(store, founding).no), INT(KIND_GAME_SESSION)));
    bool found = no && store_load_event(store, no, &event);
    *session = event.id;
    event_finish(&event);
    return found;
}

static bool load_setup(struct store *store, const struct id *id, struct event *event)
{
    int64_t no = store_subject(store, id).event;
    return no && store_load_event(store, no, event);
}

static bool was_paired_from(struct store *store, const struct id *session,
                            const struct id *challenge)
{
    struct event event = {0};
    struct id founding;
    struct id challenges[2];
    bool paired = load_setup(store, session, &event) && game_session_founding(&event, &founding) &&
                  load_setup(store, &founding, &event) &&
                  tags_marked(&event, "e", "open_challenge", challenges, 2) == 2 &&
                  (id_equal(&challenges[0], challenge) || id_equal(&challenges[1], challenge));
    event_finish(&event);
    return paired;
}

static bool session_paired_from(struct store *store, const struct event *challenge,
                                struct id *session)
{
    bool found = false;
    sqlite3_stmt *rows = sql_query(
        store,
        "SELECT created_at, no FROM sessions WHERE first = ?1 AND created_at >= ?2 UNION ALL"
        " SELECT created_at, no FROM sessions WHERE second = ?1 AND created_at >= ?2"
        " ORDER BY 1 LIMIT ?3",
        ARGS(ID(&challenge->pubkey), INT(sql_time(challenge->created_at)), INT(NEXT_GAMES_MAX)));
    while (sql_row(store, rows))
        found = found || (store_subject_id(store, sqlite3_column_int64(rows, 1), session) &&
                          was_paired_from(store, session, &challenge->id));
    return found;
}

static bool game_named_by(struct store *store, const struct event *event, struct id *game)
{
    const struct tag *labelled = event->kind == KIND_LABEL ? event_tag(event, "e") : NULL;
    if (labelled)
        return id_parse(game, tag_item(labelled, 1));
    if (event->kind == KIND_OPEN_CHALLENGE)
        return session_paired_from(store, event, game);
    return tags_marked(event, "e", "game_session", game, 1) > 0;
}

bool store_game_behind(struct store *store, const struct id *id, struct id *game)
{
    if (session_founded_by(store, id, game))
        return !id_equal(game, id);
    struct event event = {0};
    int64_t no = store_find_event(store, id);
    bool found = no && store_load_event(store, no, &event) && game_named_by(store, &event, game);
    event_finish(&event);
    return found;
}

bool store_is_player(struct store *store, const struct id *pubkey)
{
    return sql_number(store,
                      "SELECT EXISTS (SELECT 1 FROM sessions WHERE first = ?1)"
                      " OR EXISTS (SELECT 1 FROM sessions WHERE second = ?1)",
                      ARGS(ID(pubkey)));
}

bool store_lineup(struct store *store, const struct id *session, struct lineup *lineup)
{
    bool known = false;
    sqlite3_stmt *row = sql_query(
        store, "SELECT first, second, first_variant, second_variant FROM sessions WHERE no = ?",
        ARGS(INT(store_subject(store, session).no)));
    while (sql_row(store, row)) {
        known = sql_id(row, 0, &lineup->players[0]) && sql_id(row, 1, &lineup->players[1]);
        for (int seat = 0; known && seat < 2; seat++) {
            struct text variant = sql_bytes(row, 2 + seat);
            snprintf(lineup->variants[seat], sizeof lineup->variants[seat], "%.*s",
                     (int)variant.size, variant.bytes);
        }
    }
    return known;
}
