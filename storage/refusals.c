#include "storage/refusals.h"

#include "storage/events.h"
#include "storage/sql.h"

enum {
    /* A rival names its founding, which is therefore older, as far as its author's clock is right.
     */
    FOUNDING_AHEAD_MAX = 3600
};

void store_note_refusal(struct store *store, int64_t received_at)
{
    if (received_at > store_counter(store, "last_refused_at"))
        store_set_counter(store, "last_refused_at", received_at);
    store_add_to_counter(store, "refused_for_space", 1);
}

bool store_may_have_refused_rival(struct store *store, int64_t game_session)
{
    int64_t refused_at = store_counter(store, "last_refused_at");
    if (!refused_at)
        return false;
    int64_t founding = sql_number(
        store,
        "SELECT event FROM events JOIN subjects ON subjects.no = subject WHERE events.no = ?",
        ARGS(INT(game_session)));
    return !store_load_event(store, founding, &store->scratch) ||
           sql_time(store->scratch.created_at) <= refused_at + FOUNDING_AHEAD_MAX;
}
