#include "kernel/position/play.h"

static void unmark(struct position *position, squares pieces)
{
    while (pieces)
        mark(position, take_lowest(&pieces), TOKEN_BARE);
}

/* The side that has just moved is not in check, by A6. */
static void a2_check_marker(struct position *position)
{
    unmark(position, position->royals & (position->plus | position->minus));
    squares royals = position->royals & position->sides[position->turn];
    for (squares checked = a1_attacks(position, !position->turn, royals); checked;)
        mark(position, take_lowest(&checked), TOKEN_MINUS);
}

static void a3_double_step_marker(struct position *position)
{
    squares at_home = (position->sides[0] & position->armies[0]->home_rank) |
                      (position->sides[1] & position->armies[1]->home_rank);
    unmark(position, position->soldiers & position->plus & ~at_home);
}

static bool can_take_en_passant(const struct position *position, unsigned victim)
{
    unsigned side = position->turn;
    struct special_range range = specials_keyed(position, side, FORM_EN_PASSANT, victim);
    for (const struct special *special = range.at; special < range.end; special++)
        if (mover_in_place(position, side, special) &&
            conditions_hold(position, side, special, 0) &&
            a6_royal_safe_after(position, move_by(special)))
            return true;
    return false;
}

static void a4_en_passant_window(struct position *position, struct move move)
{
    unmark(position, position->soldiers & position->minus);
    int two_forward = position->turn == SANKI_SECOND ? 2 : -2;
    if (move.from == SANKI_HAND || move.letter || !(position->soldiers & only(move.to)) ||
        move.to / 8 - move.from / 8 != two_forward)
        return;
    unsigned state = state_of(position->board[move.to]);
    mark(position, move.to, TOKEN_MINUS);
    if (!can_take_en_passant(position, move.to))
        mark(position, move.to, state);
}

static unsigned castling_right(const struct position *position, unsigned side, unsigned rook)
{
    const struct army *army = position->armies[side];
    /* Play can't leave a right away from home. A FEEN can, and the reference then drops it. */
    if (!(army->rook_homes & only(rook)) ||
        !(army->royal_homes & position->royals & position->sides[side]))
        return TOKEN_BARE;
    struct special_range range = specials_keyed(position, side, FORM_CASTLING, rook);
    for (const struct special *castling = range.at; castling < range.end; castling++)
        if (!(castling->empty & occupied(position)) && castling_open(position, side, castling))
            return TOKEN_PLUS;
    return TOKEN_MINUS;
}

static void a5_castling_rights(struct position *position, struct move move)
{
    bool royal_moved = position->royals & only(move.to);
    squares forfeited = royal_moved ? position->sides[!position->turn] : only(move.to);
    squares marked = (position->plus | position->minus) & ~position->royals & ~position->soldiers;
    while (marked) {
        unsigned square = take_lowest(&marked);
        token rook = position->board[square];
        if (!(position->armies[side_of(rook)]->rooks & only(letter_of(rook))))
            continue;
        unsigned state =
            forfeited & only(square) ? TOKEN_BARE : castling_right(position, side_of(rook), square);
        if (state != state_of(rook))
            mark(position, square, state);
    }
}

void canonicalize(struct position *position, struct move move)
{
    a2_check_marker(position);
    a3_double_step_marker(position);
    a4_en_passant_window(position, move);
    a5_castling_rights(position, move);
}
