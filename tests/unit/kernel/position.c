#include "base/text.h"
#include "kernel/sanki.h"
#include "tests/unit/unit.h"

#include <stdio.h>

#define MOVE(from, to) "[\"" from "\",\"" to "\",null]"
#define PROMOTE(from, to, actor) "[\"" from "\",\"" to "\",\"" actor "\"]"
#define DROP(to, actor) "[null,\"" to "\",\"" actor "\"]"

static struct sanki_position parsed(const char *feen)
{
    struct sanki_position position;
    ck_assert_msg(sanki_position_parse(&position, sanki_rules_builtin(), feen, strlen(feen)), "%s",
                  feen);
    return position;
}

static const struct {
    const char *rule, *before, *content, *after;
    bool irreversible;
} admitted[] = {
    {"E1, A2", "4k^3/8/8/8/8/8/8/R3K^3 / W/w", MOVE("a1", "a8"), "R3-k^3/8/8/8/8/8/8/4K^3 / w/W",
     false},
    {"A2 clears", "R3-k^3/8/8/8/8/8/8/4K^3 / w/W", MOVE("e8", "e7"), "R7/4k^3/8/8/8/8/8/4K^3 / W/w",
     false},
    {"A1: a General checks from afar", "4g^3/8/8/8/8/8/8/3K^3R / c/W", MOVE("e8", "d8"),
     "3g^4/8/8/8/8/8/8/3-K^3R / W/c", false},
    {"E2 short", "2k^5/8/8/8/8/8/8/-RN2K^2+R / W/w", MOVE("e1", "g1"),
     "2k^5/8/8/8/8/8/8/RN3RK^1 / w/W", false},
    {"E2 ignores an actor, as the reference does", "k^7/8/8/8/8/8/8/4G^2+R / C/w",
     PROMOTE("e1", "g1", "zzz"), "k^7/8/8/8/8/8/8/5RG^1 / w/C", false},
    {"E2 long, with b8 attacked", "+r3g^3/8/8/8/8/8/8/1R4K^1 / c/J", MOVE("e8", "c8"),
     "2g^r4/8/8/8/8/8/8/1R4K^1 / J/c", false},
    {"E3", "k^7/8/8/3-fP3/8/8/8/K^7 / W/j", MOVE("e5", "d6"), "k^7/8/3P4/8/8/8/8/K^7 f/ j/W", true},
    {"E3 sideways", "k^7/8/4S3/3-p4/8/8/8/7G^ / C/w", MOVE("e6", "d6"),
     "k^7/8/3S4/8/8/8/8/7G^ p/ w/C", true},
    {"E4 by choice", "8/S6k^/8/8/8/8/8/G^7 / C/w", PROMOTE("a7", "a8", "empress"),
     "E7/7k^/8/8/8/8/8/G^7 / w/C", true},
    {"E4 automatic", "8/F6k^/8/8/8/8/8/K^7 / J/j", MOVE("a7", "a8"), "T7/7k^/8/8/8/8/8/K^7 / j/J",
     true},
    {"E5 gives no +", "7k^/8/8/8/8/8/8/K^7 2F/ J/j", DROP("c2", "fu"),
     "7k^/8/8/8/8/8/2F5/K^7 F/ j/J", false},
    {"E5 may check", "7k^/8/8/8/8/8/8/K^7 F/ J/j", DROP("h7", "fu"), "7-k^/7F/8/8/8/8/8/K^7 / j/J",
     false},
    {"A7 spares a rook", "7k^/8/6K^1/8/8/8/8/8 R/ J/j", DROP("a8", "rook"),
     "R6-k^/8/6K^1/8/8/8/8/8 / j/J", false},
    {"A7 spares a Tokin's file", "7k^/8/8/2T5/8/8/8/K^7 F/ J/j", DROP("c2", "fu"),
     "7k^/8/8/2T5/8/8/2F5/K^7 / j/J", false},
    {"A2', A5", "-rn5k^/8/8/8/8/8/8/+R3K^3 / W/w", MOVE("a1", "a8"),
     "Rn5k^/8/8/8/8/8/8/4K^3 r/ w/W", true},
    {"demote and flip", "7k^/8/8/8/8/8/t7/K^7 / J/j", MOVE("a1", "a2"),
     "7k^/8/8/8/8/8/K^7/8 F/ j/J", true},
    {"demote by the victim's table", "7k^/8/8/8/8/8/t7/K^7 / W/j", MOVE("a1", "a2"),
     "7k^/8/8/8/8/8/K^7/8 f/ j/W", true},
    {"a foreign piece", "7k^/8/8/8/8/8/q7/-K^7 BF/ J/w", MOVE("a1", "a2"),
     "7k^/8/8/8/8/8/K^7/8 2FB/ w/J", true},
    {"A3", "7k^/8/8/8/8/8/+P+P6/K^7 / W/w", MOVE("a2", "a4"), "7k^/8/8/8/P7/8/1+P6/K^7 / w/W",
     true},
    {"A4 opens", "7k^/8/8/8/1p6/8/+F7/K^7 / J/w", MOVE("a2", "a4"), "7k^/8/8/8/-Fp6/8/8/K^7 / w/J",
     true},
    {"A4 closes", "7k^/8/8/8/-Fp6/8/8/K^7 / w/J", MOVE("h8", "h7"), "8/7k^/8/8/Fp6/8/8/K^7 / J/w",
     false},
    {"A4: not for a Fu", "7k^/8/8/8/1f6/8/+P7/K^7 / W/j", MOVE("a2", "a4"),
     "7k^/8/8/8/Pf6/8/8/K^7 / j/W", true},
    {"A4: the capturer is pinned", "1k^6/8/8/8/1p6/8/+P7/K^R6 / W/w", MOVE("a2", "a4"),
     "1k^6/8/8/8/Pp6/8/8/K^R6 / w/W", true},
    {"A4: both pawns shield the royal", "8/8/8/8/R3p2k^/8/3+P4/K^7 / W/w", MOVE("d2", "d4"),
     "8/8/8/8/R2Pp2k^/8/8/K^7 / w/W", true},
    {"A4: the capture parries the check", "8/8/8/2k^5/4p3/8/3+P4/K^7 / W/w", MOVE("d2", "d4"),
     "8/8/8/2-k^5/3-Pp3/8/8/K^7 / w/W", true},
    {"A5 opens", "k^7/8/8/8/8/8/8/4K^1N-R / W/w", MOVE("g1", "f3"),
     "k^7/8/8/8/8/5N2/8/4K^2+R / w/W", false},
    {"A5: an attacked transit", "1k^4r1/8/8/8/8/8/8/+R3K^2-R / w/W", MOVE("g8", "d8"),
     "1k^1r4/8/8/8/8/8/8/-R3K^2+R / W/w", false},
    {"A5: check", "1k^4r1/8/8/8/8/8/8/+R3K^2-R / w/W", MOVE("g8", "e8"),
     "1k^2r3/8/8/8/8/8/8/-R3-K^2-R / W/w", false},
    {"A5: a drop blocks", "1k^6/8/8/8/8/8/8/+R3K^3 /n j/W", DROP("b1", "knight"),
     "1k^6/8/8/8/8/8/8/-Rn2K^3 / W/j", false},
    {"A5: the rook moves", "1k^6/8/8/8/8/8/8/+R3K^2+R / W/w", MOVE("h1", "h2"),
     "1k^6/8/8/8/8/8/7R/+R3K^3 / w/W", false},
    {"any JSON spelling", "8/P6k^/8/8/8/8/8/K^7 / W/w", " [\"\\u00617\" ,\n\"a8\",\"r\\u006fok\"] ",
     "R7/7k^/8/8/8/8/8/K^7 / w/W", true},
};

