#include "kernel/position/moves.h"

#include "kernel/position/terminal.h"

static inline squares regular_targets(const struct position *position, const struct army *army,
                                      unsigned from, squares filled, squares enemies)
{
    const struct reach *reach = reach_of(position, army, from);
    squares targets = (reach->quiet & ~filled) | (reach->capture & enemies);
    if (reach->screens & filled)
        targets &= ~geometry_shadow(&position->rules->geometry, from, filled);
    return targets;
}

/* The keys under which a special of this form could be satisfied: in most positions, none. */
static inline squares live_keys(const struct position *position, enum form form)
{
    squares own = position->sides[position->turn];
    squares cues = form == FORM_PLAIN      ? own
                   : form == FORM_CASTLING ? own & position->plus
                                           : ~own & position->minus & position->soldiers;
    return cues & army_on_move(position)->keys[form];
}

static inline bool has_live_keys(const struct position *position)
{
    return (live_keys(position, FORM_PLAIN) | live_keys(position, FORM_CASTLING) |
            live_keys(position, FORM_EN_PASSANT)) != 0;
}

/* Walks the satisfied specials of the `sources`, weakest form first. Start it at {sources}. */
struct special_walk {
    squares sources;
    unsigned next_form;
    squares keys;
    struct special_range range;
};

/* A FEEN's + may be stale, so castling is checked afresh, as the reference does. */
static bool satisfied(const struct position *position, const struct special *special)
{
    unsigned side = position->turn;
    if (special->form == FORM_CASTLING)
        return castling_open(position, side, special);
    return mover_in_place(position, side, special) && conditions_hold(position, side, special, 0);
}

static const struct special *next_special(const struct position *position,
                                          struct special_walk *walk)
{
    for (;;) {
        while (walk->range.at != walk->range.end) {
            const struct special *special = walk->range.at++;
            if (walk->sources & only(special->from) && satisfied(position, special))
                return special;
        }
        while (!walk->keys) {
            if (walk->next_form == FORMS)
                return NULL;
            walk->keys = live_keys(position, walk->next_form++);
        }
        walk->range =
            specials_keyed(position, position->turn, walk->next_form - 1, take_lowest(&walk->keys));
    }
}

static bool recognise_special(const struct position *position, struct move *move)
{
    bool found = false;
    struct special_walk walk = {.sources = only(move->from)};
    for (const struct special *special; (special = next_special(position, &walk));) {
        if (special->to == move->to) {
            *move = move_by(special);
            found = true;
        }
    }
    return found;
}

bool find_possibility(const struct position *position, struct move *move)
{
    return (has_live_keys(position) && recognise_special(position, move)) ||
           regular_targets(position, army_on_move(position), move->from, occupied(position),
                           position->sides[!position->turn]) &
               only(move->to);
}

squares drop_possibilities(const struct position *position, unsigned letter)
{
    const struct army *army = army_on_move(position);
    squares targets = army->letters[letter].drop_squares & ~occupied(position);
    struct special_range range = specials_keyed(position, position->turn, FORM_PLAIN, SANKI_HAND);
    for (const struct special *special = range.at; special < range.end; special++)
        if (special->row == row_of(army, token_of(letter, position->turn)) &&
            conditions_hold(position, position->turn, special, 0))
            targets |= only(special->to);
    return targets;
}

squares a7_nifu(const struct position *position, unsigned letter)
{
    squares barred = 0;
    if (!(army_on_move(position)->nifu & only(letter)))
        return 0;
    for (squares own = position->sides[position->turn]; own;) {
        unsigned square = take_lowest(&own);
        barred |= letter_of(position->board[square]) == letter ? FILE_A << square % 8 : 0;
    }
    return barred;
}

bool a7_uchifuzume(const struct position *position, struct move drop)
{
    if (!(army_on_move(position)->uchifuzume & only(drop.letter)))
        return false;
    struct position after = *position;
    play(&after, drop);
    return in_check(&after, after.turn) && a9_mobility(&after) == SANKI_CHECKMATE;
}

/* The regular board moves and the drops, kept to the `allowed` destinations. */
static inline void add_ordinary(const struct position *position, struct move_set *set,
                                squares movers, squares allowed)
{
    const struct army *army = army_on_move(position);
    squares filled = occupied(position);
    squares enemies = position->sides[!position->turn];
    set->sources = position->sides[position->turn];
    while (movers) {
        unsigned from = take_lowest(&movers);
        set->targets[from] = regular_targets(position, army, from, filled, enemies) & allowed;
    }
    set->letters = letters_to_drop(position);
    for (uint64_t letters = set->letters; letters;) {
        unsigned letter = take_lowest(&letters);
        set->drops[letter] =
            drop_possibilities(position, letter) & ~a7_nifu(position, letter) & allowed;
    }
}

void pseudo_legal_set(const struct position *position, struct move_set *set)
{
    add_ordinary(position, set, position->sides[position->turn], EVERY_SQUARE);
    struct special_walk walk = {.sources = set->sources};
    for (const struct special *special; (special = next_special(position, &walk));)
        set->targets[special->from] |= only(special->to);
}

