#include "kernel/position/play.h"

static token a2_prime_hand_canonicalisation(token piece)
{
    return with_state(piece, TOKEN_BARE);
}

/* The demote table is the victim's variant's; the rest is the capturer's. */
token capture_mutation(const struct position *position, token victim)
{
    const struct army *capturer = army_on_move(position);
    const struct army *owner = position->armies[side_of(victim)];
    unsigned letter = owner->letters[letter_of(victim)].demoted;
    if (owner->variant != capturer->variant && capturer->foreign)
        letter = capturer->foreign;
    token piece = with_letter(a2_prime_hand_canonicalisation(victim), letter);
    return capturer->flips ? with_side(piece, position->turn) : piece;
}

static void capture(struct position *position, unsigned square)
{
    hand_add(position, position->turn, capture_mutation(position, lift(position, square)));
}

static token e4_promotion(token piece, unsigned letter)
{
    return with_state(with_letter(piece, letter), TOKEN_BARE);
}

static void e1_move(struct position *position, struct move move)
{
    if (position->board[move.to])
        capture(position, move.to);
    token piece = lift(position, move.from);
    put(position, move.to, move.letter ? e4_promotion(piece, move.letter) : piece);
}

static void e2_castling(struct position *position, struct move move)
{
    token rook = lift(position, move.key);
    e1_move(position, move);
    put(position, (unsigned)(move.to - geometry_step(move.from, move.to)), rook);
}

static void e3_en_passant(struct position *position, struct move move)
{
    capture(position, move.key);
    e1_move(position, move);
}

static void e5_drop(struct position *position, struct move move)
{
    uint16_t *held = position->hands;
    while (holder_of(*held) != position->turn || !is_droppable(*held) ||
           letter_of(token_held(*held)) != move.letter)
        held++;
    put(position, move.to, token_held(*held));
    uint16_t *last = &position->hands[--position->held];
    memmove(held, held + 1, (size_t)(last - held) * sizeof *held);
    *last = 0;
}

bool apply_effect(struct position *position, struct move move)
{
    const struct session_rules *session = &position->rules->session;
    bool irreversible;
    if (move.from == SANKI_HAND) {
        irreversible = session->drop_resets;
        e5_drop(position, move);
    } else {
        bool captures = position->board[move.to] || move.form == FORM_EN_PASSANT;
        bool soldier = position->soldiers & only(move.from);
        irreversible =
            (captures && session->capture_resets) || (soldier && session->soldier_move_resets);
        if (move.form == FORM_PLAIN)
            e1_move(position, move);
        else if (move.form == FORM_CASTLING)
            e2_castling(position, move);
        else
            e3_en_passant(position, move);
    }
    position->turn ^= 1;
    return irreversible;
}
