#include "tests/unit/validator/scene.h"

static struct held *take_back(int64_t deleted_at)
{
    found_directly();
    watch(500, 9000, 0);
    struct held *taken_back = ply(2, "g2g3", T0 + 25);
    delete_at(taken_back, deleted_at);
    play_mate();
    return taken_back;
}

START_TEST(a_move_taken_back_does_not_undo_the_mate)
{
    take_back(T0 + 26);
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    struct held *sequel = conclude('A', "timeout", 100, T0 + 900);
    ASSERT_REASON(claim, "canonical");
    ck_assert_int_eq(scene.ruling.facts.plies, 4);
    ASSERT_HAS(buffer_string(&scene.ruling.set_aside), "\"deleted\":[\"");
    ASSERT_REASON(sequel, "wrong_verdict");
}

START_TEST(a_deletion_must_be_proved)
{
    take_back(MATED + 5);
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    ASSERT_REASON(claim, "canonical");
    for (struct held *held = scene.events; held; held = held->next)
        held->withheld = held->event.kind == KIND_DELETION;
    ASSERT_REASON(claim, "wrong_verdict");
    ck_assert(!judge(claim)->at_fault);
}

START_TEST(a_request_that_the_relay_ignored_only_excuses)
{
    take_back(T0 + 26)->delivery.vanished = false;
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    ASSERT_REASON(claim, "wrong_verdict");
    ck_assert(!judge(claim)->at_fault);
}

START_TEST(an_expired_move_counts_as_deleted)
{
    found_directly();
    add(KIND_PLY, 'A', T0 + 25, "[\"g2\",\"g3\",null]",
        "['e','$S','','game_session'],['p','$B','','opponent'],['step','2'],['expiration','1026']"
        "," NONCE)
        ->delivery.vanished = true;
    play_mate();
    ASSERT_REASON(conclude('B', "checkmate", 0, MATED), "canonical");
}

START_TEST(a_move_flashed_and_deleted_wins_nothing_and_blocks_nothing)
{
    found_directly();
    delete_at(ply(0, "e2e4", T0 + 1), T0 + 1);
    struct held *theft = conclude('A', "timeout", 100, T0 + 302);
    struct held *claim = conclude('B', "timeout", 0, T0 + 303);
    ASSERT_REASON(theft, "unwatched");
    ASSERT_REASON(claim, "canonical");
}

START_TEST(a_win_deleted_after_its_claim_is_not_given_to_the_other)
{
    found_directly();
    struct held *move = ply(0, "e2e4", T0 + 1);
    struct held *win = conclude('A', "timeout", 100, T0 + 302);
    delete_at(move, T0 + 310);
    struct held *claim = conclude('B', "timeout", 0, T0 + 320);
    ASSERT_REASON(conclude('B', "timeout", 0, T0 + 301), "wrong_verdict");
    ASSERT_REASON(win, "unwatched");
    ASSERT_REASON(claim, "unwatched");
}

START_TEST(tidying_up_after_the_verdict_changes_nothing)
{
    found_directly();
    struct held *move = ply(0, "e2e4", T0 + 1);
    struct held *win = conclude('A', "timeout", 100, T0 + 302);
    ASSERT_REASON(win, "canonical");
    close_record();
    scene.relay.queried_at++;
    delete_at(move, T0 + 400);
    ASSERT_REASON(conclude('B', "timeout", 0, T0 + 500), "wrong_verdict");
    ASSERT_REASON(win, "canonical");
}

START_TEST(a_rival_that_nobody_saw_voids_nothing)
{
    found_directly();
    delete_at(accept_at(T0 - 1), T0);
    ply(0, "e2e4", T0 + 1);
    ASSERT_REASON(conclude('B', "timeout", 0, T0 + 1), "wrong_verdict");
    ASSERT_REASON(conclude('A', "timeout", 100, T0 + 400), "canonical");
}

