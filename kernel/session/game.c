/* A game without clocks, which takes moves and takes them back. */
#include "kernel/position/resolve.h"
#include "kernel/session/replay.h"

#include <stdlib.h>

struct game_turn {
    struct position position;
    struct history history;
    struct move move; /* the one that led here */
};

struct sanki_game {
    struct sanki_position current;
    struct sanki_verdict verdict;
    size_t length;
    struct game_turn turns[]; /* as many as the move cap allows, so that playing can't fail */
};

static void go_to(struct sanki_game *game, size_t length)
{
    const struct game_turn *last = &game->turns[length];
    game->length = length;
    game->verdict = verdict_of_position(&last->position, last->history);
    position_export(&game->current, &last->position);
}

struct sanki_game *sanki_game_create(const struct sanki_position *start,
                                     const struct sanki_counters *counters)
{
    struct game_turn first = {.position = position_import(start), .history.occurrences = 1};
    if (counters) {
        first.history.reversible = counters->reversible;
        first.history.half_moves = counters->half_moves;
    }
    struct sanki_game *game =
        malloc(sizeof *game + (first.position.rules->session.move_cap + 1) * sizeof first);
    if (game) {
        game->turns[0] = first;
        go_to(game, 0);
    }
    return game;
}

void sanki_game_destroy(struct sanki_game *game)
{
    free(game);
}

/* With drops, a position can come back after a capture, so every earlier one is looked at. */
static uint32_t earlier_occurrences(const struct game_turn *turns, size_t index)
{
    for (size_t at = index; at >= 2; at -= 2)
        if (position_equal(&turns[at - 2].position, &turns[index].position))
            return turns[at - 2].history.occurrences;
    return 0;
}

enum sanki_legality sanki_game_play(struct sanki_game *game, const char *content, size_t size)
{
    if (game->verdict.status != SANKI_ONGOING)
        return SANKI_GAME_OVER;
    struct game_turn *next = &game->turns[game->length + 1];
    *next = next[-1];
    enum sanki_legality legality =
        a8_resolve(&next->position, (struct text){content, size}, &next->move);
    if (legality != SANKI_LEGAL)
        return legality;
    next->history.half_moves++;
    next->history.reversible = play(&next->position, next->move) ? 0 : next->history.reversible + 1;
    next->history.occurrences = 1 + earlier_occurrences(game->turns, game->length + 1);
    go_to(game, game->length + 1);
    return SANKI_LEGAL;
}

bool sanki_game_undo(struct sanki_game *game)
{
    if (game->length == 0)
        return false;
    go_to(game, game->length - 1);
    return true;
}

const struct sanki_position *sanki_game_position(const struct sanki_game *game)
{
    return &game->current;
}

struct sanki_game_state sanki_game_state(const struct sanki_game *game)
{
    struct history history = game->turns[game->length].history;
    return (struct sanki_game_state){
        .length = game->length,
        .end = game->verdict,
        .counters = {history.reversible, history.half_moves},
        .occurrences = history.occurrences,
    };
}

bool sanki_game_move(const struct sanki_game *game, size_t index, struct sanki_move *move)
{
    if (index >= game->length)
        return false;
    *move = move_export(&game->turns[index].position, game->turns[index + 1].move);
    return true;
}
