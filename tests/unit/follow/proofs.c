#include "base/log.h"
#include "daemon/follow/bounds.h"
#include "tests/unit/follow/rig.h"
#include "tests/unit/unit.h"

static struct rig rig;

static uint64_t now(void)
{
    return (uint64_t)rig.now.wall_ms / 1000;
}

static void add(unsigned kind, uint64_t date, uint8_t author, const struct id *subject, bool pushed)
{
    rig_add_about(&rig, kind, date, author, subject);
    if (pushed)
        rig_push(&rig);
}

/* Between `first` and the next key, with two Plies a second. */
static struct inquiry add_game(uint64_t start, unsigned plies, uint8_t first, bool pushed)
{
    struct inquiry game = {.conclusive = true, .players = {{{first}}, {{(uint8_t)(first + 1)}}}};
    game.founding = rig_add_about(&rig, KIND_DIRECT_CHALLENGE, start, first, NULL);
    if (pushed)
        rig_push(&rig);
    game.session = rig_add_about(&rig, KIND_GAME_SESSION, start, first + 1, &game.founding);
    if (pushed)
        rig_push(&rig);
    for (unsigned i = 0; i < plies; i++)
        add(KIND_PLY, start + 1 + i / 2, (uint8_t)(first + i % 2), &game.session, pushed);
    add(KIND_CONCLUSION, start + 2 + plies / 2, first, &game.session, pushed);
    return game;
}

static uint64_t grade(const struct inquiry *game)
{
    return id_map_get(&rig.proved, &game->session);
}

START_TEST(with_faults_in_combination_every_proof_is_true_and_comes)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct dice dice = {~seed};
        struct inquiry games[6];
        size_t count = 1 + dice_below(&dice, COUNT_OF(games));
        rig_init(&rig, seed);
        rig.cap = 8 + dice_below(&dice, 40);
        rig.excludes_bounds = dice_chance(&dice, 25);
        rig.gives_hints = dice_chance(&dice, 25);
        rig.nip77 = dice_chance(&dice, 25);
        rig.kinds_max = dice_chance(&dice, 50) ? 0 : 1 + 2 * dice_below(&dice, 2);
        rig.values_max = dice_chance(&dice, 25) ? 10 : 0;
        rig.failing_reads = (unsigned)dice_below(&dice, 20);
        add_game(1000, 2, 100, false);
        rig_run(&rig, 60000);

        /* Too old for any re-query, so only their own queries can bring them. */
        for (size_t i = 0; i < count; i++) {
            games[i] = add_game(1 + dice_below(&dice, 30), (unsigned)dice_below(&dice, 30),
                                (uint8_t)(2 * i), false);
            rig_inquire(&rig, &games[i]);
        }
        rig.hidden_kind = dice_chance(&dice, 25) ? KIND_PLY : 0;
        rig_run(&rig, 60000);
        for (size_t i = 0; i < count; i++)
            ck_assert_msg(!rig.hidden_kind || !grade(&games[i]), "seed %d: blind", (int)seed);
        rig.hidden_kind = 0;
        rig_run(&rig, 120000);
        for (size_t i = 0; i < count; i++)
            ck_assert_msg(grade(&games[i]) == 1, "seed %d: %s", (int)seed,
                          grade(&games[i]) ? "false proof" : "no proof");
        rig_finish(&rig);
    }
}

START_TEST(a_hidden_kind_is_a_problem_within_half_a_minute_and_ends_with_it)
{
    rig_init(&rig, 0);
    struct inquiry game = add_game(1000, 4, 0, false);
    rig.hidden_kind = _i ? KIND_GAME_SESSION : KIND_PLY;
    rig_inquire(&rig, &game);
    rig_run(&rig, 25000);
    for (int second = 0; second < 200; second++) {
        rig_run(&rig, 1000);
        ck_assert_ptr_nonnull(
            strstr(follower_status(rig.follower).problem, _i ? "no Game Session" : "no Ply"));
    }
    rig.hidden_kind = 0;
    rig_run(&rig, 30000);
    ck_assert_uint_eq(grade(&game), 1);
    ck_assert_str_eq(follower_status(rig.follower).problem, "");
    rig_finish(&rig);
}

static const char keeping[] = "{\"supported_nips\":[1],\"sankid\":{\"keeps_evidence\":true}}";
static const char counting[] = "{\"supported_nips\":[1,45]}";

START_TEST(conclusions_that_come_to_be_hidden_are_a_problem_and_are_read_afterwards)
{
    rig_init(&rig, 0);
    rig.document = _i ? counting : keeping;
    add_game(1000, 4, 0, false);
    rig_run(&rig, 60000);
    rig.hidden_kind = KIND_CONCLUSION;
    rig.count_refusal = "count-failed: can only count events you are involved in";
    struct id session = rig_add_about(&rig, KIND_GAME_SESSION, now(), 2, NULL);
    rig_push(&rig);
    struct id conclusion = rig_add_about(&rig, KIND_CONCLUSION, now(), 2, &session);
    rig_run(&rig, REQUERY_INTERVAL + PROBLEM_AGE_MIN);
    for (int second = 0; second < 200; second++) {
        rig_run(&rig, 1000);
        ck_assert_ptr_nonnull(strstr(follower_status(rig.follower).problem, "hides Conclusions"));
    }
    rig.hidden_kind = 0;
    rig_run(&rig, 35000);
    ck_assert_str_eq(follower_status(rig.follower).problem, "");
    ck_assert(id_map_get(&rig.taken, &conclusion));
    rig_finish(&rig);
}

