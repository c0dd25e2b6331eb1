/* Playing a move: the effects (I.4), capture mutation (I.6) and canonicalisation (I.7). */
#pragma once

#include "kernel/position/attack.h"

struct move {
    uint8_t from; /* or SANKI_HAND */
    uint8_t to;
    uint8_t letter; /* what is dropped or promoted to; otherwise 0 */
    uint8_t form;   /* and `key`: of the possibility that allows it */
    uint8_t key;
};

static inline struct move move_by(const struct special *special)
{
    return (struct move){special->from, special->to, 0, special->form, special->key};
}

/* What enters the hand when the side to move takes `victim`. */
token capture_mutation(const struct position *position, token victim);

/* E1 to E5. Passes the turn, and returns whether the move is irreversible. */
bool apply_effect(struct position *position, struct move move);

/* A2 to A5, on the position that `move` has just produced. */
void canonicalize(struct position *position, struct move move);

static inline bool play(struct position *position, struct move move)
{
    bool irreversible = apply_effect(position, move);
    canonicalize(position, move);
    return irreversible;
}

/* A6 by trial. No marker changes what is attacked, so the trial needn't be canonical. */
static inline bool a6_royal_safe_after(const struct position *position, struct move move)
{
    struct position after = *position;
    apply_effect(&after, move);
    return !in_check(&after, position->turn);
}
