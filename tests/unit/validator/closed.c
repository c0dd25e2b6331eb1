#include "tests/unit/validator/scene.h"

static struct held *mate_judged(void)
{
    found_directly();
    play_mate();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    ASSERT_REASON(claim, "canonical");
    close_record();
    return claim;
}

static struct held *arriving(struct held *held, enum way way, int64_t at)
{
    held->delivery.way = way;
    held->delivery.received_at = held->delivery.sent_after = at;
    return held;
}

START_TEST(a_closed_verdict_outlasts_all_but_distrust)
{
    struct held *claim = mate_judged();
    forget(FACT_CLOCK);
    watch(5000, 6000, 0);
    know(FACT_NO_CLOCK, T0, 5000, 0);
    know(FACT_LOST, 0, 5000, 0);
    scene.trusted_since = 5000;
    scene.relay.followed = false;
    scene.relay.queried_at = -1;
    ASSERT_REASON(conclude('X', "checkmate", 100, 7000), "not_a_player");
    ASSERT_REASON(claim, "canonical");
    know(FACT_DISTRUSTED, MATED + 1, 9000, 0);
    ASSERT_REASON(claim, "canonical");
    forget(FACT_DISTRUSTED);
    know(FACT_DISTRUSTED, MATED, MATED, 0);
    ASSERT_REASON(claim, "loose_relay");
}

START_TEST(a_move_that_we_may_have_missed_withdraws_and_never_reverses)
{
    struct held *claim = mate_judged();
    arriving(ply(2, "g2g3", T0 + 29), WAY_FETCHED, 2000);
    struct held *sequel = conclude('B', "timeout", 0, T0 + 900);
    ASSERT_REASON(claim, "loose_relay");
    ck_assert(!judge(claim)->at_fault);
    ck_assert_int_eq(scene.ruling.late.from, T0 + 29);
    ck_assert_int_eq(scene.ruling.late.until, 2000);
    ck_assert_int_ne(state_of(judge(sequel)->reason), STATE_VALID);
}

START_TEST(a_late_move_that_changes_nothing_is_only_noted)
{
    struct held *claim = mate_judged();
    arriving(ply(2, "g2g3", T0 + 31), WAY_FETCHED, 2000);
    ASSERT_REASON(claim, "canonical");
    ck_assert_int_eq(scene.ruling.late.from, T0 + 31);
    ASSERT_HAS(buffer_string(&scene.ruling.set_aside), "\"untimed\":[\"");
}

START_TEST(a_push_over_five_minutes_late_has_no_timing)
{
    struct held *claim = mate_judged();
    struct held *late = arriving(ply(2, "g2g3", T0 + 29), WAY_PUSHED, T0 + 29 + 301);
    arriving(conclude('B', "resignation", 100, T0 + 5), WAY_PUSHED, 5000);
    arriving(accept_at(T0 - 1), WAY_PUSHED, 5000);
    ASSERT_REASON(claim, "canonical");
    late->delivery.sent_after--;
    ASSERT_REASON(claim, "loose_relay");
}

START_TEST(a_late_rival_or_earlier_conclusion_withdraws)
{
    struct held *claim = mate_judged();
    struct held *rival = arriving(accept_at(T0 - 1), WAY_FETCHED, 2000);
    ASSERT_REASON(claim, "loose_relay");
    rival->withheld = true;
    struct held *lie = arriving(conclude('A', "checkmate", 100, T0 + 5), WAY_FETCHED, 2000);
    ASSERT_REASON(lie, "loose_relay");
    ASSERT_REASON(claim, "canonical");
    arriving(conclude('B', "resignation", 100, T0 + 5), WAY_FETCHED, 2000);
    ASSERT_REASON(claim, "loose_relay");
}

START_TEST(an_import_joins_the_closed_record)
{
    struct held *claim = mate_judged();
    arriving(ply(2, "g2g3", T0 + 29), WAY_IMPORTED, 9000);
    ASSERT_REASON(claim, "wrong_verdict");
    ck_assert_int_eq(scene.ruling.late.from, NEVER);
}

START_TEST(an_earlier_attestation_revises_and_accuses_nobody)
{
    scene.attested = true;
    struct held *claim = mate_judged();
    ply(2, "g2g3", T0 + 29);
    ASSERT_REASON(claim, "wrong_verdict");
    ck_assert(!judge(claim)->at_fault);
}

START_TEST(a_move_held_back_behind_its_attestation_only_withdraws)
{
    scene.attested = true;
    found_directly();
    play_mate();
    struct held *hidden = ply(2, "g2g3", T0 + 29);
    hidden->withheld = true;
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    ASSERT_REASON(claim, "canonical");
    close_record();
    hidden->withheld = false;
    hidden->delivery.first_serial = ++scene.serial;
    ASSERT_REASON(claim, "loose_relay");
}

START_TEST(an_open_challenge_shown_after_both_have_joined_voids_nothing)
{
    found_by_pairing();
    struct held *shown = scene.challenges[0];
    shown->event.kind = KIND_RULE_SYSTEM;
    struct held *claim = conclude('B', "timeout", 0, T0 + 400);
    ASSERT_REASON(claim, "void_session");
    arriving(shown, WAY_PUSHED, T0 + 30);
    ASSERT_REASON(claim, "void_session");
    ply(0, "e2e5", T0 + 1);
    ASSERT_REASON(claim, "canonical");
    close_record();
    arriving(shown, WAY_FETCHED, 5000)->delivery.serial = ++scene.serial;
    ASSERT_REASON(claim, "canonical");
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, a_closed_verdict_outlasts_all_but_distrust);
    tcase_add_test(tests, a_move_that_we_may_have_missed_withdraws_and_never_reverses);
    tcase_add_test(tests, a_late_move_that_changes_nothing_is_only_noted);
    tcase_add_test(tests, a_push_over_five_minutes_late_has_no_timing);
    tcase_add_test(tests, a_late_rival_or_earlier_conclusion_withdraws);
    tcase_add_test(tests, an_import_joins_the_closed_record);
    tcase_add_test(tests, an_earlier_attestation_revises_and_accuses_nobody);
    tcase_add_test(tests, a_move_held_back_behind_its_attestation_only_withdraws);
    tcase_add_test(tests, an_open_challenge_shown_after_both_have_joined_voids_nothing);
}
