/* The URLs that players know a relay by. A relay keeps its record through a change of them. */
#pragma once

#include "storage/relays.h"

struct relay_names {
    const struct relay_url *first, *others;
    size_t other_count;
};

/* The relay that has one of the names now, if it is of that sort and is followed; or 0. */
int64_t store_relay_with_any_name(struct store *store, struct relay_names names, bool built_in);

/*
 * Makes them the relay's only names, taking them from any other. Unless the relay is new, a name
 * that it did not have counts from `now`. Returns whether anything changed.
 */
bool store_name_relay(struct store *store, int64_t relay, struct relay_names names, bool is_new,
                      int64_t now);

/*
 * Whether a session that uses the name began after it was added. Until then the name may have led
 * to another relay, and this one may hold only a part of that game.
 */
bool store_name_covers(struct store *store, const char *name, int64_t session);
