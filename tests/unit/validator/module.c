/* The judgement over the ABI, with the native kernel standing in for a module. */
#include "tests/unit/validator/scene.h"

#include "validator/module.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    struct module module;
    char *answer;
    const char *lie; /* the answer to every verdict_at */
    bool silent;
    size_t longest_request, verdicts;
} fake;

static struct text fake_call(void *context, struct text request)
{
    (void)context;
    bool verdict = memmem(request.bytes, request.size, "verdict_at", 10);
    fake.verdicts += verdict;
    if (request.size > fake.longest_request)
        fake.longest_request = request.size;
    free(fake.answer);
    fake.answer = sanki_abi_call(sanki_rules_builtin(), request.bytes, request.size, NULL);
    return text_of(verdict && fake.lie ? fake.lie : fake.answer);
}

static bool fake_hear(void *module, struct kernel_query *query)
{
    return fake.silent || module_answer(module, (struct module_line){fake_call, NULL}, query);
}

static void fake_destroy(struct module *module)
{
    buffer_finish(&module->description.positions);
    free(fake.answer);
    memset(&fake, 0, sizeof fake);
}

/* Founds a session under a Rule System that names the module. */
static struct held *found_under_module(const char *game, const char *abi)
{
    fake.module = (struct module){
        .digest = scene.names['W' - 'A'], .answer = fake_hear, .destroy = fake_destroy};
    ck_assert(module_describe(&fake.module, (struct module_line){fake_call, NULL}));
    ck_assert(library_add_module(scene.library, &fake.module));
    struct held *system = add(KIND_RULE_SYSTEM, 'X', 1, "",
                              "['game','%s'],['x','$W'],['abi','%s']," NONCE, game, abi);
    scene.names['R' - 'A'] = system->event.id;
    scene.rules_tag = "['e','$R','','rules']";
    found_directly();
    return system;
}

START_TEST(a_module_judges_the_rule_system_that_names_it)
{
    struct held *system = found_under_module("sanki", SANKI_ABI_ID);
    play_mate();
    struct held *right = conclude('B', "checkmate", 0, MATED);
    struct held *wrong = conclude('B', "timeout", 0, MATED);
    ASSERT_REASON(right, "canonical");
    ck_assert_uint_eq(fake.verdicts, 1);
    ASSERT_REASON(wrong, "wrong_verdict");
    fake.silent = true;
    ASSERT_REASON(right, "incomplete");
    ck_assert(scene.ruling.awaits_module);
    system->withheld = true;
    ASSERT_REASON(right, "unknown_rules");
    ck_assert(scene.ruling.lacks && id_equal(&scene.ruling.inquiry.ids[0], &system->event.id));
}

START_TEST(the_module_must_agree_with_its_event)
{
    found_under_module(_i ? "go" : "sanki", _i ? SANKI_ABI_ID : "another/1");
    ASSERT_REASON(conclude('A', "resignation", 0, T0), "unknown_rules");
    ck_assert(!scene.ruling.lacks);
}

START_TEST(nonsense_never_accuses)
{
    static const char *const lies[] = {
        "",
        "{}",
        "{\"no_verdict\":\"pending\"}",
        "{\"error\":{\"code\":\"malformed\"}}",
        "{\"verdict\":{\"result\":{\"first\":70,\"second\":70},\"status\":\"timeout\"}}",
        "{\"verdict\":{\"result\":{\"first\":50,\"second\":50},\"status\":\"ongoing\"}}",
        "{\"verdict\":{\"result\":{\"first\":50,\"second\":50},\"status\":\"<b>\"}}",
        "{\"verdict\":{\"result\":{\"first\":50,\"second\":50},\"status\":\"nomove\"}} x"};
    found_under_module("sanki", SANKI_ABI_ID);
    struct held *claim = conclude('A', "resignation", 0, T0);
    for (size_t i = 0; i < COUNT_OF(lies); i++) {
        fake.lie = lies[i];
        ASSERT_REASON(claim, "module_failed");
    }
}

START_TEST(a_flood_does_not_enlarge_requests)
{
    found_under_module("sanki", SANKI_ABI_ID);
    play_mate();
    for (unsigned i = 0; i < 2 * MODULE_PLIES_MAX; i++) {
        char junk[16];
        snprintf(junk, sizeof junk, "junk%u", i);
        ply(i % 600, junk, T0 + i % 35);
    }
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    struct held *early = conclude('B', "timeout", 0, MATED - 1);
    ASSERT_REASON(claim, "canonical");
    ck_assert_str_eq(judge(early)->expected.status, "resignation");
    ck_assert_uint_lt(fake.longest_request, 4096);
}

START_TEST(outages_are_weighed_on_the_chain_of_the_module)
{
    found_under_module("sanki", SANKI_ABI_ID);
    ply(0, "e2e4", T0 + 100);
    struct held *claim = conclude('A', "timeout", 100, T0 + 500);
    know(FACT_OUTAGE, T0 + 280, T0 + 310, 0);
    ASSERT_REASON(claim, "canonical");
    know(FACT_OUTAGE, T0 + 380, T0 + 390, 0);
    ASSERT_REASON(claim, "relay_outage");
}

START_TEST(the_module_confirms_each_accusation)
{
    ck_assert(
        library_add_reference(scene.library, &found_under_module("sanki", SANKI_ABI_ID)->event.id));
    play_mate();
    struct held *right = conclude('B', "checkmate", 0, MATED);
    ASSERT_REASON(right, "canonical");
    ck_assert_uint_eq(fake.verdicts, 0);
    struct held *wrong = conclude('A', "agreement", 50, T0 + 25);
    ASSERT_REASON(wrong, "wrong_verdict");
    fake.silent = true;
    ASSERT_REASON(wrong, "incomplete");
    ASSERT_REASON(right, "incomplete");
    fake.silent = false;
    fake.lie = "{}";
    ASSERT_REASON(wrong, "module_failed");
    ASSERT_REASON(right, "canonical");
    fake.lie = "{\"verdict\":{\"result\":{\"first\":50,\"second\":50},\"status\":\"agreement\"}}";
    ASSERT_REASON(wrong, "canonical");
    ASSERT_REASON(right, "wrong_verdict");
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, a_module_judges_the_rule_system_that_names_it);
    tcase_add_loop_test(tests, the_module_must_agree_with_its_event, 0, 2);
    tcase_add_test(tests, nonsense_never_accuses);
    tcase_add_test(tests, a_flood_does_not_enlarge_requests);
    tcase_add_test(tests, outages_are_weighed_on_the_chain_of_the_module);
    tcase_add_test(tests, the_module_confirms_each_accusation);
}
