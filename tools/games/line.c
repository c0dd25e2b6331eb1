#include "tools/games/line.h"

enum {
    CHOICES_MAX = 512,
    DODGES = 8,      /* tries at a move that does not end the game */
    MATE_HUNT = 16,  /* moves on each side of the length in which a mate in one is taken */
    SHUFFLE_MAX = 20 /* moves spent on repeating a position */
};

struct turn {
    struct sanki_position position;
    struct sanki_move choices[CHOICES_MAX];
    size_t count;
};

static void play(struct sanki_position *position, const struct sanki_move *move)
{
    sanki_apply(position, move->content, strlen(move->content), NULL);
}

static enum sanki_status status_after(const struct turn *turn, const struct sanki_move *move)
{
    struct sanki_position after = turn->position;
    play(&after, move);
    return sanki_classify(&after);
}

static const struct sanki_move *mate_in_one(const struct turn *turn)
{
    for (size_t i = 0; i < turn->count; i++)
        if (status_after(turn, &turn->choices[i]) == SANKI_CHECKMATE)
            return &turn->choices[i];
    return NULL;
}

static const struct sanki_move *reverse_of(const struct turn *turn, const struct sanki_move *move)
{
    for (size_t i = 0; i < turn->count; i++)
        if (turn->choices[i].from == move->to && turn->choices[i].to == move->from)
            return &turn->choices[i];
    return NULL;
}

static const struct sanki_move *quiet_move(const struct turn *turn, struct dice *dice)
{
    for (unsigned tries = 1;; tries++) {
        const struct sanki_move *move = &turn->choices[dice_below(dice, turn->count)];
        if (tries == DODGES || status_after(turn, move) == SANKI_ONGOING)
            return move;
    }
}

size_t line_play(struct sanki_move line[GAMES_PLIES_MAX], const char *feen, size_t length,
                 enum aim aim, struct dice *dice)
{
    struct turn turn;
    if (!sanki_position_parse(&turn.position, sanki_rules_builtin(), feen, strlen(feen)))
        return 0;
    size_t last = length + (aim == AIM_MATE ? MATE_HUNT : aim == AIM_REPETITION ? SHUFFLE_MAX : 0);
    size_t played = 0;
    for (; played < last && played < GAMES_PLIES_MAX; played++) {
        size_t count = sanki_legal_moves(&turn.position, turn.choices, CHOICES_MAX);
        if (count == 0)
            break;
        turn.count = count < CHOICES_MAX ? count : CHOICES_MAX;
        const struct sanki_move *move = NULL;
        if (aim == AIM_MATE && played + MATE_HUNT >= length)
            move = mate_in_one(&turn);
        else if (aim == AIM_REPETITION && played >= length && played >= 2)
            move = reverse_of(&turn, &line[played - 2]);
        line[played] = move ? *move : *quiet_move(&turn, dice);
        play(&turn.position, &line[played]);
    }
    return played;
}
