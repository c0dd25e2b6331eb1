#include "tests/unit/validator/scene.h"

static void assert_final_at(const struct held *conclusion, int64_t due, const char *reason)
{
    scene.relay.queried_at = due - 1;
    ASSERT_REASON(conclusion, "incomplete");
    ck_assert_str_eq(judge(conclusion)->expected.status, "");
    ck_assert_int_eq(scene.ruling.due, due);
    ck_assert(scene.ruling.inquiry.conclusive);
    scene.relay.queried_at = due;
    ASSERT_REASON(conclusion, reason);
}

START_TEST(a_verdict_waits_for_a_query_past_its_horizon)
{
    found_directly();
    struct held *mate = play_mate();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    mate->withheld = true;
    scene.relay.queried_at = MATED;
    ASSERT_HAS(judge(claim)->message, "waits until 1970-01-01 00:17:34 UTC");
    ASSERT_HAS(judge(claim)->message, "give resignation 100-0");
    mate->withheld = false;
    assert_final_at(claim, MATED + TOLERANCE + 1 + SETTLE, "canonical");
    ck_assert_int_eq(scene.ruling.due, -1);
    ck_assert(!scene.ruling.lacks);
}

START_TEST(a_late_arrival_needs_a_later_query)
{
    found_directly();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    claim->delivery.received_at = 5000;
    assert_final_at(claim, 5000 + SETTLE, "wrong_verdict");
    claim->delivery.way = WAY_FETCHED;
    claim->delivery.sent_after = 4990;
    assert_final_at(claim, 4990, "wrong_verdict");
    scene.session->delivery.received_at = 6000;
    assert_final_at(claim, 6000 + SETTLE, "wrong_verdict");
}

START_TEST(only_the_designated_relay_gives_timing)
{
    found_directly();
    struct held *mate = play_mate();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    ply(3, "a7a6", MATED - 5)->delivery.by_relay = false;
    accept_at(T0 - 1)->delivery.by_relay = false;
    conclude('A', "resignation", 0, T0 + 1)->delivery.by_relay = false;
    ASSERT_REASON(claim, "canonical");
    mate->delivery.by_relay = false;
    ASSERT_REASON(claim, "wrong_verdict");
    claim->delivery.by_relay = false;
    ASSERT_REASON(claim, "untimed");
    claim->delivery.by_relay = true;
    scene.session->delivery.by_relay = false;
    ASSERT_REASON(claim, "untimed");
    ck_assert(scene.ruling.lacks);
}

START_TEST(a_right_claim_waits_for_an_earlier_one)
{
    found_directly();
    play_mate();
    struct held *early = conclude('A', "checkmate", 100, T0 + 25);
    struct held *late = conclude('B', "checkmate", 0, MATED);
    early->delivery.received_at = 5000;
    assert_final_at(late, 5000 + SETTLE, "canonical");
    ASSERT_REASON(early, "wrong_verdict");
    conclude('A', "resignation", 0, T0 + 26);
    ASSERT_REASON(late, "redundant");
}

START_TEST(an_untimeable_conclusion_waits_for_the_session_only)
{
    found_directly();
    struct held *stranger = conclude('X', "checkmate", 0, 900000);
    struct held *shouted = conclude('A', "CHECKMATE", 0, 900000);
    assert_final_at(stranger, T0 + TOLERANCE + 1 + SETTLE, "not_a_player");
    assert_final_at(shouted, T0 + TOLERANCE + 1 + SETTLE, "malformed");
    accept_at(T0 - 1);
    assert_final_at(shouted, T0 + TOLERANCE + 1 + SETTLE, "void_session");
}

START_TEST(an_attested_verdict_waits_out_the_grace)
{
    scene.attested = true;
    forget(FACT_CLOCK);
    found_directly();
    play_mate();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    struct held *attestation = scene.events;
    assert_final_at(claim, MATED + GRACE, "canonical");
    attestation->delivery.received_at = 5000;
    assert_final_at(claim, 5000 + GRACE, "canonical");
    attest(claim, MATED - 1)->delivery.received_at = 9000;
    assert_final_at(claim, 5000 + GRACE, "wrong_verdict");
    scene.relay.no = 0;
    ASSERT_REASON(claim, "unfollowed_relay");
}

START_TEST(an_attested_void_session_waits_too)
{
    scene.attested = true;
    found_directly();
    struct held *claim = conclude('A', "resignation", 0, T0 + 5);
    accept_at(T0 - 1);
    assert_final_at(claim, T0 + 5 + GRACE, "void_session");
    attest(scene.session, T0 - 2);
    ASSERT_REASON(claim, "canonical");
}

START_TEST(consent_is_sought_before_it_is_denied)
{
    found_by_pairing();
    struct held *claim = conclude('B', "timeout", 0, T0 + 400);
    ASSERT_REASON(claim, "canonical");
    scene.challenges[0]->withheld = true;
    assert_final_at(claim, T0 + 400 + TOLERANCE + 1 + SETTLE, "no_consent");
    ck_assert_uint_eq(scene.ruling.inquiry.id_count, 1);
    ck_assert(id_equal(&scene.ruling.inquiry.ids[0], &scene.challenges[0]->event.id));
    ply(0, "", T0 + 1);
    ASSERT_REASON(claim, "no_consent");
    ply(0, "e2e4", T0 + 1)->delivery.by_relay = false;
    scene.founding->delivery.received_at = 7000;
    assert_final_at(claim, 7000, "canonical");
}

