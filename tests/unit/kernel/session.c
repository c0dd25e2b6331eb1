/* Terminations that need a history, clocks (S2) and the post-chain resolution (S3). */
#include "tests/unit/kernel/game.h"

#include <stdio.h>

#define LATE 100000

static void expect_end(struct game *game, size_t length, enum sanki_status status, unsigned first)
{
    struct sanki_state state = game_state(game, LATE);
    ck_assert_str_eq(sanki_status_name(state.end.status), sanki_status_name(status));
    ck_assert_uint_eq(state.length, length);
    ck_assert_uint_eq(state.end.result[SANKI_FIRST], first);
    ck_assert_uint_eq(state.end.result[SANKI_SECOND], 100 - first);
    game_destroy(game);
}

static void expect_verdict(struct game *game, enum sanki_seat invoker, uint64_t cutoff,
                           enum sanki_status status, unsigned first)
{
    struct sanki_verdict verdict;
    game_state(game, cutoff);
    ck_assert(sanki_replay_verdict(game->replay, invoker, cutoff, &verdict));
    ck_assert_str_eq(sanki_status_name(verdict.status), sanki_status_name(status));
    ck_assert_uint_eq(verdict.result[SANKI_FIRST], first);
}

static const struct {
    const char *feen, *opening, *cycle;
    size_t length;
} repetitions[] = {
    /* The initial position counts. */
    {ROOKS, "", "h1h2 a8a7 h2h1 a7a8", 8},
    /* The position with the castling right is not the one without it. */
    {"r3k^3/8/8/8/8/8/8/4K^2+R / W/w", "", "h1h2 a8a7 h2h1 a7a8", 9},
    /* En passant is pinned, so the position after the double step recurs. */
    {"1k^6/8/8/8/1p6/8/+P7/1R5K^ / W/w", "a2a4", "b8b7 h1h2 b7b8 h2h1", 9},
    /* It is not pinned, so that position doesn't. */
    {"1k^6/8/8/8/1p6/8/+P7/R6K^ / W/w", "a2a4", "b8b7 h1h2 b7b8 h2h1", 10},
    /* The same squares are filled, but the rook and the king have changed places. */
    {"7k^/8/8/8/8/8/8/K^R6 / W/w", "b1b2 h8h7 a1b1 h7h8 b2a2 h8h7 a2a1 h7h8", "b1b2 h8h7 b2b1 h7h8",
     15},
};

START_TEST(the_third_occurrence_draws)
{
    struct game *game = game_create(repetitions[_i].feen);
    game_continue(game, repetitions[_i].opening);
    for (int i = 0; i < 4; i++)
        game_continue(game, repetitions[_i].cycle);
    expect_end(game, repetitions[_i].length, SANKI_REPETITION, 50);
}

START_TEST(a_position_can_recur_across_captures)
{
    struct game *game = game_create("7k^/8/8/8/8/8/8/K^7 N/ J/j");
    for (size_t slot = 0; slot < 30; slot++) {
        static const char *const cycle[] = {"[null,\"h7\",\"knight\"]", "h8h7", "a1b1",
                                            "[null,\"a1\",\"knight\"]", "b1a1", "h7h8"};
        game_add(game, slot, cycle[slot % 6], T0);
    }
    expect_end(game, 12, SANKI_REPETITION, 50);
}

/* Plays on with moves that end nothing, and an irreversible one at every `stride` half-moves. */
static void wander(struct game *game, size_t length, size_t stride)
{
    for (size_t slot = 0; slot < length; slot++) {
        struct sanki_position position;
        struct sanki_move moves[128];
        game_state(game, LATE);
        ck_assert(sanki_replay_position(game->replay, slot, &position));
        size_t count = sanki_legal_moves(&position, moves, COUNT_OF(moves));
        for (size_t i = 0; game->session.ply_count == slot; i++) {
            ck_assert_uint_lt(i, count);
            const char *content = moves[(slot * slot / 3 + i) % count].content;
            struct sanki_position after = position;
            char feen[SANKI_FEEN_SIZE];
            bool resets;
            sanki_apply(&after, content, strlen(content), &resets);
            sanki_position_write(&after, feen);
            if (resets != (slot % stride == stride - 1) || strchr(feen, '-') ||
                !strstr(feen, " / "))
                continue;
            game_add(game, slot, content, T0);
            game->session.ply_count -= game_state(game, LATE).end.status == SANKI_REPETITION;
        }
    }
}

#define ROOMY "1nb1k^3/+p+p+p+p4/8/8/8/8/4+P+P+P+P/3K^1BN1 / W/w"

START_TEST(a_hundred_reversible_half_moves_draw)
{
    struct game *game = game_create(ROOMY);
    wander(game, 100, 1000);
    expect_end(game, 100, SANKI_MOVELIMIT, 50);
}

START_TEST(mate_on_the_last_half_move_outranks_the_limit)
{
    struct game *game = game_create("r5k^1/8/8/8/2N2n2/8/6+P+P/7K^ / W/w");
    for (size_t slot = 0; slot < 99; slot++) {
        /* The knights keep to tours of different lengths, so that nothing occurs three times. */
        static const char *const tours[] = {"c4b6d7c5e4d6", "f4e6g5f7h8g6h4f5d4e2"};
        const char *tour = tours[slot % 2];
        size_t size = strlen(tour);
        size_t at = slot / 2 * 2;
        char move[5];
        snprintf(move, sizeof move, "%.2s%.2s", tour + at % size, tour + (at + 2) % size);
        game_add(game, slot, move, T0);
    }
    game_add(game, 99, "a8a1", T0);
    expect_end(game, 100, SANKI_CHECKMATE, 0);
}

