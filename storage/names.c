#include "storage/names.h"

#include "storage/events.h"
#include "storage/sql.h"

static const char *name_at(struct relay_names names, size_t i)
{
    return i == 0 ? names.first->name : names.others[i - 1].name;
}

int64_t store_relay_with_any_name(struct store *store, struct relay_names names, bool built_in)
{
    struct relay_record relay;
    for (size_t i = 0; i <= names.other_count; i++)
        if (store_relay_named(store, name_at(names, i), &relay) && relay.followed &&
            relay.built_in == built_in)
            return relay.no;
    return 0;
}

bool store_name_relay(struct store *store, int64_t relay, struct relay_names names, bool is_new,
                      int64_t now)
{
    int64_t added = 0;
    sql_run(store, "UPDATE names SET listed = 0 WHERE relay = ?", ARGS(INT(relay)));
    for (size_t i = 0; i <= names.other_count; i++) {
        struct sql_value name = TEXT(text_of(name_at(names, i)));
        if (!sql_run(store, "UPDATE names SET listed = 1 WHERE name = ? AND relay = ?",
                     ARGS(name, INT(relay))))
            added += sql_run(store, "REPLACE INTO names VALUES(?, ?, ?, ?, 1)",
                             ARGS(name, INT(relay), INT(is_new ? 0 : now),
                                  INT(is_new ? 0 : store_last_event(store))));
    }
    return sql_run(store, "DELETE FROM names WHERE relay = ? AND NOT listed", ARGS(INT(relay))) +
               added >
           0;
}

bool store_name_covers(struct store *store, const char *name, int64_t session)
{
    /* A Game Session may be dated ahead, so one on a founding that we held began before. */
    return !sql_number(
        store,
        "SELECT 1 FROM names JOIN relays ON relays.no = names.relay, sessions"
        " JOIN subjects own ON own.no = sessions.no JOIN events ON events.no = own.event"
        " JOIN subjects founding ON founding.no = events.subject"
        " WHERE names.name = ? AND since > 0 AND sessions.no = ?"
        " AND (built_in OR trusted_since NOT BETWEEN 0 AND sessions.created_at)"
        " AND (sessions.created_at + 1 < since OR own.event <= last_event"
        " OR founding.event BETWEEN 1 AND last_event)",
        ARGS(TEXT(text_of(name)), INT(session)));
}