START_TEST(what_comes_in_a_clocks_last_second_may_be_backdated)
{
    found_directly();
    struct held *claim = conclude('A', "resignation", 0, T0 + 5);
    claim->delivery.way = WAY_FETCHED;
    claim->delivery.received_at = T0 + 100;
    forget(FACT_CLOCK);
    know(FACT_CLOCK, 0, T0 + 100 + _i, TOLERANCE);
    ASSERT_REASON(claim, _i ? "canonical" : "loose_relay");
}

START_TEST(a_relay_must_be_followed_read_and_a_clock)
{
    found_directly();
    struct held *claim = conclude('A', "resignation", 0, T0 + 5);
    struct held *far = conclude('B', "checkmate", 0, 2000000);
    scene.relay.followed = false;
    ASSERT_REASON(claim, "canonical");
    ASSERT_REASON(far, "unfollowed_relay");
    scene.relay.followed = true;
    scene.trusted_since = T0 + TOLERANCE;
    ASSERT_REASON(claim, "canonical");
    scene.trusted_since++;
    ASSERT_REASON(claim, "loose_relay");
    ASSERT_HAS(judge(claim)->message, "trusted_since");
    forget(FACT_CLOCK);
    ASSERT_REASON(claim, "loose_relay");
    ASSERT_HAS(judge(claim)->message, "past_tolerance");
    scene.relay.nip11_read = false;
    ASSERT_REASON(claim, "incomplete");
    scene.relay = (struct session_relay){.receipts_since = NEVER};
    ASSERT_REASON(claim, "unfollowed_relay");
}

START_TEST(missing_setup_events_are_asked_for)
{
    scene.rules_tag = "['e','$R','','rules']";
    found_directly();
    struct held *claim = conclude('A', "resignation", 0, T0 + 5);
    ASSERT_REASON(claim, "unknown_rules");
    ck_assert(scene.ruling.rules_unknown && !scene.ruling.lacks);
    ck_assert(library_add_reference(scene.library, &scene.ruling.rules));
    ASSERT_REASON(claim, "canonical");
    scene.founding->withheld = true;
    ASSERT_REASON(claim, "missing_founding");
    ck_assert(id_equal(&scene.ruling.inquiry.ids[0], &scene.founding->event.id));
    scene.session->withheld = true;
    ASSERT_REASON(claim, "missing_session");
    ck_assert(id_equal(&scene.ruling.inquiry.ids[0], &scene.session->event.id));
    ck_assert(!scene.ruling.inquiry.conclusive);
}

START_TEST(a_final_judgement_does_not_depend_on_when_it_is_made)
{
    found_directly();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    struct buffer texts[2] = {{0}};
    judgement_write(judge(claim), &texts[0]);
    scene.relay.queried_at += 500;
    scene.relay.name = "wss://renamed.example.org";
    claim->delivery.received_at += 500;
    ply(0, "e2e4", MATED + 1);
    judgement_write(judge(claim), &texts[1]);
    ck_assert_str_eq(buffer_string(&texts[0]), buffer_string(&texts[1]));
    buffer_finish(&texts[0]);
    buffer_finish(&texts[1]);
}

START_TEST(any_failed_read_leaves_no_ruling)
{
    scene.attested = true;
    found_by_pairing();
    accept_at(T0 + 1);
    play_mate();
    judge(conclude('B', "checkmate", 0, MATED));
    for (int reads = -1 - scene.reads_left; reads-- > 0;) {
        scene.reads_left = reads;
        ck_assert(
            !judge_session(&scene.archive, scene.library, &scene.session->event.id, &scene.ruling));
        ck_assert_uint_eq(scene.ruling.count, 0);
    }
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, a_verdict_waits_for_a_query_past_its_horizon);
    tcase_add_test(tests, a_late_arrival_needs_a_later_query);
    tcase_add_test(tests, only_the_designated_relay_gives_timing);
    tcase_add_test(tests, a_right_claim_waits_for_an_earlier_one);
    tcase_add_test(tests, an_untimeable_conclusion_waits_for_the_session_only);
    tcase_add_test(tests, an_attested_verdict_waits_out_the_grace);
    tcase_add_test(tests, an_attested_void_session_waits_too);
    tcase_add_test(tests, consent_is_sought_before_it_is_denied);
    tcase_add_loop_test(tests, what_comes_in_a_clocks_last_second_may_be_backdated, 0, 2);
    tcase_add_test(tests, a_relay_must_be_followed_read_and_a_clock);
    tcase_add_test(tests, missing_setup_events_are_asked_for);
    tcase_add_test(tests, a_final_judgement_does_not_depend_on_when_it_is_made);
    tcase_add_test(tests, any_failed_read_leaves_no_ruling);
}