/* A6 as it is defined, for any rule system: try each move. */
static void a6_by_trial(const struct position *position, struct move_set *set)
{
    pseudo_legal_set(position, set);
    struct move_set untried = *set;
    for (struct move_cursor cursor = {0}; move_set_next(position, &untried, &cursor);) {
        struct move move = cursor.move;
        if (!a6_royal_safe_after(position, move))
            *(move.from == SANKI_HAND ? &set->drops[move.letter] : &set->targets[move.from]) &=
                ~only(move.to);
    }
}

/* A6 for one royal against regular captures, which only a piece in between can stop. */
static void a6_by_lines(const struct position *position, struct move_set *set, unsigned royal)
{
    unsigned side = position->turn;
    const struct army *enemy = position->armies[!side];
    squares own = position->sides[side];
    squares filled = occupied(position);
    squares parries = EVERY_SQUARE;
    squares pinned = 0;
    squares pin_lines[SQUARES];
    for (squares sources = position->sides[!side] & enemy->attack_sources[royal]; sources;) {
        unsigned from = take_lowest(&sources);
        if (!(reach_of(position, enemy, from)->capture & only(royal)))
            continue;
        squares between = position->rules->geometry.between[royal][from];
        squares screens = between & filled;
        if (!screens) {
            parries &= between | only(from);
        } else if (at_most_one(screens) && screens & own) {
            pinned |= screens;
            pin_lines[lowest(screens)] = between | only(from);
        }
    }
    add_ordinary(position, set, own & ~only(royal), parries);
    while (pinned) {
        unsigned from = take_lowest(&pinned);
        set->targets[from] &= pin_lines[from];
    }
    squares steps = regular_targets(position, army_on_move(position), royal, filled, filled & ~own);
    set->targets[royal] = steps & ~a1_regular_attacks(position, !side, steps, filled ^ only(royal));

    if (!has_live_keys(position))
        return;
    struct special_walk walk = {.sources = own};
    for (const struct special *special; (special = next_special(position, &walk));) {
        set->targets[special->from] &= ~only(special->to);
        if (a6_royal_safe_after(position, move_by(special)))
            set->targets[special->from] |= only(special->to);
    }
}

/* The drops of a letter that might give check. */
static squares checking_drops(const struct position *position, unsigned letter, squares drops)
{
    const struct army *army = army_on_move(position);
    if (army->irregular || in_check(position, !position->turn))
        return drops;
    const struct row *row = &position->rules->rows[row_of(army, token_of(letter, position->turn))];
    squares checking = 0;
    for (squares royals = position->royals & position->sides[!position->turn]; royals;) {
        unsigned royal = take_lowest(&royals);
        for (squares sources = drops & army->attack_sources[royal]; sources;) {
            unsigned from = take_lowest(&sources);
            checking |= (row->from[from].capture >> royal & 1) << from;
        }
    }
    return checking;
}

void legal_set(const struct position *position, struct move_set *set)
{
    squares royals = position->royals & position->sides[position->turn];
    if (royals && at_most_one(royals) && !position->armies[!position->turn]->irregular)
        a6_by_lines(position, set, lowest(royals));
    else
        a6_by_trial(position, set);

    for (uint64_t letters = set->letters & army_on_move(position)->uchifuzume; letters;) {
        struct move drop = {.from = SANKI_HAND, .letter = (uint8_t)take_lowest(&letters)};
        for (squares rest = checking_drops(position, drop.letter, set->drops[drop.letter]); rest;) {
            drop.to = (uint8_t)take_lowest(&rest);
            if (a7_uchifuzume(position, drop))
                set->drops[drop.letter] &= ~only(drop.to);
        }
    }
}

bool move_set_empty(const struct move_set *set)
{
    for (squares sources = set->sources; sources;)
        if (set->targets[take_lowest(&sources)])
            return false;
    for (uint64_t letters = set->letters; letters;)
        if (set->drops[take_lowest(&letters)])
            return false;
    return true;
}

bool move_set_next(const struct position *position, struct move_set *set,
                   struct move_cursor *cursor)
{
    struct move *move = &cursor->move;
    for (; !cursor->promotions && set->sources; set->sources &= set->sources - 1) {
        unsigned from = lowest(set->sources);
        if (!set->targets[from])
            continue;
        *move =
            (struct move){.from = (uint8_t)from, .to = (uint8_t)take_lowest(&set->targets[from])};
        if (has_live_keys(position))
            recognise_special(position, move);
        if (!(promotion_squares(position, from) & only(move->to)))
            return true;
        cursor->promotions =
            army_on_move(position)->letters[letter_of(position->board[from])].promotions;
        break;
    }
    if (cursor->promotions) {
        move->letter = (uint8_t)take_lowest(&cursor->promotions);
        return true;
    }
    for (; set->letters; set->letters &= set->letters - 1) {
        unsigned letter = lowest(set->letters);
        if (set->drops[letter]) {
            *move = (struct move){.from = SANKI_HAND,
                                  .to = (uint8_t)take_lowest(&set->drops[letter]),
                                  .letter = (uint8_t)letter};
            return true;
        }
    }
    return false;
}
