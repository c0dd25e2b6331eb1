#include "tests/unit/validator/scene.h"

#include "validator/admission.h"
#include "validator/publication.h"

/* Checks all but the last tag, which with the content must tell the judgement. */
static void assert_built(const struct event *event, const struct judgement *judgement,
                         unsigned kind, const char *tags)
{
    const struct event *wanted = &add(1, 'X', 0, "", "%s", tags)->event;
    ck_assert_uint_eq(event->kind, kind);
    ck_assert_uint_eq(event->tag_count, wanted->tag_count + 1);
    for (size_t i = 0; i < wanted->tag_count; i++)
        for (size_t j = 0; j < 5; j++)
            ck_assert_msg(text_equal(tag_item(&event->tags[i], j), tag_item(&wanted->tags[i], j)),
                          "tag %zu, item %zu", i, j);
    struct buffer json = {0};
    judgement_write(judgement, &json);
    ck_assert(text_equal(event->content, buffer_text(&json)));
    ck_assert(text_is(tag_item(event_tag(event, "alt"), 1), judgement->message));
    buffer_finish(&json);
}

#define HINT "'wss://relay.example.org'"
#define ABOUT "['e','$C'," HINT "],['k','3425'],['E','$S'],['P','$A'],['P','$B']"

START_TEST(notices_have_their_published_shape)
{
    struct event events[2] = {0};
    found_directly();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    scene.names['C' - 'A'] = claim->event.id;
    struct judgement wrong = *judge(claim);
    ck_assert(notice_build(&events[0], &scene.ruling, &wrong, 1));
    assert_built(&events[0], &wrong, 1985,
                 "['L','sanki.conclusion'],['l','invalid','sanki.conclusion']," ABOUT
                 ",['reason','wrong_verdict']");

    play_mate();
    const struct judgement *right = judge(claim);
    events[0].id = scene.names['N' - 'A'];
    ck_assert(notice_retraction_build(&events[1], &events[0], right));
    assert_built(&events[1], right, 1985,
                 "['L','sanki.conclusion'],['l','retracted','sanki.conclusion']," ABOUT
                 ",['retracts','$N'],['reason','canonical']");
    ck_assert(notice_deletion_build(&events[1], &events[0].id, 1));
    ck_assert_uint_eq(events[1].kind, 5);
    ck_assert(text_is(tag_item(event_tag(&events[1], "e"), 1), id_hex(&events[0].id).text));

    event_finish(&events[0]);
    event_finish(&events[1]);
}

START_TEST(the_window_includes_its_ends_and_guides_a_new_stamp)
{
    struct refusal refusal;
    struct event *event = &ply(0, "e2e4", T0)->event;
    ck_assert(admit_timing(event, STRICT_WINDOW, T0 + 1, &refusal));
    ck_assert(admit_timing(event, STRICT_WINDOW, T0 - 5, &refusal));
    ck_assert(!admit_timing(event, STRICT_WINDOW, T0 + 2, &refusal));
    ck_assert_str_eq(refusal.text,
                     "invalid: created_at is more than 1 s in the past (relay clock 1002)");
    ck_assert(!admit_timing(event, STRICT_WINDOW, T0 - 6, &refusal));
    ASSERT_HAS(refusal.text, "future (relay clock 994)");
    event->created_at = UINT64_MAX;
    ck_assert(!admit_timing(event, STRICT_WINDOW, T0, &refusal));
    ASSERT_HAS(refusal.text, "future");
    event->kind = KIND_RULE_SYSTEM;
    ck_assert(admit_timing(event, STRICT_WINDOW, T0, &refusal));
}

START_TEST(admission_tests_form_and_never_meaning)
{
    struct refusal refusal;
    scene.attested = _i;
    found_directly();
    found_by_pairing();
    ply(0, "nonsense", T0);
    conclude('A', "illegalmove", 70, T0);
    add(KIND_RULE_SYSTEM, 'X', 1, "", "['game','sanki'],['x','$X'],['abi','a']," NONCE);
    for (struct held *held = scene.events; held; held = held->next) {
        ck_assert_msg(admit_form(&held->event, &refusal), "%s", refusal.text);
        held->event.tag_count = 0;
        ck_assert(!admit_form(&held->event, &refusal));
        ASSERT_HAS(refusal.text, kind_name(held->event.kind));
    }
    ck_assert(admit_form(&add(1, 'X', 1, "a note", "['t','x']")->event, &refusal));
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, notices_have_their_published_shape);
    tcase_add_test(tests, the_window_includes_its_ends_and_guides_a_new_stamp);
    tcase_add_loop_test(tests, admission_tests_form_and_never_meaning, 0, 2);
}
