#include "tests/unit/kernel/game.h"

#include <stdio.h>
#include <stdlib.h>

struct game *game_create(const char *feen)
{
    struct game *game = calloc(1, sizeof *game);
    if (!game)
        abort();
    game->periods[0].duration = 1000;
    game->session =
        (struct sanki_session){feen, strlen(feen), game->periods, 1, T0, game->plies, 0};
    return game;
}

void game_destroy(struct game *game)
{
    sanki_replay_destroy(game->replay);
    free(game);
}

struct sanki_ply *game_add(struct game *game, size_t slot, const char *move, uint64_t timing)
{
    size_t index = game->session.ply_count++;
    ck_assert_uint_lt(index, GAME_PLIES_MAX);
    char *content = game->contents[index];
    if (strlen(move) == 4)
        snprintf(content, SANKI_MOVE_SIZE, "[\"%.2s\",\"%.2s\",null]", move, move + 2);
    else
        snprintf(content, SANKI_MOVE_SIZE, "%s", move);
    game->plies[index] = (struct sanki_ply){
        .id = {(uint8_t)(index >> 8), (uint8_t)index},
        .content = content,
        .content_size = strlen(content),
        .timing = timing,
        .step = (uint32_t)(slot / 2 + 1),
        .seat = slot % 2,
    };
    return &game->plies[index];
}

void game_continue(struct game *game, const char *moves)
{
    for (size_t at = 0; at < strlen(moves); at += 5) {
        char move[5] = {0};
        memcpy(move, moves + at, 4);
        game_add(game, game->session.ply_count, move, T0 + 1 + game->session.ply_count);
    }
}

struct sanki_state game_state(struct game *game, uint64_t cutoff)
{
    sanki_replay_destroy(game->replay);
    ck_assert_int_eq(sanki_replay_create(&game->replay, sanki_rules_builtin(), &game->session),
                     SANKI_OK);
    return sanki_replay_state(game->replay, cutoff);
}
