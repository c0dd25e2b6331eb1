#include "tests/unit/validator/scene.h"

#include <stdio.h>

#define ASSERT_FAULT(conclusion, expected)                                                         \
    ck_assert_msg(state_of(judge(conclusion)->reason) == STATE_INVALID &&                          \
                      judge(conclusion)->at_fault == (expected),                                   \
                  "%s", judge(conclusion)->message)

START_TEST(a_move_that_the_signer_may_not_have_seen_excuses)
{
    found_directly();
    ply(0, "e2e4", T0 + 10);
    struct held *move = ply(1, "e7e5", T0 + 305);
    ASSERT_FAULT(conclude('A', "timeout", 100, T0 + 311), false);
    struct held *later_on = conclude('A', "timeout", 100, T0 + 314);
    ASSERT_FAULT(later_on, true);
    ASSERT_FAULT(conclude('A', "checkmate", 100, T0 + 306), true);
    ASSERT_FAULT(conclude('A', "agreement", 50, T0 + 306), true);
    move->delivery.received_at = T0 + 315;
    ASSERT_FAULT(later_on, false);
}

START_TEST(his_own_move_does_not)
{
    found_directly();
    ply(0, "e2e4=", T0 + 10);
    ply(1, "e7e5", T0 + 20);
    ASSERT_FAULT(conclude('B', "agreement", 50, T0 + 20), true);
}

START_TEST(unless_he_made_it_after_his_claim)
{
    found_directly();
    ply(0, "e2e4=", T0 + 10);
    struct held *claim = conclude('B', "agreement", 50, T0 + 20);
    ply(1, "e7e5", T0 + 18);
    ASSERT_FAULT(claim, false);
}

START_TEST(a_resignation_overtaken_by_an_offer_is_no_lie)
{
    found_directly();
    ply(0, "e2e4=", T0 + 10);
    ASSERT_FAULT(conclude('B', "resignation", 100, T0 + 10), false);
}

START_TEST(a_move_slipped_in_under_the_mate_is_no_lie)
{
    found_directly();
    ply(0, "f2f3", T0 + 10);
    ply(1, "e7e5", T0 + 20);
    ply(2, "g2g4", MATED);
    ply(3, "d8h4", MATED);
    ply(2, "g2g3", MATED - 1);
    ASSERT_FAULT(conclude('B', "checkmate", 0, MATED), false);
}

START_TEST(a_crowded_slot_gives_the_benefit_of_the_doubt)
{
    found_directly();
    struct held *claim = conclude('B', "checkmate", 0, T0 + 10);
    for (int i = 0; i < 9; i++) {
        char junk[16];
        ASSERT_FAULT(claim, true);
        snprintf(junk, sizeof junk, "junk%d", i);
        ply(0, junk, T0 + 10);
    }
    ASSERT_FAULT(claim, false);
}

START_TEST(lost_evidence_excuses_all_but_a_malformed_claim)
{
    found_directly();
    struct held *lie = conclude('A', "checkmate", 100, T0 + 200);
    struct held *shouted = conclude('A', "CHECKMATE", 100, T0 + 200);
    know(FACT_OUTAGE, T0 + 10, T0 + 70, 0);
    ASSERT_FAULT(lie, true);
    know(FACT_OUTAGE, T0 + 100, T0 + 161, 0);
    ASSERT_FAULT(lie, false);
    ASSERT_FAULT(shouted, true);
    forget(FACT_OUTAGE);
    watch(500, T0 + 20, T0 + 20, 2000, 0);
    ASSERT_FAULT(lie, false);
}

START_TEST(a_move_stuck_in_an_outage_excuses)
{
    found_directly();
    ply(0, "e2e4", T0 + 10);
    ply(1, "e7e5", T0 + 300);
    struct held *claim = conclude('A', "timeout", 100, T0 + 330);
    ASSERT_FAULT(claim, true);
    know(FACT_OUTAGE, T0 + 300, T0 + 329, 0);
    ASSERT_FAULT(claim, false);
}

START_TEST(an_attested_signer_cannot_know_the_timings)
{
    scene.attested = true;
    found_directly();
    play_mate();
    struct held *attestation = scene.events;
    attestation->withheld = true;
    struct held *mate = conclude('B', "checkmate", 0, MATED + 100);
    ASSERT_FAULT(mate, false);
    ASSERT_FAULT(conclude('A', "checkmate", 100, MATED + 100), true);
    /* His flag fell at T0 + 323, between signing and attestation. */
    ASSERT_FAULT(conclude('B', "resignation", 100, T0 + 323 + GRACE), false);
    ASSERT_FAULT(conclude('B', "resignation", 100, T0 + 324 + GRACE), true);
}

START_TEST(an_outage_excuses_only_whoever_had_no_time_to_spare)
{
    found_directly();
    ply(0, "e2e4", T0 + 10);
    struct held *claim = conclude('A', "timeout", 100, T0 + 400);
    static const struct {
        struct span outage;
        const char *reason;
    } cases[] = {
        /* Second is on move from T0 + 10, and his flag falls after T0 + 310. */
        {{T0 + 1, T0 + 4}, "canonical"},        {{T0 + 100, T0 + 101}, "canonical"},
        {{T0 + 280, T0 + 290}, "canonical"},    {{T0 + 281, T0 + 291}, "relay_outage"},
        {{T0 + 309, T0 + 309}, "relay_outage"}, {{T0 + 311, T0 + 390}, "canonical"},
        {{T0 - 50, T0 + 350}, "relay_outage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        forget(FACT_OUTAGE);
        know(FACT_OUTAGE, cases[i].outage.from, cases[i].outage.until, 0);
        ASSERT_REASON(claim, cases[i].reason);
    }
    ASSERT_HAS(judge(claim)->message, "from 1970-01-01 00:15:50 UTC for 6 min 40 s");
    ASSERT_REASON(conclude('B', "timeout", 100, T0 + 401), "relay_outage");
}

START_TEST(outages_add_up_over_the_losers_turns_alone)
{
    found_directly();
    ply(0, "e2e4", T0 + 100);
    ply(1, "e7e5", T0 + 200);
    ply(2, "d2d4", T0 + 300);
    struct held *claim = conclude('A', "timeout", 100, T0 + 600);
    know(FACT_OUTAGE, T0 + 10, T0 + 60, 0);
    know(FACT_OUTAGE, T0 + 440, T0 + 445, 0);
    ASSERT_REASON(claim, "canonical");
    forget(FACT_OUTAGE);
    know(FACT_OUTAGE, T0 + 110, T0 + 160, 0);
    know(FACT_OUTAGE, T0 + 440, T0 + 445, 0);
    ASSERT_REASON(claim, "relay_outage");
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, a_move_that_the_signer_may_not_have_seen_excuses);
    tcase_add_test(tests, his_own_move_does_not);
    tcase_add_test(tests, unless_he_made_it_after_his_claim);
    tcase_add_test(tests, a_resignation_overtaken_by_an_offer_is_no_lie);
    tcase_add_test(tests, a_move_slipped_in_under_the_mate_is_no_lie);
    tcase_add_test(tests, a_crowded_slot_gives_the_benefit_of_the_doubt);
    tcase_add_test(tests, lost_evidence_excuses_all_but_a_malformed_claim);
    tcase_add_test(tests, a_move_stuck_in_an_outage_excuses);
    tcase_add_test(tests, an_attested_signer_cannot_know_the_timings);
    tcase_add_test(tests, an_outage_excuses_only_whoever_had_no_time_to_spare);
    tcase_add_test(tests, outages_add_up_over_the_losers_turns_alone);
}
