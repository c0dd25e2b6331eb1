/* A position: the board twice over, as tokens and as sets of squares, and the hands. */
#pragma once

#include "kernel/rules/rules.h"

enum {
    HELD_BY_SECOND = 1 << 10 /* above any token */
};

struct position {
    /* Two positions of a session are the same when everything above `rules` is. */
    squares sides[2];
    squares royals, soldiers, plus, minus;
    token board[SQUARES];
    uint16_t hands[SANKI_PIECES_MAX]; /* one for each piece, ascending, then zeros */
    uint32_t held;
    uint32_t turn;

    const struct sanki_rules *rules;
    const struct army *armies[2];
};

_Static_assert(sizeof(struct position) <= sizeof(struct sanki_position), "it must fit");

static inline bool position_equal(const struct position *a, const struct position *b)
{
    return memcmp(a, b, offsetof(struct position, rules)) == 0;
}

static inline struct position position_import(const struct sanki_position *opaque)
{
    struct position position;
    memcpy(&position, opaque, sizeof position);
    return position;
}

static inline void position_export(struct sanki_position *opaque, const struct position *position)
{
    *opaque = (struct sanki_position){{0}};
    memcpy(opaque, position, sizeof *position);
}

static inline squares occupied(const struct position *position)
{
    return position->sides[0] | position->sides[1];
}

static inline const struct army *army_on_move(const struct position *position)
{
    return position->armies[position->turn];
}

static inline const struct reach *reach_of(const struct position *position, const struct army *army,
                                           unsigned square)
{
    return &position->rules->rows[row_of(army, position->board[square])].from[square];
}

/* Puts a piece on an empty square. */
static inline void put(struct position *position, unsigned square, token piece)
{
    unsigned side = side_of(piece);
    position->board[square] = piece;
    position->sides[side] |= only(square);
    position->royals |= (squares)((piece & TOKEN_ROYAL) != 0) << square;
    position->soldiers |= (squares)(letter_of(piece) == position->armies[side]->soldier) << square;
    position->plus |= (squares)(state_of(piece) == TOKEN_PLUS) << square;
    position->minus |= (squares)(state_of(piece) == TOKEN_MINUS) << square;
}

static inline token lift(struct position *position, unsigned square)
{
    token piece = position->board[square];
    squares others = ~only(square);
    position->board[square] = 0;
    position->sides[0] &= others;
    position->sides[1] &= others;
    position->royals &= others;
    position->soldiers &= others;
    position->plus &= others;
    position->minus &= others;
    return piece;
}

static inline void mark(struct position *position, unsigned square, unsigned state)
{
    position->board[square] = with_state(position->board[square], state);
    position->plus = (position->plus & ~only(square)) | (squares)(state == TOKEN_PLUS) << square;
    position->minus = (position->minus & ~only(square)) | (squares)(state == TOKEN_MINUS) << square;
}

static inline unsigned holder_of(uint16_t held)
{
    return held / HELD_BY_SECOND;
}

static inline token token_held(uint16_t held)
{
    return held % HELD_BY_SECOND;
}

static inline bool is_droppable(uint16_t held)
{
    return holder_of(held) == side_of(token_held(held)) && !(held & TOKEN_ROYAL);
}

static inline void hand_add(struct position *position, unsigned holder, token piece)
{
    uint16_t held = (uint16_t)(holder * HELD_BY_SECOND + piece);
    unsigned at = position->held++;
    for (; at > 0 && position->hands[at - 1] > held; at--)
        position->hands[at] = position->hands[at - 1];
    position->hands[at] = held;
}

/* The letters that the side to move holds in its own case and may drop. */
static inline uint64_t letters_to_drop(const struct position *position)
{
    uint64_t allowed = army_on_move(position)->drops;
    uint64_t letters = 0;
    for (unsigned i = 0; allowed && i < position->held; i++) {
        uint16_t held = position->hands[i];
        letters |= (uint64_t)(holder_of(held) == position->turn && is_droppable(held))
                   << letter_of(token_held(held));
    }
    return letters & allowed;
}
