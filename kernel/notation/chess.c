#include "kernel/notation/chess.h"

#include "kernel/position/attack.h"

/* A side's own nth rank, from 1. */
static squares rank_of(unsigned side, unsigned nth)
{
    return RANK_1 << 8 * (side == SANKI_FIRST ? nth - 1 : 8 - nth);
}

/* House rules may change the limits and the start, and still be chess. */
static bool moves_as_in_chess(const struct position *position, unsigned side)
{
    const struct army *army = position->armies[side];
    bool reference_table = position->rules->variants[army->variant].ggn.size == 0;
    if (!reference_table || army->style != CHESS_STYLE || army->soldier != PAWN || army->drops ||
        army->home_rank != rank_of(side, 2) || army->rooks != only(ROOK) ||
        army->letters[PAWN].promotion_rank != rank_of(side, 8) ||
        army->letters[PAWN].promotions & only(PAWN))
        return false;
    for (const char *letter = "KQRBN"; *letter; letter++)
        if (army->letters[letter_of(token_of_char(*letter))].promotions)
            return false;
    return true;
}

static bool stands_as_in_chess(const struct position *position, unsigned side)
{
    const struct army *army = position->armies[side];
    squares own = position->sides[side];
    for (squares rest = own; rest;) {
        token piece = position->board[take_lowest(&rest)];
        if (!army->letters[letter_of(piece)].name[0] ||
            (letter_of(piece) == KING) != !!(piece & TOKEN_ROYAL))
            return false;
    }
    squares kings = own & position->royals;
    squares pawns = own & position->soldiers;
    squares passing = pawns & position->minus;
    squares may_pass = side == position->turn ? 0 : rank_of(side, 4);
    return kings && at_most_one(kings) && !(pawns & (rank_of(side, 1) | rank_of(side, 8))) &&
           (pawns & position->plus) == (pawns & army->home_rank) && at_most_one(passing) &&
           !(passing & ~may_pass);
}

bool is_chess(const struct position *position)
{
    for (unsigned side = 0; side < 2; side++)
        if (!moves_as_in_chess(position, side) || !stands_as_in_chess(position, side))
            return false;
    return !in_check(position, !position->turn);
}

bool sanki_position_is_chess(const struct sanki_position *position)
{
    struct position inner = position_import(position);
    return is_chess(&inner);
}
