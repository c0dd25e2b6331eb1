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

START_TEST(a_clock_must_last_until_the_last_event_came)
{
    struct held *claim = mate_claimed();
    forget(FACT_CLOCK);
    know(FACT_CLOCK, 0, T0 + 300, TOLERANCE);
    ASSERT_REASON(claim, "canonical");
    ply(5, "a7a6", T0 + 50)->delivery.received_at = T0 + 301;
    ASSERT_REASON(claim, "loose_relay");
    know(FACT_CLOCK, T0 + 300, NEVER, 5);
    ASSERT_REASON(claim, "canonical");
}

START_TEST(trusted_since_reaches_back_but_bridges_no_lapse)
{
    struct held *claim = mate_claimed();
    forget(FACT_CLOCK);
    know(FACT_CLOCK, T0 + 20, T0 + 100, TOLERANCE);
    know(FACT_CLOCK, T0 + 110, NEVER, TOLERANCE);
    scene.trusted_since = 0;
    ASSERT_REASON(claim, "loose_relay");
    ASSERT_REASON(conclude('A', "checkmate", 0, MATED), "loose_relay");
    claim->withheld = true;
    ASSERT_REASON(conclude('A', "checkmate", 0, MATED - 1), "wrong_verdict");
}

START_TEST(keeping_evidence_must_last_until_we_are_back)
{
    struct held *claim = mate_claimed();
    watch(5000, 6000, 0);
    know(FACT_KEEPS, 0, 4999, 1);
    ASSERT_REASON(claim, "unwatched");
    know(FACT_KEEPS, 4999, 5000, 1);
    ASSERT_REASON(claim, "canonical");
}

START_TEST(what_was_seen_beats_what_is_declared)
{
    struct held *claim = mate_claimed();
    know(FACT_NO_CLOCK, T0 + 200 + TOLERANCE + 1, 3000, 0);
    ASSERT_REASON(claim, "canonical");
    forget(FACT_NO_CLOCK);
    know(FACT_NO_CLOCK, T0 + 150, T0 + 180, 0);
    ASSERT_REASON(claim, "loose_relay");
    ASSERT_HAS(judge(claim)->message, "came from it 30 s late");
}

START_TEST(an_unwatched_game_counts_only_as_its_signers_loss)
{
    struct held *claim = mate_claimed();
    watch(5000, 6000, 0);
    ASSERT_REASON(claim, "unwatched");
    struct held *concession = conclude('A', "checkmate", 0, T0 + 300);
    ASSERT_REASON(concession, "canonical");
    close_record();
    ASSERT_REASON(claim, "unwatched");
    know(FACT_KEEPS, 0, NEVER, 1);
    ASSERT_REASON(claim, "canonical");
    ASSERT_REASON(concession, "redundant");
}

START_TEST(a_claim_that_may_have_won_holds_back_its_signers_loss)
{
    found_directly();
    watch(5000, 6000, 0);
    conclude('A', "checkmate", 100, T0 + 10);
    ASSERT_REASON(conclude('A', "resignation", 0, T0 + 20), "unwatched");
}

START_TEST(a_scan_of_history_grounds_no_accusation_and_no_win_on_time)
{
    struct held *claim = mate_claimed();
    scene.relay.scanned_at = 1000000;
    scene.relay.queried_at = -1;
    ASSERT_REASON(claim, "canonical");
    struct held *lie = conclude('A', "checkmate", 100, T0 + 200);
    ASSERT_REASON(lie, "incomplete");
    ASSERT_REASON(claim, "incomplete");
    ck_assert_uint_eq(scene.ruling.closings.size, 0);
    scene.relay.queried_at = 1000000;
    ASSERT_REASON(lie, "wrong_verdict");
}

START_TEST(a_second_that_cannot_be_listed_matters_only_up_to_the_end)
{
    struct held *claim = mate_claimed();
    scene.relay.crowded_at = MATED + 1;
    ASSERT_REASON(claim, "canonical");
    scene.relay.crowded_at--;
    ASSERT_REASON(claim, "incomplete");
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, the_start_is_no_gap);
    tcase_add_test(tests, a_gap_must_be_under_a_minute);
    tcase_add_test(tests, the_end_may_still_be_watched);
    tcase_add_test(tests, a_restored_backup_vouches_only_for_what_it_holds);
    tcase_add_test(tests, a_clock_must_last_until_the_last_event_came);
    tcase_add_test(tests, trusted_since_reaches_back_but_bridges_no_lapse);
    tcase_add_test(tests, keeping_evidence_must_last_until_we_are_back);
    tcase_add_test(tests, what_was_seen_beats_what_is_declared);
    tcase_add_test(tests, an_unwatched_game_counts_only_as_its_signers_loss);
    tcase_add_test(tests, a_claim_that_may_have_won_holds_back_its_signers_loss);
    tcase_add_test(tests, a_scan_of_history_grounds_no_accusation_and_no_win_on_time);
    tcase_add_test(tests, a_second_that_cannot_be_listed_matters_only_up_to_the_end);
}
