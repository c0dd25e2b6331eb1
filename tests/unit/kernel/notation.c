#include "base/text.h"
#include "kernel/sanki.h"
#include "tests/unit/unit.h"

#define MOVE(from, to) "[\"" from "\",\"" to "\",null]"
#define PROMOTE(from, to, actor) "[\"" from "\",\"" to "\",\"" actor "\"]"
#define DROP(to, actor) "[null,\"" to "\",\"" actor "\"]"

#define CROWD "1n2k^3/P7/8/3-pP3/8/1N3N2/8/+R3K^2+R / W/w"
#define THREE_QUEENS "8/7k^/8/8/Q1Q5/8/Q7/K^7 / W/w"

static struct sanki_position parsed(const char *feen)
{
    struct sanki_position position;
    ck_assert_msg(sanki_position_parse(&position, sanki_rules_builtin(), feen, strlen(feen)), "%s",
                  feen);
    return position;
}

static const struct {
    const char *feen, *content, *pmn, *san; /* "" where it is not chess */
} spellings[] = {
    {CROWD, MOVE("e5", "e6"), "e5-e6", "e6"},
    {CROWD, MOVE("e5", "d6"), "e5~d6", "exd6"},
    {CROWD, MOVE("e1", "g1"), "e1~g1", "O-O"},
    {CROWD, MOVE("e1", "c1"), "e1~c1", "O-O-O"},
    {CROWD, MOVE("b3", "d4"), "b3-d4", "Nbd4"},
    {CROWD, PROMOTE("a7", "a8", "knight"), "a7-a8=N", "a8=N"},
    {CROWD, PROMOTE("a7", "b8", "queen"), "a7+b8=Q", "axb8=Q+"},
    {THREE_QUEENS, MOVE("a4", "b3"), "a4-b3", "Qa4b3"},
    {THREE_QUEENS, MOVE("a2", "b3"), "a2-b3", "Q2b3"},
    {THREE_QUEENS, MOVE("c4", "b3"), "c4-b3", "Qcb3"},
    /* The other knight is pinned. */
    {"4r2k^/8/8/8/8/8/2N1N3/4K^3 / W/w", MOVE("c2", "d4"), "c2-d4", "Nd4"},
    {"7k^/8/6K^1/8/8/8/8/R7 / W/w", MOVE("a1", "a8"), "a1-a8", "Ra8#"},
    {"7k^/8/8/8/8/8/8/K^7 F/ J/j", DROP("e4", "fu"), "F*e4", ""},
    {"7k^/8/8/8/8/8/8/K^7 /f j/J", DROP("f7", "fu"), "f*f7", ""},
    {"7k^/8/8/8/8/8/8/3q-K^3 / J/w", MOVE("e1", "d1"), "e1+d1/F", ""},
    {"7k^/8/8/8/8/7K^/1f6/1R6 / j/W", MOVE("b2", "b1"), "b2+b1=t/f", ""},
    {"7k^/8/8/8/8/8/t7/K^7 / W/j", MOVE("a1", "a2"), "a1+a2/f", ""},
    {"7k^/8/8/8/8/8/f7/K^7 / W/j", MOVE("a1", "a2"), "a1+a2", ""},
};

START_TEST(a_move_is_written_and_read)
{
    struct sanki_position position = parsed(spellings[_i].feen);
    const char *content = spellings[_i].content;
    enum sanki_legality san_fits = spellings[_i].san[0] ? SANKI_LEGAL : SANKI_NOT_CHESS;
    char text[SANKI_NOTATION_SIZE];
    struct sanki_move move;
    ck_assert_int_eq(sanki_pmn_write(&position, content, strlen(content), text), SANKI_LEGAL);
    ck_assert_str_eq(text, spellings[_i].pmn);
    ck_assert_int_eq(sanki_pmn_parse(&position, text, strlen(text), &move), SANKI_LEGAL);
    ck_assert_str_eq(move.content, content);
    ck_assert_int_eq(sanki_san_write(&position, content, strlen(content), text), san_fits);
    ck_assert_str_eq(text, spellings[_i].san);
    move = (struct sanki_move){0};
    ck_assert_int_eq(sanki_san_parse(&position, text, strlen(text), &move), san_fits);
    ck_assert_str_eq(move.content, san_fits == SANKI_LEGAL ? content : "");
}
END_TEST

static const struct {
    const char *text;
    bool san;
    enum sanki_legality legality;
    const char *content;
} readings[] = {
    {"", false, SANKI_NOT_A_MOVE, ""},
    {"e5+e6", false, SANKI_NOT_A_MOVE, ""},
    {"e5-d6", false, SANKI_NOT_A_MOVE, ""},
    {"a7-a8=q", false, SANKI_NOT_A_MOVE, ""},
    {"a7+b8=Q/n", false, SANKI_NOT_A_MOVE, ""},
    {"a7-a8", false, SANKI_WRONG_ACTOR, ""},
    {"a7-a8=Z", false, SANKI_WRONG_ACTOR, ""},
    {"e5-e7", false, SANKI_NO_SUCH_MOVEMENT, ""},
    {"e4-e5", false, SANKI_NO_SUCH_PIECE, ""},
    {"P*e4", false, SANKI_NO_SUCH_PIECE, ""},
    {"0-0", true, SANKI_LEGAL, MOVE("e1", "g1")},
    {"e1g1", true, SANKI_LEGAL, MOVE("e1", "g1")},
    {"f3d4", true, SANKI_LEGAL, MOVE("f3", "d4")},
    {"Nf3-d4!?", true, SANKI_LEGAL, MOVE("f3", "d4")},
    {"a7b8r", true, SANKI_LEGAL, PROMOTE("a7", "b8", "rook")},
    {"a8Q", true, SANKI_LEGAL, PROMOTE("a7", "a8", "queen")},
    {"", true, SANKI_NOT_A_MOVE, ""},
    {"Zd4", true, SANKI_NOT_A_MOVE, ""},
    {"Nd4", true, SANKI_AMBIGUOUS, ""},
    {"d6", true, SANKI_NO_SUCH_MOVEMENT, ""},
    {"a8", true, SANKI_WRONG_ACTOR, ""},
    {"e6=Q", true, SANKI_WRONG_ACTOR, ""},
};