START_TEST(an_admitted_ply_has_its_effect)
{
    struct sanki_position position = parsed(admitted[_i].before);
    const char *content = admitted[_i].content;
    char feen[SANKI_FEEN_SIZE];
    bool irreversible;
    ck_assert_msg(sanki_apply(&position, content, strlen(content), &irreversible) == SANKI_LEGAL,
                  "%s", admitted[_i].rule);
    sanki_position_write(&position, feen);
    ck_assert_str_eq(feen, admitted[_i].after);
    ck_assert_int_eq(irreversible, admitted[_i].irreversible);
}

#define ROOK_ENDING "4k^3/P7/8/8/8/8/8/R3K^3 / W/w"

static const struct {
    const char *feen, *content;
    enum sanki_legality reason;
} rejected[] = {
    {ROOK_ENDING, "", SANKI_NOT_A_MOVE},
    {ROOK_ENDING, MOVE("a1", "a2") "x", SANKI_NOT_A_MOVE},
    {ROOK_ENDING, "[\"a1\",\"a2\"]", SANKI_NOT_A_MOVE},
    {ROOK_ENDING, "[\"a1\",\"a2\",null,null]", SANKI_NOT_A_MOVE},
    {ROOK_ENDING, MOVE("A1", "A2"), SANKI_NOT_A_MOVE},
    {ROOK_ENDING, MOVE("a1", "a1"), SANKI_NOT_A_MOVE},
    {ROOK_ENDING, MOVE("a1\\u0000", "a2"), SANKI_NOT_A_MOVE},
    {ROOK_ENDING, PROMOTE("a1", "a2", ""), SANKI_NOT_A_MOVE},
    {ROOK_ENDING, MOVE("b1", "b2"), SANKI_NO_SUCH_PIECE},
    {ROOK_ENDING, MOVE("e8", "e7"), SANKI_NO_SUCH_PIECE},
    {ROOK_ENDING, MOVE("a1", "a8"), SANKI_NO_SUCH_MOVEMENT},
    {ROOK_ENDING, MOVE("e1", "c1"), SANKI_NO_SUCH_MOVEMENT},
    {ROOK_ENDING, MOVE("a7", "a8"), SANKI_WRONG_ACTOR},
    {ROOK_ENDING, PROMOTE("a7", "a8", "king"), SANKI_WRONG_ACTOR},
    {ROOK_ENDING, PROMOTE("a7", "a8", "chariot"), SANKI_WRONG_ACTOR},
    {ROOK_ENDING, PROMOTE("a1", "a2", "rook"), SANKI_WRONG_ACTOR},
    {"k^7/8/8/8/8/8/8/4G^2+R / C/w", PROMOTE("e1", "g1", "Rook"), SANKI_NOT_A_MOVE},
    {"k^7/8/8/8/8/8/8/4G^1n-R / C/w", PROMOTE("e1", "g1", "rook"), SANKI_WRONG_ACTOR},
    {"8/F6k^/8/8/8/8/8/K^7 / J/j", PROMOTE("a7", "a8", "tokin"), SANKI_WRONG_ACTOR},
    {"k^4r2/8/8/8/8/8/8/4K^2+R / W/w", MOVE("e1", "g1"), SANKI_NO_SUCH_MOVEMENT},
    {"k^3r3/8/8/8/8/8/4N3/4K^3 / W/w", MOVE("e2", "c3"), SANKI_ROYAL_UNSAFE},
    {"k^7/8/8/8/8/8/8/r3-K^3 / W/w", MOVE("e1", "f1"), SANKI_ROYAL_UNSAFE},
    {"3g^4/8/8/8/8/8/8/4K^3 / W/c", MOVE("e1", "d1"), SANKI_ROYAL_UNSAFE},
    {"k^7/8/8/8/8/8/8/r3-K^3 F/ J/w", DROP("c4", "fu"), SANKI_ROYAL_UNSAFE},
    {"7k^/8/8/8/8/8/8/K^7 f/ W/j", DROP("c4", "fu"), SANKI_NO_SUCH_PIECE},
    {"7k^/8/8/8/8/8/8/K^7 F/ J/j", "[null,\"c4\",null]", SANKI_NO_SUCH_PIECE},
    {"7k^/8/8/8/8/8/8/K^7 F/ J/j", DROP("c8", "fu"), SANKI_NO_SUCH_MOVEMENT},
    {"7k^/8/8/8/8/8/2+F5/K^7 F/ J/j", DROP("c5", "fu"), SANKI_NIFU},
    {"7k^/5R2/5N2/8/8/8/8/K^7 F/ J/w", DROP("h7", "fu"), SANKI_UCHIFUZUME},
};

