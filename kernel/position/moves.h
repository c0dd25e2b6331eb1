/* The pseudo-legal and legal sets (I.3), with royal safety (A6) and drop restrictions (A7). */
#pragma once

#include "kernel/position/play.h"

/* Destinations by source. A promotion is one destination, however many targets it has. */
struct move_set {
    squares sources;  /* the entries of `targets` that are set */
    uint64_t letters; /* the entries of `drops` that are set */
    squares targets[SQUARES];
    squares drops[LETTERS];
};

void pseudo_legal_set(const struct position *position, struct move_set *set);
void legal_set(const struct position *position, struct move_set *set);
bool move_set_empty(const struct move_set *set);

/* Takes one move out of the set; false when none is left. Start `cursor` at {0}. */
struct move_cursor {
    struct move move;
    uint64_t promotions; /* still to come for this destination */
};

bool move_set_next(const struct position *position, struct move_set *set,
                   struct move_cursor *cursor);

/* Whether the piece on a board move's source can make it; if so, sets its form and key. */
bool find_possibility(const struct position *position, struct move *move);

/* Where the GGN lets the side to move drop a letter. */
squares drop_possibilities(const struct position *position, unsigned letter);

/* The squares that nifu bars. */
squares a7_nifu(const struct position *position, unsigned letter);

/* Whether uchifuzume bars a drop that passes A6. */
bool a7_uchifuzume(const struct position *position, struct move drop);

/* The destinations on which the piece on `from` promotes. */
static inline squares promotion_squares(const struct position *position, unsigned from)
{
    squares rank = army_on_move(position)->letters[letter_of(position->board[from])].promotion_rank;
    return rank & only(from) ? 0 : rank;
}
