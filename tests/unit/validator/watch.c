#include "tests/unit/validator/scene.h"

static struct exhibit *mate_claimed(void)
{
    found_directly();
    play_mate();
    return conclude('B', "checkmate", 0, T0 + 200);
}

START_TEST(the_start_is_no_gap)
{
    struct exhibit *claim = mate_claimed();
    watch(T0 + TOLERANCE, 2000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(T0 + TOLERANCE + 1, 2000, 0);
    ASSERT_REASON(claim, "unwatched");
    ASSERT_HAS(judge(claim)->message, "claims checkmate 0-100, which the rules give");
    watch(500, T0 - 10, T0 + 5, 2000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(500, T0 - 55, T0 + 5, 2000, 0);
    ASSERT_REASON(claim, "unwatched");
    watch(100, 200, 900, 2000, 5000, 6000, 0);
    ASSERT_REASON(claim, "canonical");
}

START_TEST(a_gap_must_be_under_a_minute)
{
    struct exhibit *claim = mate_claimed();
    watch(500, T0 + 100, T0 + 100 + WATCH_GAP_MAX - 1, 2000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(500, T0 + 100, T0 + 100 + WATCH_GAP_MAX, 2000, 0);
    ASSERT_REASON(claim, "unwatched");
    struct exhibit *before_gap = conclude('A', "checkmate", 0, MATED);
    ASSERT_REASON(before_gap, "canonical");
}

START_TEST(the_end_may_still_be_watched)
{
    struct exhibit *claim = mate_claimed();
    watch(500, T0 + 200 + TOLERANCE, 0);
    ASSERT_REASON(claim, "incomplete");
    scene.witness.followed = false;
    ASSERT_REASON(claim, "unfollowed_relay");
    scene.witness.followed = true;
    watch(500, T0 + 200 + TOLERANCE, 5000, 6000, 0);
    ASSERT_REASON(claim, "unwatched");
    watch(500, T0 + 200 + TOLERANCE + 1, 5000, 6000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(0);
    ASSERT_REASON(claim, "incomplete");
}

START_TEST(a_restored_backup_vouches_only_for_what_it_holds)
{
    struct exhibit *claim = mate_claimed();
    scene.witness.lost_from = T0 + 200 + TOLERANCE + 1;
    ASSERT_REASON(claim, "canonical");
    scene.witness.lost_from--;
    ASSERT_REASON(claim, "unwatched");
    ASSERT_HAS(judge(claim)->message, "backup that ends at 1201");
}

START_TEST(the_session_must_really_have_been_seen_live)
{
    scene.attested = _i;
    struct exhibit *claim = mate_claimed();
    struct exhibit *timing = scene.exhibits;
    while ((_i ? timing->next : timing) != scene.session)
        timing = timing->next;
    watch(500, 2000, 0);
    timing->delivery.received_at = T0 + 120;
    ASSERT_REASON(claim, "canonical");
    timing->delivery.received_at++;
    ASSERT_REASON(claim, "unwatched");
}

START_TEST(a_premove_across_a_gap_may_answer_a_lost_ply)
{
    found_directly();
    ply(0, "e2e4", T0 + 10);
    struct exhibit *reply = ply(2, "d2d4", T0 + 40);
    struct exhibit *claim = conclude('A', "timeout", 100, T0 + 400);
    watch(500, T0 + 20, T0 + 30, 2000, 0);
    ASSERT_REASON(claim, "unwatched");
    watch(500, T0 + 41, T0 + 50, 2000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(500, T0 + 1, T0 + 9, 2000, 0);
    ASSERT_REASON(claim, "canonical");

    watch(500, T0 + 20, T0 + 30, 2000, 0);
    ply(1, "a7a6", T0 + 41);
    ASSERT_REASON(claim, "unwatched");
    ply(1, "a7a5", T0 + 40);
    ASSERT_REASON(claim, "canonical");
    ply(1, "b7b5", T0 + 35);
    reply->withheld = true;
    ASSERT_REASON(claim, "wrong_verdict");
}

START_TEST(a_draw_offer_may_have_vanished_in_a_gap)
{
    found_directly();
    ply(0, "e2e4", T0 + 10);
    struct exhibit *accepted = conclude('A', "agreement", 50, T0 + 40);
    struct exhibit *boast = conclude('A', "checkmate", 100, T0 + 40);
    struct exhibit *on_move = conclude('B', "agreement", 50, T0 + 40);
    watch(500, T0 + 20, T0 + 30, 2000, 0);
    ASSERT_REASON(accepted, "unwatched");
    ASSERT_REASON(boast, "wrong_verdict");
    ASSERT_REASON(on_move, "wrong_verdict");

    /* Its author may also have put another move in its place, and then claimed a win on time. */
    ply(1, "e7e5", T0 + 35);
    struct exhibit *sequel = conclude('B', "timeout", 0, T0 + 400);
    ASSERT_REASON(accepted, "unwatched");
    ASSERT_REASON(sequel, "unwatched");

    watch(500, T0 + 36, T0 + 39, 2000, 0);
    ASSERT_REASON(accepted, "wrong_verdict");
    on_move->withheld = true;
    ASSERT_REASON(sequel, "canonical");
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, a_restored_backup_vouches_only_for_what_it_holds);
    tcase_add_test(tests, the_start_is_no_gap);
    tcase_add_test(tests, a_gap_must_be_under_a_minute);
    tcase_add_test(tests, the_end_may_still_be_watched);
    tcase_add_loop_test(tests, the_session_must_really_have_been_seen_live, 0, 2);
    tcase_add_test(tests, a_premove_across_a_gap_may_answer_a_lost_ply);
    tcase_add_test(tests, a_draw_offer_may_have_vanished_in_a_gap);
}