START_TEST(a_rejected_ply_changes_nothing)
{
    struct sanki_position before = parsed(rejected[_i].feen);
    struct sanki_position position = before;
    const char *content = rejected[_i].content;
    ck_assert_int_eq(sanki_apply(&position, content, strlen(content), NULL), rejected[_i].reason);
    ck_assert_mem_eq(&position, &before, sizeof before);

    struct sanki_move moves[128];
    size_t count = sanki_legal_moves(&position, moves, COUNT_OF(moves));
    for (size_t i = 0; i < count; i++)
        ck_assert_str_ne(moves[i].content, content);
}

START_TEST(a_content_has_a_greatest_size)
{
    char content[SANKI_CONTENT_MAX + 2];
    struct sanki_position position = parsed(ROOK_ENDING);
    snprintf(content, sizeof content, "%-257s", MOVE("a1", "a2"));
    ck_assert_int_eq(sanki_apply(&position, content, 257, NULL), SANKI_NOT_A_MOVE);
    ck_assert_int_eq(sanki_apply(&position, content, 256, NULL), SANKI_LEGAL);
}

static const struct {
    const char *feen, *status;
} classified[] = {
    {"R6-k^/8/6K^1/8/8/8/8/8 / w/W", "checkmate"},
    {"R6-k^/8/6K^1/8/8/8/8/8 /b j/W", "ongoing"},
    {"7k^/5Q2/8/8/8/8/8/K^7 / w/W", "stalemate"},
    {"7k^/5Q2/8/8/8/8/8/K^7 /f j/W", "ongoing"},
    {"K^P6/PP6/8/8/8/8/8/7k^ / W/w", "nomove"},
    {"k^6K^/8/8/8/8/8/8/8 q/Q W/w", "insufficient"},
    {"k^6K^/8/8/8/8/8/8/1n6 / W/w", "insufficient"},
    {"k^6K^/8/8/8/8/8/8/B1b1B3 / W/w", "insufficient"},
    {"k^6K^/8/8/8/8/8/8/2Bb4 / W/w", "ongoing"},
    {"k^6K^/8/8/8/8/8/8/NN6 / W/w", "ongoing"},
    {"g^7/8/8/8/8/8/8/7G^ / C/c", "insufficient"},
    {"g^7/8/8/8/8/8/8/B6G^ / C/c", "ongoing"},
    {"k^6K^/8/8/8/8/8/8/8 / J/j", "ongoing"},
    {"k^6K^/8/8/8/8/8/8/8 f/ W/j", "insufficient"},
    {"k^6K^/8/8/8/8/8/8/8 /f W/j", "ongoing"},
    {"k^6K^/8/8/8/8/8/8/N7 / W/j", "ongoing"},
};

