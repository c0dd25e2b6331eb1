/*
 * The write rate. Addresses say nothing behind a proxy, so it is kept by key, and only an event
 * that proved genuine and new is charged: nobody can spend another's quota by forging or replaying.
 */
#pragma once

#include "base/id_map.h"

/* What an event is charged to. `subject` is the id that it is filed under. */
struct id quota_account(const struct id *pubkey, uint16_t kind, const struct id *subject);

/* Times are monotonic milliseconds. */
bool quota_allows(const struct id_map *quotas, const struct id *account, int64_t now);
void quota_charge(struct id_map *quotas, const struct id *account, int64_t now);
