/*
 * The write rate. Addresses say nothing behind a proxy, so it is kept by key, and only an event
 * that proved genuine and new is charged: nobody can spend another's quota by forging or replaying.
 */
#pragma once

#include "base/id_map.h"

/* What an event is charged to. `subject` is the id that it is filed under. */
struct id quota_of_key(const struct id *pubkey, uint16_t kind, const struct id *subject);

/* Keys are free, so each Ply and Conclusion is charged here too. Players are not bound by it. */
struct id quota_of_session(const struct id *session);

/* Times are monotonic milliseconds. */
bool quota_allows(const struct id_map *quotas, struct id account, int64_t now);
void quota_charge(struct id_map *quotas, struct id account, uint64_t weight, int64_t now);