START_TEST(a_session_deleted_long_after_frees_no_rival)
{
    found_directly();
    delete_at(accept_at(T0 - 1), T0 + 200);
    ply(0, "e2e4", T0 + 1);
    ASSERT_REASON(conclude('A', "timeout", 100, T0 + 400), "void_session");
}

START_TEST(after_a_short_gap_only_the_winners_deletions_matter)
{
    found_directly();
    watch(500, T0 + 21, T0 + 22, 9000, 0);
    play_mate();
    add(KIND_DELETION, 'A', T0 + 22, "", "['e','$X']");
    add(KIND_DELETION, 'B', T0 + 22, "", "['e','$F']");
    struct held *boast = conclude('A', "agreement", 50, T0 + 25);
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    scene.relay.deletions_queried = false;
    ASSERT_REASON(claim, "incomplete");
    ck_assert(scene.ruling.inquiry.wants_deletions);
    scene.relay.deletions_queried = true;
    scene.relay.unlisted = 1;
    ASSERT_REASON(boast, "wrong_verdict");
    ASSERT_REASON(claim, "canonical");
    scene.relay.unlisted = 2;
    ASSERT_REASON(claim, "unwatched");
    scene.relay.unlisted = 0;
    add(KIND_DELETION, 'B', T0 + 23, "", "['e','0x$X']");
    ASSERT_REASON(claim, "unwatched");
}

START_TEST(a_move_deleted_in_a_gap_accuses_nobody)
{
    found_directly();
    watch(500, T0 + 21, T0 + 35, 9000, 0);
    play_mate();
    struct held *unseen = scene.events->next;
    delete_at(unseen, T0 + 31);
    unseen->withheld = true;
    ASSERT_REASON(conclude('B', "checkmate", 0, MATED), "unwatched");
}

START_TEST(a_deleted_move_that_came_only_from_elsewhere_was_not_seen)
{
    found_directly();
    watch(500, T0 + 21, T0 + 22, 9000, 0);
    play_mate();
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    struct held *copy = ply(1, "a7a6", T0 + 21);
    copy->delivery.by_relay = false;
    ASSERT_REASON(claim, "canonical");
    delete_at(copy, T0 + 22);
    copy->delivery.vanished = false;
    ASSERT_REASON(claim, "unwatched");
}

START_TEST(nor_was_a_deleted_resignation)
{
    found_directly();
    watch(500, T0 + 21, T0 + 22, 9000, 0);
    play_mate();
    struct held *copy = conclude('B', "resignation", 100, T0 + 21);
    struct held *claim = conclude('B', "checkmate", 0, MATED);
    copy->delivery.by_relay = false;
    delete_at(copy, T0 + 22);
    ASSERT_REASON(claim, "unwatched");
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, nor_was_a_deleted_resignation);
    tcase_add_test(tests, a_deleted_move_that_came_only_from_elsewhere_was_not_seen);
    scene_fixture(tests);
    tcase_add_test(tests, a_move_taken_back_does_not_undo_the_mate);
    tcase_add_test(tests, a_deletion_must_be_proved);
    tcase_add_test(tests, a_request_that_the_relay_ignored_only_excuses);
    tcase_add_test(tests, an_expired_move_counts_as_deleted);
    tcase_add_test(tests, a_move_flashed_and_deleted_wins_nothing_and_blocks_nothing);
    tcase_add_test(tests, a_win_deleted_after_its_claim_is_not_given_to_the_other);
    tcase_add_test(tests, tidying_up_after_the_verdict_changes_nothing);
    tcase_add_test(tests, a_rival_that_nobody_saw_voids_nothing);
    tcase_add_test(tests, a_session_deleted_long_after_frees_no_rival);
    tcase_add_test(tests, after_a_short_gap_only_the_winners_deletions_matter);
    tcase_add_test(tests, a_move_deleted_in_a_gap_accuses_nobody);
}