START_TEST(six_hundred_half_moves_draw)
{
    struct game *game = game_create(ROOMY);
    wander(game, 600, 75);
    expect_end(game, 600, SANKI_MOVECAP, 50);
}

START_TEST(a_flag_outranks_the_mate_that_it_delivers)
{
    struct game *game = game_create("7k^/8/6K^1/8/8/8/8/R7 / W/w");
    struct sanki_ply *mate = game_add(game, 0, "a1a8", T0 + 1000);
    expect_verdict(game, SANKI_FIRST, LATE, SANKI_CHECKMATE, 100);
    mate->timing++;
    expect_end(game, 1, SANKI_TIMEOUT, 0);
}

static const struct {
    struct sanki_period periods[3];
    size_t count;
    uint64_t elapsed;
    struct sanki_clock after; /* with 0 remaining if it flags */
} charges[] = {
    {{{60, 5, 0}}, 1, 10, {55, 0, 1}},
    {{{60, 5, 0}}, 1, 60, {5, 0, 1}},
    {{{60, 5, 0}}, 1, 61, {0, 0, 0}},
    {{{60, 5, 2}}, 1, 64, {1, 0, 1}},
    {{{60, 5, 2}, {60, 0, 0}}, 2, 66, {0, 0, 0}},
    {{{60, 0, 1}}, 1, 30, {60, 0, 0}},
    {{{60, 0, 1}, {20, 0, 0}}, 2, 30, {20, 1, 0}},
    {{{60, 5, 0}, {10, 0, 0}, {20, 3, 0}}, 3, 75, {18, 2, 1}},
    {{{60, 0, 0}, {0, 30, 2}}, 2, 80, {10, 1, 1}},
};

START_TEST(a_ply_is_charged_by_its_period)
{
    struct game *game = game_create(ROOKS);
    memcpy(game->periods, charges[_i].periods, sizeof game->periods);
    game->session.period_count = charges[_i].count;
    game_add(game, 0, "h1h2", T0 + charges[_i].elapsed);
    struct sanki_state state = game_state(game, LATE);
    ck_assert_mem_eq(&state.clocks[SANKI_FIRST], &charges[_i].after, sizeof(struct sanki_clock));
    ck_assert_int_eq(state.end.status, charges[_i].after.remaining ? SANKI_ONGOING : SANKI_TIMEOUT);
    game_destroy(game);
}

START_TEST(an_invocation_is_agreement_then_timeout_then_resignation)
{
    struct game *game = game_create(ROOKS);
    struct sanki_verdict verdict;
    game_add(game, 0, "h1h2", T0 + 10)->draw = true;
    expect_verdict(game, SANKI_SECOND, T0 + 9, SANKI_RESIGNATION, 100);
    expect_verdict(game, SANKI_SECOND, T0 + 10, SANKI_AGREEMENT, 50);
    expect_verdict(game, SANKI_SECOND, LATE, SANKI_AGREEMENT, 50);
    expect_verdict(game, SANKI_FIRST, T0 + 1010, SANKI_RESIGNATION, 0);
    expect_verdict(game, SANKI_FIRST, T0 + 1011, SANKI_TIMEOUT, 100);
    game_add(game, 1, "a8a7", T0 + 20);
    expect_verdict(game, SANKI_SECOND, T0 + 20, SANKI_RESIGNATION, 100);
    expect_verdict(game, SANKI_FIRST, LATE, SANKI_TIMEOUT, 0);
    ck_assert(!sanki_replay_verdict(game->replay, SANKI_FIRST, T0 - 1, &verdict));

    struct sanki_state state = sanki_replay_state(game->replay, T0 + 50);
    ck_assert_uint_eq(state.clocks[SANKI_FIRST].remaining, 990);
    ck_assert_uint_eq(state.clocks_at_cutoff[SANKI_FIRST].remaining, 960);
    ck_assert_uint_eq(state.clocks_at_cutoff[SANKI_SECOND].remaining, 990);
    game_destroy(game);
}

START_TEST(bad_terms_are_refused)
{
    struct game *game = game_create("r3k^3/8/8/8/8/8/8/4K^2R / w/W");
    const struct sanki_rules *rules = sanki_rules_builtin();
    ck_assert_int_eq(sanki_replay_create(&game->replay, rules, &game->session), SANKI_BAD_POSITION);
    game->periods[0].duration = 0;
    ck_assert_int_eq(sanki_replay_create(&game->replay, rules, &game->session),
                     SANKI_BAD_TIME_CONTROL);
    ck_assert_ptr_null(game->replay);
    game_destroy(game);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_third_occurrence_draws, 0, COUNT_OF(repetitions));
    tcase_add_test(tests, a_position_can_recur_across_captures);
    tcase_add_test(tests, a_hundred_reversible_half_moves_draw);
    tcase_add_test(tests, mate_on_the_last_half_move_outranks_the_limit);
    tcase_add_test(tests, six_hundred_half_moves_draw);
    tcase_add_test(tests, a_flag_outranks_the_mate_that_it_delivers);
    tcase_add_loop_test(tests, a_ply_is_charged_by_its_period, 0, COUNT_OF(charges));
    tcase_add_test(tests, an_invocation_is_agreement_then_timeout_then_resignation);
    tcase_add_test(tests, bad_terms_are_refused);
}
