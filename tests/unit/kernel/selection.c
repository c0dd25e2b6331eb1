/* S1, what a replay says of each Ply, and the two shortcuts that callers rely on. */
#include "tests/unit/kernel/game.h"

#include <stdio.h>
#include <stdlib.h>

/* One letter a Ply: selected, illegal, not a move, duplicate, cap, rival, t0, late, unreached. */
static void expect_fates(struct game *game, uint64_t cutoff, const char *expected)
{
    struct sanki_ply_fate fates[GAME_PLIES_MAX];
    char letters[GAME_PLIES_MAX + 1] = {0};
    size_t length = game_state(game, cutoff).length;
    sanki_replay_explain(game->replay, cutoff, fates);
    for (size_t i = 0; i < game->session.ply_count; i++)
        letters[i] = "Sindcrtlu"[fates[i].fate];
    ck_assert_str_eq(letters, expected);
    struct sanki_half_move half_move;
    for (size_t slot = 0; slot < length; slot++) {
        ck_assert(sanki_replay_half_move(game->replay, slot, &half_move));
        ck_assert_int_eq(expected[half_move.ply], 'S');
    }
}

START_TEST(the_earliest_legal_live_move_is_selected)
{
    struct game *game = game_create(ROOKS);
    game_add(game, 0, "h1h2", T0 - 1);
    game_add(game, 0, "h1a8", T0);
    game_add(game, 0, "hello", T0);
    game_add(game, 0, "h1h3", T0 + 5);
    game_add(game, 0, "h1h4", T0 + 5);
    game_add(game, 0, "h1h3", T0 + 6);
    game_add(game, 2, "e1e2", T0 + 1);
    expect_fates(game, T0 + 9, "tinSrdu");
    expect_fates(game, T0 + 5, "tinSrlu");
    expect_fates(game, T0 + 4, "tinlllu");
    game_destroy(game);
}

START_TEST(the_latest_legal_premove_is_selected_and_costs_nothing)
{
    struct game *game = game_create(ROOKS);
    game_add(game, 0, "h1h2", T0 + 10);
    game_add(game, 1, "a8a7", T0 + 2);
    game_add(game, 1, "a8a6", T0 + 2);
    game_add(game, 1, "a8b7", T0 + 9);
    game_add(game, 1, "a8a5", T0 + 10);
    expect_fates(game, T0 + 10, "SrSir");
    struct sanki_half_move premove;
    ck_assert(sanki_replay_half_move(game->replay, 1, &premove));
    ck_assert(premove.premove && premove.from == 56 && premove.to == 40);
    ck_assert(premove.timing == T0 + 2 && premove.boundary == T0 + 10);
    ck_assert_uint_eq(premove.clocks[SANKI_SECOND].remaining, 1000);
    ck_assert_uint_eq(sanki_replay_state(game->replay, T0 + 10).anchor, T0 + 10);
    ck_assert(!sanki_replay_half_move(game->replay, 2, &premove));
    game_destroy(game);
}

START_TEST(each_window_tries_eight_distinct_candidates)
{
    struct game *game = game_create(ROOKS);
    game_add(game, 0, "h1h2", T0 + 10);
    game_add(game, 1, "a8a7", T0);
    for (int i = 0; i < 8; i++)
        game_add(game, 1, (char[]){(char)('a' + i), '\0'}, T0 + 1);
    for (int i = 0; i < 8; i++)
        game_add(game, 1, (char[]){(char)('a' + i % 7), '\0'}, T0 + 11);
    game_add(game, 1, "a8a7", T0 + 12);
    expect_fates(game, T0 + 20, "ScnnnnnnnnnnnnnnndS");
    game->plies[17].draw = true;
    expect_fates(game, T0 + 20, "Scnnnnnnnnnnnnnnnnc");
    game_destroy(game);
}

