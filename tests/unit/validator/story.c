#include "tests/unit/validator/scene.h"

#include "validator/dump.h"

#include <cJSON.h>
#include <stdio.h>

static struct buffer told;

static const char *story(const struct held *conclusion)
{
    buffer_clear(&told);
    ck_assert(judge_story(&scene.archive, scene.library, &scene.names['S' - 'A'],
                          conclusion ? &conclusion->event.id : NULL, STORY_FULL, &told));
    cJSON *parsed = cJSON_ParseWithOpts(buffer_string(&told), NULL, true);
    ck_assert_int_eq(cJSON_GetArraySize(parsed), 19);
    cJSON_Delete(parsed);
    return buffer_string(&told);
}

START_TEST(tells_the_game_at_a_cutoff)
{
    found_directly();
    play_mate();
    ply(1, "e7e4", T0 + 15);
    ply(1, "<b>", T0 + 16);
    ply(1, "a7a6", T0 + 12)->delivery.by_relay = false;
    ply(1, "", T0 + 12);
    const char *text = story(NULL);
    ASSERT_HAS(text, "\"t0\":1000,");
    ASSERT_HAS(text, "\"cutoff\":null");
    ASSERT_HAS(text, "\"time_control\":[{\"duration\":300,\"increment\":3,\"plies\":null}]");
    ASSERT_HAS(text, "\"from\":\"d8\",\"to\":\"h4\",\"notation\":\"Qd8-h4#\"");
    ASSERT_HAS(text, "{\"square\":\"e1\",\"in_check\":true,\"letter\":\"K\",\"side\":\"first\","
                     "\"variant\":\"chess\",\"name\":\"king\"}");
    ASSERT_HAS(text, "\"why\":\"illegal\"");
    ASSERT_HAS(text, "\"content\":\"<b>\",\"why\":\"not_a_move\"");
    ASSERT_HAS(text, "\"why\":\"untimed\"");
    ASSERT_HAS(text, "\"why\":\"malformed\"");
    ASSERT_HAS(text, "\"verdict\":{\"status\":\"checkmate\"");

    struct held *early = conclude('A', "checkmate", 100, T0 + 25);
    conclude('B', "checkmate", 0, MATED);
    conclude('A', "checkmate", 0, MATED + 1);
    ASSERT_HAS(story(NULL), "\"cutoff\":1040,\"clocks_at_cutoff\"");
    scene.relay.queried_at = -1;
    text = story(early);
    ASSERT_HAS(text, "\"waits_for\":\"waits until");
    ASSERT_HAS(text, "\"why\":\"after_cutoff\"");
    ASSERT_HAS(text, "\"clocks_at_cutoff\":{\"first\":288,\"second\":293}");
    ASSERT_HAS(text, "\"verdict\":{\"status\":\"resignation\"");
    ASSERT_HAS(text, "\"verdict\":{\"status\":\"checkmate\"");
}

START_TEST(spells_captures_castling_and_promotion)
{
    static const char *const moves[] = {
        "e2e4", "a7a6", "e4e5", "d7d5", "e5d6",
        "a6a5", "g1f3", "a5a4", "f1b5", "b8c6",
        "e1g1", "a4a3", "d6c7", "h7h6", "[\"c7\",\"d8\",\"knight\"]"};
    found_directly();
    for (unsigned slot = 0; slot < COUNT_OF(moves); slot++)
        ply(slot, moves[slot], slot == 1 ? T0 : T0 + 1 + slot);
    const char *text = story(NULL);
    ASSERT_HAS(text, "\"premove\":true,\"from\":\"a7\"");
    ASSERT_HAS(text, "\"e5xd6\"");
    ASSERT_HAS(text, "\"Bf1-b5+\"");
    ASSERT_HAS(text, "\"O-O\",\"pmn\":\"e1~g1\"");
    ASSERT_HAS(text, "\"c7xd8=N\"");
    ASSERT_HAS(text, "{\"count\":1,\"letter\":\"Q\",\"side\":\"second\"");
    ASSERT_HAS(text, "\"verdict\":null");
}

START_TEST(stays_small_under_a_flood)
{
    found_directly();
    for (unsigned i = 0; i < 3000; i++) {
        char junk[16];
        snprintf(junk, sizeof junk, "junk%u", i);
        ply(i < 1000 ? 0 : i % 600, junk, T0 + 1);
        if (i < 150)
            conclude('A', "checkmate", 100, T0 + i);
    }
    ASSERT_HAS(story(NULL), "\"skipped_left_out\":2000");
    ASSERT_HAS(story(NULL), "\"conclusions_left_out\":50");
}

START_TEST(says_why_there_is_no_game)
{
    ASSERT_HAS(story(NULL), "\"founding\":null,\"players\":null,\"terms\":null");
    found_directly();
    accept_at(T0 - 1);
    ASSERT_HAS(story(NULL), "came first on the same founding\",\"cutoff\":null,\"start\":null");
}

struct copy {
    struct dump *dump;
    size_t count;
};

static void copy_add(void *reader, const struct event *event, const struct delivery *delivery)
{
    struct copy *copy = reader;
    (void)delivery;
    ck_assert_ptr_null(dump_signature(copy->dump, &event->id));
    ck_assert(dump_add(copy->dump, event));
    copy->count++;
}

START_TEST(the_evidence_alone_gives_the_same_judgement)
{
    scene.attested = _i;
    found_by_pairing();
    accept_at(T0 + 1);
    play_mate();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    scene.attested = false;
    struct held *foreign = ply(3, "a7a6", MATED - 5);
    foreign->delivery.by_relay = false;
    add(KIND_ATTESTATION, 'X', 1, "", "['e','%s','','attests']", id_hex(&foreign->event.id).text);
    add(KIND_PLY, 'X', T0, "x", "['e','$S','','game_session']");

    struct copy copy = {dump_create(1), 0};
    ck_assert(judge_evidence(&scene.archive, &scene.session->event.id, copy_add, &copy));
    ck_assert_uint_eq(copy.count, _i ? 18 : 10);
    scene.archive = dump_archive(copy.dump);
    ASSERT_REASON(claim, "canonical");
    dump_destroy(copy.dump);
}

void unit_tests(TCase *tests)
{
    scene_fixture(tests);
    tcase_add_test(tests, tells_the_game_at_a_cutoff);
    tcase_add_test(tests, spells_captures_castling_and_promotion);
    tcase_add_test(tests, stays_small_under_a_flood);
    tcase_add_test(tests, says_why_there_is_no_game);
    tcase_add_loop_test(tests, the_evidence_alone_gives_the_same_judgement, 0, 2);
}
