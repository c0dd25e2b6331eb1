#include "base/text.h"
#include "kernel/sanki.h"
#include "tests/unit/unit.h"

static const struct {
    const char *feen;
    unsigned depth;
    uint64_t leaves;
} counts[] = {
    /* The six standard chess positions, with their published counts. */
    {"-rnbqk^bn-r/+p+p+p+p+p+p+p+p/8/8/8/8/+P+P+P+P+P+P+P+P/-RNBQK^BN-R / W/w", 5, 4865609},
    {"+r3k^2+r/+p1+p+pq+pb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/+P+P+PBB+P+P+P/+R3K^2+R / W/w", 4, 4085603},
    {"8/2+p5/3p4/K^P5r/1R3p1k^/8/4+P1+P1/8 / W/w", 6, 11030083},
    {"+r3k^2-r/P+p+p+p1+p+p+p/1b3nbN/nP6/BBP1P3/q4N2/+Pp1+P2+P+P/R2Q1R-K^1 / W/w", 5, 15833292},
    {"rnbq1k^1r/+p+p1Pb+p+p+p/2p5/8/2B5/8/+P+P+P1Nn+P+P/-RNBQK^2+R / W/w", 4, 2103487},
    {"r4rk^1/1+p+p1q+p+p+p/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1+P+P1Q+P+P+P/R4RK^1 / W/w", 4, 3894594},
    /* Counted by Sashité's reference. */
    {"-rnbik^bn-r/+f+f+f+f+f+f+f+f/8/8/8/8/+F+F+F+F+F+F+F+F/-RNBIK^BN-R / J/j", 4, 291782},
    {"-rnbeg^bn-r/+s+s+s+s+s+s+s+s/8/8/8/8/+S+S+S+S+S+S+S+S/-RNBEG^BN-R / C/c", 4, 285767},
    {"r3k^2r/+f+f3+f+f+f/2n1f3/3i4/3F4/2N2F2/+F+F4+F+F/R2IK^2R 2BFN/2b2fn J/j", 3, 1621542},
    {"+r3g^2+r/1+sF5/8/8/8/3s4/2+F1+F1s1/+R3K^2-R F/ J/c", 4, 2176022},
    {"+r3k^2+r/1+p2+p2S/3S4/8/8/8/1p2+S3/-R3G^2+R / C/w", 4, 457600},
    {"7k^/5R2/5N2/8/1p6/8/+F7/K^7 F/ J/w", 4, 7407},
};

START_TEST(counts_agree)
{
    struct sanki_position position;
    ck_assert(sanki_position_parse(&position, sanki_rules_builtin(), counts[_i].feen,
                                   strlen(counts[_i].feen)));
    ck_assert_uint_eq(sanki_perft(&position, counts[_i].depth), counts[_i].leaves);
    ck_assert_uint_eq(sanki_perft(&position, 0), 1);
    ck_assert_uint_eq(sanki_perft(&position, SANKI_PERFT_DEPTH_MAX + 1), 0);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_agree, 0, COUNT_OF(counts));
}
