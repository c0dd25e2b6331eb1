/* Condition matching and A1, the attack relation (kernel specification I.2 and I.3). */
#pragma once

#include "kernel/position/position.h"

struct special_range {
    const struct special *at, *end;
};

static inline struct special_range specials_keyed(const struct position *position, unsigned side,
                                                  enum form form, unsigned key)
{
    const uint32_t *starts = &position->armies[side]->specials[form][key];
    const struct special *all = rules_specials(position->rules);
    return (struct special_range){all + starts[0], all + starts[1]};
}

bool named_pieces_match(const struct position *position, const struct special *special,
                        squares ignored);

/* Whether a possibility of `side` holds, leaving aside its conditions on the `ignored` squares. */
static inline bool conditions_hold(const struct position *position, unsigned side,
                                   const struct special *special, squares ignored)
{
    squares filled = occupied(position);
    squares enemies = position->sides[!side];
    squares broken = (special->empty & filled) | (special->enemy & ~enemies) |
                     (special->not_empty & ~filled) | (special->not_enemy & enemies);
    return !(broken & ~ignored) && named_pieces_match(position, special, ignored);
}

/* Whether the token that a board possibility is listed under stands on its source. */
static inline bool mover_in_place(const struct position *position, unsigned side,
                                  const struct special *special)
{
    return row_of(position->armies[side], position->board[special->from]) == special->row;
}

squares a1_irregular_attacks(const struct position *position, unsigned side, squares targets);

/* Those of the `targets` that `side` attacks by regular captures, were `filled` the occupancy. */
static inline squares a1_regular_attacks(const struct position *position, unsigned side,
                                         squares targets, squares filled)
{
    const struct army *army = position->armies[side];
    squares sources = 0;
    for (squares rest = targets; rest;)
        sources |= army->attack_sources[take_lowest(&rest)];
    squares attacked = 0;
    for (sources &= position->sides[side]; sources;) {
        unsigned from = take_lowest(&sources);
        for (squares hits = reach_of(position, army, from)->capture & targets; hits;) {
            unsigned to = take_lowest(&hits);
            attacked |= (squares) !(position->rules->geometry.between[from][to] & filled) << to;
        }
    }
    return attacked;
}

/* Those of the `targets` that `side` attacks. */
static inline squares a1_attacks(const struct position *position, unsigned side, squares targets)
{
    squares attacked = a1_regular_attacks(position, side, targets, occupied(position));
    if (position->armies[side]->irregular)
        attacked |= a1_irregular_attacks(position, side, targets);
    return attacked;
}

static inline bool in_check(const struct position *position, unsigned side)
{
    return a1_attacks(position, !side, position->royals & position->sides[side]) != 0;
}

/* Whether a castling can be played now, whatever markers its royal and rook bear. */
bool castling_open(const struct position *position, unsigned side, const struct special *castling);