START_TEST(a_position_is_classified)
{
    struct sanki_position position = parsed(classified[_i].feen);
    const char *name = classified[_i].status;
    enum sanki_status status;
    ck_assert_str_eq(sanki_status_name(sanki_classify(&position)), name);
    ck_assert(sanki_status_parse(name, strlen(name), &status));
    ck_assert_int_eq(status, sanki_classify(&position));
    ck_assert(!sanki_status_parse(name, strlen(name) - 1, &status));
}

static const char *const not_feens[] = {
    "",
    "k^6K^/8/8/8/8/8/8 / W/w",
    "k^6K^/8/8/8/8/8/8/8/8 / W/w",
    "k^7K^/8/8/8/8/8/8/8 / W/w",
    "k^6K^/44/8/8/8/8/8/8 / W/w",
    "k^6K^/08/8/8/8/8/8/8 / W/w",
    "k'^6K^/8/8/8/8/8/8/8 / W/w",
    "k^6K^/8/8/8/8/8/8/8 / W/W",
    "k^6K^/8/8/8/8/8/8/8 / X/w",
    "k^6K^/8/8/8/8/8/8/8 / W/w ",
    "k^6K^/8/8/8/8/8/8/8 W/w",
    "k^6K^/8/8/8/8/8/8/8 1F/ J/j",
    "k^6K^/8/8/8/8/8/8/8 FF/ J/j",
    "k^6K^/8/8/8/8/8/8/8 2FF/ J/j",
    "k^6K^/8/8/8/8/8/8/8 B2F/ J/j",
    "k^6K^/8/8/8/8/8/8/8 fF/ J/j",
    "k^6K^/8/8/8/8/8/8/8 63F/ J/j",
    "k^6K^/8/8/8/8/8/8/8 4294967298F/ J/j",
};

