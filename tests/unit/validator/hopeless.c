#include "tests/unit/validator/scene.h"

/* The reason, or "" while the Conclusion could still be right. */
static const char *hopeless(struct held *conclusion)
{
    struct judgement judgement;
    conclusion->withheld = true;
    return judge_hopeless(&scene.archive, scene.library, &conclusion->event, &judgement)
               ? reason_name(judgement.reason)
               : "";
}

START_TEST(a_claim_that_a_late_ply_could_bear_out_has_hope)
{
    found_directly();
    scene.relay.queried_at = T0 + 20;
    ck_assert_str_eq(hopeless(conclude('B', "checkmate", 0, MATED)), "");
    ck_assert_str_eq(hopeless(conclude('B', "agreement", 50, MATED)), "");
    play_mate();
    scene.relay.queried_at = MATED + TOLERANCE + SETTLE;
    ck_assert_str_eq(hopeless(conclude('A', "checkmate", 100, MATED + 20)), "");
    scene.relay.queried_at++;
    ck_assert_str_eq(hopeless(conclude('A', "checkmate", 100, MATED + 20)), "wrong_verdict");
    ck_assert_str_eq(hopeless(conclude('A', "checkmate", 0, MATED + 20)), "");
}

START_TEST(some_claims_are_wrong_whatever_arrives)
{
    found_directly();
    scene.relay.queried_at = -1;
    ck_assert_str_eq(hopeless(conclude('B', "illegalmove", 0, MATED)), "wrong_verdict");
    ck_assert_str_eq(hopeless(conclude('B', "checkmate", 50, MATED)), "wrong_verdict");
    ck_assert_str_eq(hopeless(conclude('B', "timeout", 30, MATED)), "wrong_verdict");
    ck_assert_str_eq(hopeless(conclude('B', "resignation", 0, MATED)), "wrong_verdict");
    ck_assert_str_eq(hopeless(conclude('B', "resignation", 100, T0 - 1)), "before_start");
    ck_assert_str_eq(hopeless(conclude('X', "resignation", 100, MATED)), "not_a_player");
    ck_assert_str_eq(hopeless(conclude('B', "", 100, MATED)), "malformed");
    accept_at(T0 - 1);
    ck_assert_str_eq(hopeless(conclude('B', "resignation", 100, MATED)), "void_session");
}

START_TEST(what_cannot_be_judged_is_not_hopeless)
{
    scene.attested = _i;
    found_directly();
    struct held *claim = conclude('B', "illegalmove", 0, MATED);
    forget(FACT_CLOCK);
    ck_assert_str_eq(hopeless(claim), "");
    scene.session->withheld = true;
    ck_assert_str_eq(hopeless(claim), "");
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, a_claim_that_a_late_ply_could_bear_out_has_hope);
    tcase_add_test(tests, some_claims_are_wrong_whatever_arrives);
    tcase_add_loop_test(tests, what_cannot_be_judged_is_not_hopeless, 0, 2);
}
