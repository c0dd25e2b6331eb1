#include "kernel/position/attack.h"

bool named_pieces_match(const struct position *position, const struct special *special,
                        squares ignored)
{
    for (unsigned i = 0; i < special->named_count; i++) {
        const struct named_piece *named = &special->named[i];
        bool there = (position->board[named->square] & ~TOKEN_DERIVED) == named->piece &&
                     position->armies[side_of(named->piece)]->style == named->style;
        if (there == named->denied && !(ignored & only(named->square)))
            return false;
    }
    return true;
}

squares a1_irregular_attacks(const struct position *position, unsigned side, squares targets)
{
    squares attacked = 0;
    for (squares keys = position->sides[side] & position->armies[side]->keys[FORM_PLAIN]; keys;) {
        struct special_range range = specials_keyed(position, side, FORM_PLAIN, take_lowest(&keys));
        for (const struct special *special = range.at; special < range.end; special++) {
            squares target = special->enemy & only(special->to) & targets;
            if (target && mover_in_place(position, side, special) &&
                conditions_hold(position, side, special, target))
                attacked |= target;
        }
    }
    return attacked;
}

bool castling_open(const struct position *position, unsigned side, const struct special *castling)
{
    if (!conditions_hold(position, side, castling, only(castling->key)))
        return false;
    token royal = with_state(position->board[castling->from], TOKEN_BARE);
    if (row_of(position->armies[side], royal) != castling->row)
        return false;
    token rook = with_state(position->board[castling->key], TOKEN_PLUS) & ~TOKEN_DERIVED;
    for (unsigned i = 0; i < castling->named_count; i++) {
        const struct named_piece *named = &castling->named[i];
        if (named->square == castling->key && (named->piece == rook) == named->denied)
            return false;
    }
    squares transit =
        position->rules->geometry.between[castling->from][castling->to] | only(castling->to);
    return !a1_attacks(position, !side, transit | (position->royals & position->sides[side]));
}
