#include "kernel/position/terminal.h"

#include "kernel/position/moves.h"

#define DARK_SQUARES ((squares)0xaa55aa55aa55aa55)

enum sanki_status a9_mobility(const struct position *position)
{
    struct move_set set;
    legal_set(position, &set);
    if (!move_set_empty(&set))
        return SANKI_ONGOING;
    pseudo_legal_set(position, &set);
    if (move_set_empty(&set))
        return SANKI_NOMOVE;
    return in_check(position, position->turn) ? SANKI_CHECKMATE : SANKI_STALEMATE;
}

static bool all_are(const struct position *position, squares pieces, char letter)
{
    while (pieces)
        if (letter_char(letter_of(position->board[take_lowest(&pieces)]), SANKI_FIRST) != letter)
            return false;
    return true;
}

static bool hands_inert(const struct position *position)
{
    for (unsigned i = 0; i < position->held; i++)
        if (is_droppable(position->hands[i]))
            return false;
    return true;
}

static bool is_dead(const struct position *position)
{
    const bool *enabled =
        position->rules->pairings[position->armies[0]->variant][position->armies[1]->variant].dead;
    squares men = occupied(position) & ~position->royals;
    bool single = men && at_most_one(men);
    bool one_colour = !(men & DARK_SQUARES) || !(men & ~DARK_SQUARES);
    return (enabled[LONE_ROYALS] && !men) ||
           (enabled[ROYAL_AND_BISHOP_VS_ROYAL] && single && all_are(position, men, 'B')) ||
           (enabled[ROYAL_AND_KNIGHT_VS_ROYAL] && single && all_are(position, men, 'N')) ||
           (enabled[ROYALS_AND_SAME_COLOUR_BISHOPS] && one_colour && all_are(position, men, 'B')) ||
           (enabled[ROYALS_ONLY_WITH_INERT_HANDS] && !men && hands_inert(position));
}

enum sanki_status a9_classify(const struct position *position, struct history history)
{
    const struct session_rules *limits = &position->rules->session;
    enum sanki_status status = a9_mobility(position);
    if (status != SANKI_ONGOING)
        return status;
    if (is_dead(position))
        return SANKI_INSUFFICIENT;
    if (history.occurrences >= limits->repetition)
        return SANKI_REPETITION;
    if (history.reversible >= limits->move_limit)
        return SANKI_MOVELIMIT;
    return history.half_moves >= limits->move_cap ? SANKI_MOVECAP : SANKI_ONGOING;
}