START_TEST(other_spellings)
{
    struct sanki_position position = parsed(CROWD);
    struct sanki_move move = {0};
    const char *text = readings[_i].text;
    ck_assert_int_eq((readings[_i].san ? sanki_san_parse : sanki_pmn_parse)(&position, text,
                                                                            strlen(text), &move),
                     readings[_i].legality);
    ck_assert_str_eq(move.content, readings[_i].content);
}
END_TEST

static const struct {
    const char *fen, *feen, *written;
} fens[] = {
    {"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
     "-rnbqk^bn-r/+p+p+p+p+p+p+p+p/8/8/8/8/+P+P+P+P+P+P+P+P/-RNBQK^BN-R / W/w", NULL},
    {"1n2k3/P7/8/3pP3/8/1N3N2/8/R3K2R w KQ d6 0 31", CROWD, NULL},
    {"r3k2r/8/8/8/8/8/4R3/4K3 b q - 17 40", "-r3-k^2r/8/8/8/8/8/4R3/4K^3 / w/W", NULL},
    /* Taking en passant would uncover the king. */
    {"8/8/8/8/k2pP2R/8/8/4K3 b - e3", "8/8/8/8/k^2pP2R/8/8/4K^3 / w/W",
     "8/8/8/8/k2pP2R/8/8/4K3 b - - 0 1"},
};

START_TEST(a_fen_is_read_and_written)
{
    struct sanki_position position;
    struct sanki_counters counters;
    char feen[SANKI_FEEN_SIZE];
    char fen[SANKI_FEN_SIZE];
    const char *text = fens[_i].fen;
    ck_assert(sanki_fen_parse(&position, &counters, sanki_rules_builtin(), text, strlen(text)));
    sanki_position_write(&position, feen);
    ck_assert_str_eq(feen, fens[_i].feen);
    ck_assert(sanki_fen_write(&position, &counters, fen));
    ck_assert_str_eq(fen, fens[_i].written ? fens[_i].written : text);
}
END_TEST

static const char *const bad_fens[] = {
    "",
    "4k3/8/8/8/8/8/8/4K3",
    "4k4/8/8/8/8/8/8/4K3 w - - 0 1",
    "4k3/8/8/8/8/8/8/4K3 x - - 0 1",
    "4k3/8/8/8/8/8/8/4K3 w K - 0 1",
    "4k3/8/8/8/8/8/8/4K3 w - e6 0 1",
    "4k3/8/8/8/8/8/8/4K3 w - - 0 0",
    "4k3/8/8/8/8/8/8/4K3 w - - 0 99999999999",
    "4k3/8/8/8/8/8/8/4K3 w - - 0 1 ",
    "4k3/8/8/8/8/8/8/4KF2 w - - 0 1",
    "4k3/8/8/8/8/8/4R3/4K3 w - - 0 1",
};

START_TEST(a_bad_fen_is_refused)
{
    struct sanki_position position;
    const char *text = bad_fens[_i];
    ck_assert(!sanki_fen_parse(&position, NULL, sanki_rules_builtin(), text, strlen(text)));
}
END_TEST

static const char *const not_chess[] = {
    "4k^3/8/8/8/8/8/8/4K^3 / W/j",  "4k^3/8/8/8/8/8/8/8 / W/w",     "4k^3/8/8/8/8/8/8/K^3K^3 / W/w",
    "4k^3/8/8/8/8/8/8/P3K^3 / W/w", "4k^3/8/8/8/8/8/P7/4K^3 / W/w", "4k^3/8/8/8/-P7/8/8/4K^3 / W/w",
    "4k^3/8/8/8/8/8/8/4K^I2 / W/w",
};

START_TEST(only_chess_has_a_fen)
{
    struct sanki_position position = parsed(not_chess[_i]);
    char fen[SANKI_FEN_SIZE];
    ck_assert(!sanki_position_is_chess(&position));
    ck_assert(!sanki_fen_write(&position, NULL, fen));
}
END_TEST

START_TEST(check_is_seen_without_its_marker)
{
    struct sanki_position position = parsed("3g^4/8/8/8/8/8/8/3K^3R / W/c");
    ck_assert(sanki_in_check(&position, SANKI_FIRST));
    ck_assert(!sanki_in_check(&position, SANKI_SECOND));
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_move_is_written_and_read, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, other_spellings, 0, COUNT_OF(readings));
    tcase_add_loop_test(tests, a_fen_is_read_and_written, 0, COUNT_OF(fens));
    tcase_add_loop_test(tests, a_bad_fen_is_refused, 0, COUNT_OF(bad_fens));
    tcase_add_loop_test(tests, only_chess_has_a_fen, 0, COUNT_OF(not_chess));
    tcase_add_test(tests, check_is_seen_without_its_marker);
}
