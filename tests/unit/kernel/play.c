#include "base/text.h"
#include "kernel/sanki.h"
#include "tests/unit/unit.h"

#define ROOK_ENDING "7k^/8/6K^1/8/8/8/8/R7 / W/w"

static struct sanki_game *game_at(const char *feen, struct sanki_counters counters)
{
    struct sanki_position position;
    ck_assert(sanki_position_parse(&position, sanki_rules_builtin(), feen, strlen(feen)));
    struct sanki_game *game = sanki_game_create(&position, &counters);
    ck_assert_ptr_nonnull(game);
    return game;
}

/* `moves` are in PMN, with a space between. */
static void play(struct sanki_game *game, const char *moves)
{
    while (*moves) {
        size_t size = strcspn(moves, " ");
        struct sanki_move move;
        ck_assert_int_eq(sanki_pmn_parse(sanki_game_position(game), moves, size, &move),
                         SANKI_LEGAL);
        ck_assert_int_eq(sanki_game_play(game, move.content, strlen(move.content)), SANKI_LEGAL);
        moves += size + (moves[size] == ' ');
    }
}

static const struct {
    const char *feen;
    struct sanki_counters counters;
    const char *moves;
    enum sanki_status status;
    int first;
} endings[] = {
    /* The start counts as an occurrence. */
    {ROOK_ENDING, {0, 0}, "a1-b1 h8-g8 b1-a1 g8-h8 a1-b1 h8-g8 b1-a1 g8-h8", SANKI_REPETITION, 50},
    /* Here it does not, since the right to castle is lost. */
    {"k^7/8/8/8/8/8/8/4K^2+R / W/w",
     {0, 0},
     "h1-h2 a8-b8 h2-h1 b8-a8 h1-h2 a8-b8 h2-h1 b8-a8 h1-h2",
     SANKI_REPETITION,
     50},
    /* With drops, a position comes back after captures. */
    {"k^6r/7r/8/8/8/8/7R/K^6R / J/j",
     {0, 0},
     "h2+h7/R h8+h7/r R*h2 r*h8 h2+h7/R h8+h7/r R*h2 r*h8",
     SANKI_REPETITION,
     50},
    {ROOK_ENDING, {98, 98}, "a1-b1 h8-g8", SANKI_MOVELIMIT, 50},
    {ROOK_ENDING, {0, 598}, "a1-b1 h8-g8", SANKI_MOVECAP, 50},
    {ROOK_ENDING, {99, 599}, "a1-a8", SANKI_CHECKMATE, 100},
    {"7k^/7R/8/8/8/8/8/K^7 / W/w", {0, 0}, "a1-a2 h8+h7", SANKI_INSUFFICIENT, 50},
};

START_TEST(a_game_ends_and_its_end_can_be_taken_back)
{
    struct sanki_game *game = game_at(endings[_i].feen, endings[_i].counters);
    struct sanki_position start = *sanki_game_position(game);
    play(game, endings[_i].moves);
    struct sanki_game_state state = sanki_game_state(game);
    ck_assert_int_eq(state.end.status, endings[_i].status);
    ck_assert_int_eq(state.end.result[SANKI_FIRST], endings[_i].first);

    struct sanki_move last;
    ck_assert(!sanki_game_move(game, state.length, &last));
    ck_assert(sanki_game_move(game, state.length - 1, &last));
    ck_assert_int_eq(sanki_game_play(game, last.content, strlen(last.content)), SANKI_GAME_OVER);
    ck_assert(sanki_game_undo(game));
    ck_assert_int_eq(sanki_game_state(game).end.status, SANKI_ONGOING);
    ck_assert_int_eq(sanki_game_play(game, last.content, strlen(last.content)), SANKI_LEGAL);
    ck_assert_int_eq(sanki_game_state(game).end.status, endings[_i].status);

    size_t undone = 0;
    while (sanki_game_undo(game))
        undone++;
    ck_assert_uint_eq(undone, state.length);
    ck_assert_mem_eq(sanki_game_position(game), &start, sizeof start);
    ck_assert_uint_eq(sanki_game_state(game).occurrences, 1);
    ck_assert_uint_eq(sanki_game_state(game).counters.reversible, endings[_i].counters.reversible);
    sanki_game_destroy(game);
}
END_TEST

START_TEST(an_illegal_move_changes_nothing)
{
    struct sanki_game *game = game_at(ROOK_ENDING, (struct sanki_counters){0});
    struct sanki_position start = *sanki_game_position(game);
    const char *content = "[\"g6\",\"g7\",null]";
    ck_assert_int_eq(sanki_game_play(game, content, strlen(content)), SANKI_ROYAL_UNSAFE);
    ck_assert_mem_eq(sanki_game_position(game), &start, sizeof start);
    ck_assert_uint_eq(sanki_game_state(game).length, 0);
    sanki_game_destroy(game);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_game_ends_and_its_end_can_be_taken_back, 0, COUNT_OF(endings));
    tcase_add_test(tests, an_illegal_move_changes_nothing);
}