START_TEST(games_that_nobody_concludes_are_no_problem)
{
    static const struct {
        const char *document, *count_refusal;
        bool had_one; /* which its author then deleted */
    } relays[] = {{keeping, NULL, false},
                  {counting, NULL, true},
                  {counting, "restricted: only members may count", true},
                  {"{}", NULL, true}};
    rig_init(&rig, 0);
    rig.document = relays[_i].document;
    rig.count_refusal = relays[_i].count_refusal;
    if (relays[_i].had_one)
        add_game(1000, 4, 0, false);
    rig_run(&rig, 60000);
    rig.hidden_kind = KIND_CONCLUSION;
    for (uint8_t stranger = 2; stranger < 100; stranger++) {
        struct id session = rig_add_about(&rig, KIND_GAME_SESSION, now(), stranger, NULL);
        rig_push(&rig);
        add(KIND_PLY, now(), stranger, &session, true);
        rig_run(&rig, 2000);
        ck_assert_str_eq(follower_status(rig.follower).problem, "");
    }
    rig_run(&rig, 60000);
    size_t filters = rig.filters;
    rig_run(&rig, 600000);
    ck_assert_uint_le(rig.filters - filters, 40);
    rig_finish(&rig);
}

START_TEST(a_strangers_event_that_comes_and_goes_is_no_problem)
{
    rig_init(&rig, 0);
    rig_add(&rig, KIND_CONCLUSION, 1000, 9);
    rig_run(&rig, 60000);
    rig.hidden_kind = KIND_CONCLUSION;
    follower_disconnected(rig.follower, "it restarted", rig.now);
    rig_run(&rig, 60000);
    add_game(now(), 4, 0, false);
    for (int second = 0; second < 120; second++) {
        rig_run(&rig, 1000);
        ck_assert_str_eq(follower_status(rig.follower).problem, "");
    }
    rig_finish(&rig);
}

START_TEST(any_load_of_games_is_kept_up_with_at_twenty_filters_a_minute)
{
    static const unsigned games_a_minute[] = {3, 10, 60};
    struct inquiry games[600];
    unsigned count = 10 * games_a_minute[_i];
    rig_init(&rig, 0);
    rig.filters_a_minute = 20;
    rig_run(&rig, 60000);
    for (unsigned i = 0; i < count; i++) {
        games[i] = add_game(now() - 4, 4, (uint8_t)(i % 100 * 2), true);
        rig_inquire(&rig, &games[i]);
        rig_run(&rig, 60000 / games_a_minute[_i]);
        for (unsigned old = 0; old + 2 * games_a_minute[_i] < i; old++)
            ck_assert_msg(grade(&games[old]) == 1, "game %u waits for over two minutes", old);
    }
    rig_run(&rig, 120000);
    ck_assert_uint_eq(rig.proved.count, count);
    ck_assert_uint_eq(rig.drops, 0);
    rig_finish(&rig);
}

START_TEST(a_crowded_second_limits_an_answer_only_if_we_were_not_subscribed)
{
    bool subscribed = _i;
    rig_init(&rig, 0);
    rig.cap = 20;
    if (subscribed)
        rig_run(&rig, 10000);
    struct inquiry game = add_game(now(), 4, 0, subscribed);
    uint64_t second = now() + 1;
    for (int i = 0; i < 50; i++)
        add(KIND_PLY, second, 0, &game.session, subscribed);
    rig_run(&rig, 10000);
    rig_inquire(&rig, &game);
    rig_run(&rig, 10000);
    ck_assert_uint_eq(grade(&game), 1);
    ck_assert(rig.last_answer.crowded == !subscribed);
    ck_assert(subscribed || rig.last_answer.crowded_at == (int64_t)second);
    rig_finish(&rig);
}

START_TEST(a_flood_of_deletions_spoils_only_its_authors_list)
{
    bool in_one_second = _i;
    rig_init(&rig, 0);
    struct inquiry game = add_game(1000, 4, 0, false);
    struct id wanted = rig_add_about(&rig, KIND_DELETION, 1001, 0, NULL);
    for (uint64_t i = 0; i < 3 * (uint64_t)DELETIONS_MAX; i++)
        rig_add(&rig, KIND_DELETION, in_one_second ? 2000 : 2000 + i, 1);
    game.wants_deletions = true;
    game.deletions_since = 1000;
    rig_inquire(&rig, &game);
    rig_run(&rig, 10000);
    ck_assert(rig.last_answer.deletions_asked && id_map_get(&rig.taken, &wanted));
    ck_assert(rig.last_answer.deletions_listed[0] && !rig.last_answer.deletions_listed[1]);
    rig_finish(&rig);
}

void unit_tests(TCase *tests)
{
    log_set_level(LOG_ERR);
    tcase_add_test(tests, with_faults_in_combination_every_proof_is_true_and_comes);
    tcase_add_loop_test(tests, a_hidden_kind_is_a_problem_within_half_a_minute_and_ends_with_it, 0,
                        2);
    tcase_add_loop_test(
        tests, conclusions_that_come_to_be_hidden_are_a_problem_and_are_read_afterwards, 0, 2);
    tcase_add_loop_test(tests, games_that_nobody_concludes_are_no_problem, 0, 4);
    tcase_add_test(tests, a_strangers_event_that_comes_and_goes_is_no_problem);
    tcase_add_loop_test(tests, any_load_of_games_is_kept_up_with_at_twenty_filters_a_minute, 0, 3);
    tcase_add_loop_test(tests, a_crowded_second_limits_an_answer_only_if_we_were_not_subscribed, 0,
                        2);
    tcase_add_loop_test(tests, a_flood_of_deletions_spoils_only_its_authors_list, 0, 2);
}
