/* The map holds, for each account, the time by which its writes will be paid off. */
#include "daemon/feed/quota.h"

#include "base/sha256.h"
#include "daemon/feed/bounds.h"
#include "validator/kinds.h"

enum {
    WRITE_COST_MS = 1000 / WRITES_PER_SECOND
};

struct id quota_account(const struct id *pubkey, uint16_t kind, const struct id *subject)
{
    /* Anyone can bring a player's events from other relays; those must not stop his game here. */
    bool in_a_game = kind == KIND_PLY || kind == KIND_CONCLUSION || kind == KIND_ATTESTATION;
    struct id parts[] = {
        *pubkey, {{(uint8_t)(kind >> 8), (uint8_t)kind}}, in_a_game ? *subject : (struct id){{0}}};
    return sha256(parts, sizeof parts);
}

bool quota_allows(const struct id_map *quotas, const struct id *account, int64_t now)
{
    return (int64_t)id_map_get(quotas, account) - now < (int64_t)WRITE_BURST * WRITE_COST_MS;
}

void quota_charge(struct id_map *quotas, const struct id *account, int64_t now)
{
    int64_t paid_off = (int64_t)id_map_get(quotas, account);
    /* Forgetting, here or for want of memory, errs on the writer's side. */
    if (paid_off == 0 && quotas->count >= WRITERS_REMEMBERED)
        id_map_clear(quotas);
    id_map_put(quotas, account, (uint64_t)((paid_off > now ? paid_off : now) + WRITE_COST_MS));
}
