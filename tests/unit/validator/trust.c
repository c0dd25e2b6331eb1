#include "tests/unit/validator/scene.h"

static struct held *mate_claimed(void)
{
    found_directly();
    play_mate();
    return conclude('B', "checkmate", 0, T0 + 200);
}

START_TEST(the_start_is_no_gap)
{
    struct held *claim = mate_claimed();
    watch(T0 + 1, 2000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(T0 + 2, 2000, 0);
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
    struct held *claim = mate_claimed();
    watch(500, T0 + 100, T0 + 100 + 60 - 1, 2000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(500, T0 + 100, T0 + 100 + 60, 2000, 0);
    ASSERT_REASON(claim, "unwatched");
    struct held *before_gap = conclude('A', "checkmate", 0, MATED);
    ASSERT_REASON(before_gap, "canonical");
}

START_TEST(the_end_may_still_be_watched)
{
    struct held *claim = mate_claimed();
    watch(500, T0 + 200 + TOLERANCE, 0);
    ASSERT_REASON(claim, "incomplete");
    scene.relay.followed = false;
    ASSERT_REASON(claim, "unfollowed_relay");
    scene.relay.followed = true;
    watch(500, T0 + 200 + TOLERANCE, 5000, 6000, 0);
    ASSERT_REASON(claim, "unwatched");
    watch(500, T0 + 200 + TOLERANCE + 1, 5000, 6000, 0);
    ASSERT_REASON(claim, "canonical");
    watch(0);
    ASSERT_REASON(claim, "incomplete");
}

START_TEST(a_restored_backup_vouches_only_for_what_it_holds)
{
    struct held *claim = mate_claimed();
    know(FACT_LOST, T0 + 200 + TOLERANCE + 1, 5000, 0);
    ASSERT_REASON(claim, "canonical");
    forget(FACT_LOST);
    know(FACT_LOST, T0 + 200 + TOLERANCE, 5000, 0);
    ASSERT_REASON(claim, "unwatched");
    ASSERT_HAS(judge(claim)->message, "moves made since 1970-01-01 00:20:01 UTC");
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, a_restored_backup_vouches_only_for_what_it_holds);
    tcase_add_test(tests, the_start_is_no_gap);
    tcase_add_test(tests, a_gap_must_be_under_a_minute);
    tcase_add_test(tests, the_end_may_still_be_watched);
}