static struct game *crowded_game(unsigned seed)
{
    struct game *game = game_create(ROOKS);
    for (size_t i = 0; i < 400; i++) {
        size_t slot = (size_t)rand_r(&seed) % 8;
        char move[16];
        int file = slot % 2 ? 'a' : 'h';
        snprintf(move, sizeof move, "%c%d%c%d", file, rand_r(&seed) % 8 + 1, file,
                 rand_r(&seed) % 6 + 2);
        game_add(game, slot, move, T0 - 2 + 3 * slot + (unsigned)rand_r(&seed) % 20);
    }
    return game;
}

static void expect_same_chain(const struct game *whole, struct game *part, uint64_t cutoff)
{
    size_t length = game_state(part, cutoff).length;
    ck_assert_uint_eq(sanki_replay_state(whole->replay, cutoff).length, length);
    for (size_t slot = 0; slot < length; slot++) {
        struct sanki_half_move a;
        struct sanki_half_move b;
        sanki_replay_half_move(whole->replay, slot, &a);
        sanki_replay_half_move(part->replay, slot, &b);
        ck_assert_mem_eq(whole->plies[a.ply].id, part->plies[b.ply].id, 32);
    }
}

START_TEST(one_replay_serves_every_cutoff)
{
    struct game *whole = crowded_game((unsigned)_i);
    struct game *part = game_create(ROOKS);
    game_state(whole, 0);
    for (uint64_t cutoff = T0 - 2; cutoff < T0 + 45; cutoff++) {
        for (size_t i = 0; i < whole->session.ply_count; i++)
            if (whole->plies[i].timing == cutoff)
                part->plies[part->session.ply_count++] = whole->plies[i];
        expect_same_chain(whole, part, cutoff);
    }
    game_destroy(whole);
    game_destroy(part);
}

START_TEST(the_candidates_of_each_slot_give_the_same_chain)
{
    struct game *whole = crowded_game((unsigned)_i);
    struct game *part = game_create(ROOKS);
    struct sanki_slots *slots = sanki_slots_create(whole->plies, whole->session.ply_count, T0, 300);
    game_state(whole, 0);
    for (size_t slot = 0; game_state(part, UINT64_MAX).length == slot; slot++) {
        size_t indexes[16];
        uint64_t boundary = game_state(part, UINT64_MAX).anchor;
        for (size_t count = sanki_slots_candidates(slots, slot, boundary, 8, indexes); count-- > 0;)
            part->plies[part->session.ply_count++] = whole->plies[indexes[count]];
    }
    for (uint64_t cutoff = T0; cutoff < T0 + 45; cutoff++)
        expect_same_chain(whole, part, cutoff);
    sanki_slots_destroy(slots);
    game_destroy(whole);
    game_destroy(part);
}

START_TEST(a_flood_of_copies_is_one_candidate)
{
    enum {
        FLOOD = 100000
    };
    struct game *game = game_create(ROOKS);
    struct sanki_ply *plies = calloc(FLOOD, sizeof *plies);
    game_add(game, 0, "hello", T0);
    for (size_t i = 1; i < FLOOD; i++) {
        plies[i] = game->plies[0];
        plies[i].timing += i % 500;
    }
    plies[0] = *game_add(game, 0, "h1h2", T0 + 600);
    game->session.plies = plies;
    game->session.ply_count = FLOOD;
    ck_assert_uint_eq(game_state(game, T0 + 600).length, 1);
    game_destroy(game);
    free(plies);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, the_earliest_legal_live_move_is_selected);
    tcase_add_test(tests, the_latest_legal_premove_is_selected_and_costs_nothing);
    tcase_add_test(tests, each_window_tries_eight_distinct_candidates);
    tcase_add_loop_test(tests, one_replay_serves_every_cutoff, 0, 20);
    tcase_add_loop_test(tests, the_candidates_of_each_slot_give_the_same_chain, 0, 20);
    tcase_add_test(tests, a_flood_of_copies_is_one_candidate);
}
