/* The map holds, for each account, the time by which its writes will be paid off. */
#include "daemon/club/quota.h"

#include "base/sha256.h"
#include "daemon/club/bounds.h"
#include "validator/kinds.h"

enum {
    WRITE_COST_MS = 1000 / WRITES_PER_SECOND,
    DEBT_MAX_MS = WRITE_BURST * WRITE_COST_MS
};

struct id quota_of_key(const struct id *pubkey, uint16_t kind, const struct id *subject)
{
    /* Anyone can bring a player's events from other relays; those must not stop a game here. */
    bool in_a_game = kind_is_play(kind) || kind == KIND_ATTESTATION;
    struct id parts[] = {
        *pubkey, {{(uint8_t)(kind >> 8), (uint8_t)kind}}, in_a_game ? *subject : (struct id){{0}}};
    return sha256(parts, sizeof parts);
}

struct id quota_of_session(const struct id *session)
{
    /* Hashed again, since a tag may spell out someone's account as its session. */
    return sha256(session, sizeof *session);
}

bool quota_allows(const struct id_map *quotas, struct id account, int64_t now)
{
    return (int64_t)id_map_get(quotas, &account) - now < DEBT_MAX_MS;
}

/* Forgetting, here or for want of memory, errs on the writer's side. */
static void forget_small_debts(struct id_map *quotas, int64_t now)
{
    struct id_map kept = {.seed = quotas->seed};
    for (size_t i = 0; i < quotas->capacity && kept.count < WRITERS_REMEMBERED / 2; i++)
        if ((int64_t)quotas->slots[i].value - now > DEBT_MAX_MS / 10)
            id_map_put(&kept, &quotas->slots[i].key, quotas->slots[i].value);
    id_map_finish(quotas);
    *quotas = kept;
}

void quota_charge(struct id_map *quotas, struct id account, uint64_t weight, int64_t now)
{
    int64_t paid_off = (int64_t)id_map_get(quotas, &account);
    if (quotas->count >= WRITERS_REMEMBERED)
        forget_small_debts(quotas, now);
    id_map_put(quotas, &account,
               (uint64_t)(paid_off > now ? paid_off : now) + weight * WRITE_COST_MS);
}
