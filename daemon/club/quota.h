/*
 * Who may add how much to a session, or to any event that others are filed under. Addresses say
 * nothing behind a proxy, so it is kept by key, and only an event that proved genuine and new is
 * charged: nobody can spend another's quota by forging or replaying.
 *
 * Each key has a quota for each kind. Keys are free, so all of them share one more, which binds
 * everyone but those whom the event names.
 */
#pragma once

#include "base/id_map.h"
#include "storage/store.h"

struct quotas {
    struct store *store;
    struct id_map accounts; /* the state of a rate for each */
    struct id_map seats;    /* players of running games, and the state of their pace */
};

/* An event, as far as it matters here. Times below are monotonic milliseconds. */
struct contribution {
    struct id id, author, subject;
    uint16_t kind;
    int64_t weight;
};

enum move_pace {
    NO_MOVE,
    HASTY_MOVE,
    PACED_MOVE
};

void quotas_finish(struct quotas *quotas);

/* Whether it is a move in a running game, should it be genuine. See bounds.h. */
enum move_pace quotas_classify(struct quotas *quotas, const struct contribution *event,
                               int64_t now);

bool quotas_allow(const struct quotas *quotas, const struct contribution *event, int64_t now);
void quotas_charge(struct quotas *quotas, const struct contribution *event, int64_t now);