START_TEST(a_bad_feen_is_refused_with_a_reason)
{
    struct sanki_position position;
    const char *text = not_feens[_i];
    ck_assert(!sanki_position_parse(&position, sanki_rules_builtin(), text, strlen(text)));
    ck_assert_ptr_nonnull(sanki_feen_fault(sanki_rules_builtin(), text, strlen(text)));
}

START_TEST(pieces_are_named_in_their_own_variant)
{
    struct sanki_position position = parsed("7-k^/8/8/8/8/8/8/G^6R 2f/F j/C");
    struct sanki_piece pieces[SANKI_PIECES_MAX];
    ck_assert_int_eq(sanki_position_turn(&position), SANKI_SECOND);
    ck_assert_str_eq(sanki_position_variant(&position, SANKI_FIRST), "xiongqi");
    ck_assert_uint_eq(sanki_position_pieces(&position, pieces), 5);
    ck_assert_str_eq(pieces[1].name, "chariot");
    ck_assert(pieces[2].royal && pieces[2].state == '-' && pieces[2].square == 63);
    ck_assert_str_eq(pieces[3].name, "fu");
    ck_assert(pieces[3].holder == SANKI_FIRST && pieces[3].side == SANKI_SECOND);
    ck_assert(pieces[3].count == 2 && pieces[3].square == SANKI_HAND);
    ck_assert_str_eq(pieces[4].name, "");
}

START_TEST(moves_are_sorted_and_counted_past_the_capacity)
{
    struct sanki_position position = parsed("8/P6k^/8/8/8/8/8/7K^ / W/w");
    struct sanki_move moves[3] = {{0}};
    ck_assert_uint_eq(sanki_legal_moves(&position, moves, 2), 7);
    ck_assert_str_eq(moves[0].content, PROMOTE("a7", "a8", "bishop"));
    ck_assert_str_eq(moves[1].content, PROMOTE("a7", "a8", "knight"));
    ck_assert(moves[1].from == 48 && moves[1].to == 56 && !moves[2].content[0]);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_admitted_ply_has_its_effect, 0, COUNT_OF(admitted));
    tcase_add_loop_test(tests, a_rejected_ply_changes_nothing, 0, COUNT_OF(rejected));
    tcase_add_test(tests, a_content_has_a_greatest_size);
    tcase_add_loop_test(tests, a_position_is_classified, 0, COUNT_OF(classified));
    tcase_add_loop_test(tests, a_bad_feen_is_refused_with_a_reason, 0, COUNT_OF(not_feens));
    tcase_add_test(tests, pieces_are_named_in_their_own_variant);
    tcase_add_test(tests, moves_are_sorted_and_counted_past_the_capacity);
}
