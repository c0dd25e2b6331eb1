#include "daemon/club/quota.h"

#include "base/sha256.h"
#include "daemon/club/bounds.h"
#include "daemon/club/rate.h"
#include "storage/events.h"
#include "storage/lookup.h"
#include "storage/subjects.h"
#include "validator/forms.h"

static const struct rate quota = {QUOTA_BURST, QUOTA_MS};

void quotas_finish(struct quotas *quotas)
{
    id_map_finish(&quotas->accounts);
    id_map_finish(&quotas->seats);
}

static struct id account_of(const struct id *subject, const struct id *author, uint16_t kind)
{
    struct id parts[] = {*subject, *author, {{(uint8_t)(kind >> 8), (uint8_t)kind}}};
    return sha256(parts, sizeof parts);
}

static struct id own_account(const struct contribution *event)
{
    return account_of(&event->subject, &event->author, event->kind);
}

static struct id shared_account(const struct contribution *event)
{
    return account_of(&event->subject, &(struct id){{0}}, 0);
}

static int64_t left_on(const struct quotas *quotas, struct id account, int64_t now)
{
    return rate_left(quota, (int64_t)id_map_get(&quotas->accounts, &account), now);
}

static bool is_playing(struct store *store, const struct contribution *event)
{
    store_begin_reading(store);
    bool playing = store_is_playing(store, &event->subject, &event->author);
    return store_commit(store) && playing;
}

enum move_pace quotas_classify(struct quotas *quotas, const struct contribution *event, int64_t now)
{
    if (!kind_is_play(event->kind) || event->weight > MOVE_WEIGHT_MAX)
        return NO_MOVE;
    struct id seat = own_account(event);
    if (left_on(quotas, seat, now) <= QUOTA_BURST - MOVES_MAX)
        return NO_MOVE;
    int64_t paid_off = (int64_t)id_map_get(&quotas->seats, &seat);
    if (paid_off)
        return rate_left(players_pace, paid_off, now) > 0 ? PACED_MOVE : HASTY_MOVE;
    if (!is_playing(quotas->store, event))
        return NO_MOVE;
    if (quotas->seats.count >= SEATS_REMEMBERED)
        id_map_clear(&quotas->seats);
    id_map_put(&quotas->seats, &seat, (uint64_t)now); /* only saves work, so it may fail */
    return PACED_MOVE;
}

static bool has_quota(const struct contribution *event)
{
    return kind_is_sanki(event->kind) && !id_equal(&event->subject, &event->id);
}

static bool names(const struct event *event, const struct id *key)
{
    static const char *const roles[] = {"player", "opponent", "timestamper"};
    bool named = id_equal(&event->pubkey, key);
    for (size_t role = 0; role < COUNT_OF(roles); role++) {
        struct id keys[2];
        size_t count = tags_marked(event, "p", roles[role], keys, COUNT_OF(keys));
        for (size_t i = 0; i < count && i < COUNT_OF(keys); i++)
            named |= id_equal(&keys[i], key);
    }
    return named;
}

static bool is_by_stranger(struct store *store, const struct contribution *event)
{
    struct event subject = {0};
    store_begin_reading(store);
    bool named = store_load_event(store, store_subject(store, &event->subject).event, &subject) &&
                 names(&subject, &event->author);
    event_finish(&subject);
    return store_commit(store) && !named;
}

bool quotas_allow(const struct quotas *quotas, const struct contribution *event, int64_t now)
{
    if (!has_quota(event))
        return true;
    struct id own = own_account(event);
    return left_on(quotas, own, now) > 0 &&
           (id_map_get(&quotas->seats, &own) || left_on(quotas, shared_account(event), now) > 0 ||
            !is_by_stranger(quotas->store, event));
}

/* Forgetting, here or for want of memory, errs on the writer's side. */
static void forget_small_debts(struct id_map *accounts, int64_t now)
{
    struct id_map kept = {.seed = accounts->seed};
    for (size_t i = 0; i < accounts->capacity && kept.count < QUOTAS_REMEMBERED / 2; i++)
        if (rate_left(quota, (int64_t)accounts->slots[i].value, now) < QUOTA_BURST * 9 / 10)
            id_map_put(&kept, &accounts->slots[i].key, accounts->slots[i].value);
    id_map_finish(accounts);
    *accounts = kept;
}

static void charge(struct id_map *states, struct id key, struct rate rate, int64_t amount,
                   int64_t now)
{
    id_map_put(states, &key,
               (uint64_t)rate_charge(rate, (int64_t)id_map_get(states, &key), amount, now));
}

void quotas_charge(struct quotas *quotas, const struct contribution *event, int64_t now)
{
    if (!has_quota(event))
        return;
    /* These have a judgement or a session of their own, which costs more than reading them. */
    int64_t amount = event->weight * (event->kind == KIND_CONCLUSION     ? CONCLUSION_FACTOR
                                      : event->kind == KIND_GAME_SESSION ? GAME_SESSION_FACTOR
                                                                         : 1);
    struct id own = own_account(event);
    if (quotas->accounts.count >= QUOTAS_REMEMBERED)
        forget_small_debts(&quotas->accounts, now);
    charge(&quotas->accounts, own, quota, amount, now);
    charge(&quotas->accounts, shared_account(event), quota, amount, now);
    if (id_map_get(&quotas->seats, &own))
        charge(&quotas->seats, own, players_pace, event->weight, now);
}
