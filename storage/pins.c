#include "storage/pins.h"

#include "storage/events.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/forms.h"

static void pin(struct store *store, const struct id *id)
{
    sql_run(store,
            "INSERT INTO pins VALUES(?, 1) ON CONFLICT DO UPDATE SET sessions = sessions + 1",
            ARGS(ID(id)));
}

static void pin_open_challenges(struct store *store, const struct event *founding)
{
    struct id ids[2];
    size_t count = tags_marked(founding, "e", "open_challenge", ids, COUNT_OF(ids));
    for (size_t i = 0; i < count && i < COUNT_OF(ids); i++)
        pin(store, &ids[i]);
}

static void pin_session(struct store *store, const struct event *game_session)
{
    struct lineup lineup;
    struct id id;
    struct text digest;
    /* Only the first on a founding pins, so it must whatever its marker: it may be a stranger's. */
    if (game_session_founding(game_session, &id) && store_sessions_founded(store, &id) == 1) {
        struct event pairing = {0};
        if (store_load_event(store, store_subject(store, &id).event, &pairing))
            pin_open_challenges(store, &pairing);
        event_finish(&pairing);
    }
    if (!lineup_read(&lineup, game_session))
        return;
    store_add_to_counter(store, "sessions", 1);
    if (tags_marked(game_session, "e", "rules", &id, 1) > 0 ||
        (tag_sole(game_session, "rules", &digest) && id_parse(&id, digest)))
        pin(store, &id);
}

void store_pin_references(struct store *store, const struct event *event)
{
    if (store->failed)
        return;
    if (event->kind == KIND_GAME_SESSION)
        pin_session(store, event);
    else if (store_sessions_founded(store, &event->id))
        pin_open_challenges(store, event);
}

int64_t store_pins(struct store *store, const struct id *id)
{
    return sql_number(store, "SELECT sessions FROM pins WHERE id = ?", ARGS(ID(id)));
}

int64_t store_sessions_founded(struct store *store, const struct id *founding)
{
    return sql_number(
        store, "SELECT count(*) FROM (SELECT 1 FROM events WHERE subject = ? AND kind = ? LIMIT 2)",
        ARGS(INT(store_subject(store, founding).no), INT(KIND_GAME_SESSION)));
}

void store_keep_rules(struct store *store, const struct id *id)
{
    sql_run(store, "INSERT OR IGNORE INTO kept_rules VALUES(?)", ARGS(ID(id)));
}

bool store_keeps_rules(struct store *store, const struct id *id)
{
    return sql_number(store, "SELECT 1 FROM kept_rules WHERE id = coalesce(?, id)",
                      ARGS(ID_OR_NULL(id, id)));
}
