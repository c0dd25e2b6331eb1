/* What an operator asks costs the same in a large database. Cost is SQLite's count of its steps. */
#include "storage/listings.h"
#include "storage/prefixes.h"
#include "tests/unit/empty_store.h"

enum {
    SESSIONS = 20000,
    PAGE = 10,
    DIGIT_ZERO = 0x30
};

static int steps;

static int count_step(void *unused)
{
    (void)unused;
    steps++;
    return 0;
}

/* Ids are numbers in 32 ASCII digits. Every 1000th claim is false, and a player has 20 games. */
static void fill(void)
{
    open_store();
    sql_script(
        store,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)"
        " INSERT INTO subjects(no, id) SELECT i, CAST(printf('%032d', i) AS BLOB) FROM n;"
        "INSERT INTO sessions(no, created_at, first, second, first_variant, second_variant)"
        " SELECT no, no / 3, CAST(printf('%032d', no % 2000) AS BLOB),"
        " CAST(printf('%032d', (no + 1) % 2000) AS BLOB), 'chess', 'ogi' FROM subjects;"
        "INSERT INTO judgements(conclusion, session, signer, created_at, state, reason, json)"
        " SELECT CAST(printf('1%031d', no) AS BLOB), no, first, created_at, no % 1000 = 0,"
        " 2 * (no % 1000 = 0), '{\"a\":1}' FROM sessions");
    sqlite3_progress_handler(store->db, 1, count_step, NULL);
}

static const struct {
    bool by_player;
    int state;
    int64_t until, rows;
} questions[] = {
    {false, LISTING_ANY, INT64_MAX, PAGE}, {false, LISTING_ANY, 100, PAGE},
    {false, STATE_VALID, INT64_MAX, PAGE}, {false, STATE_INVALID, INT64_MAX, PAGE},
    {false, STATE_PENDING, INT64_MAX, 0},  {true, LISTING_ANY, INT64_MAX, PAGE},
    {true, STATE_INVALID, INT64_MAX, 0},
};

START_TEST(a_page_comes_from_indexes)
{
    struct id player;
    struct buffer out = {0};
    memset(&player, DIGIT_ZERO, sizeof player);
    player.bytes[31] = '7';
    for (int sessions = 0; sessions < 2; sessions++) {
        struct listing listing = {.player = questions[_i].by_player ? &player : NULL,
                                  .state = questions[_i].state,
                                  .limit = PAGE,
                                  .until = questions[_i].until,
                                  .until_no = INT64_MAX};
        steps = 0;
        int64_t rows =
            (sessions ? store_list_sessions : store_list_judgements)(store, &listing, &out);
        ck_assert_int_eq(rows, questions[_i].rows);
        ck_assert_int_lt(steps, SESSIONS / 4);
    }
    buffer_finish(&out);
}

static int64_t rows_of(int64_t (*list)(struct store *, struct listing *, struct buffer *),
                       struct listing listing)
{
    struct buffer out = {0};
    listing.limit = PAGE;
    listing.until = listing.until_no = INT64_MAX;
    steps = 0;
    int64_t rows = list(store, &listing, &out);
    ck_assert_int_lt(steps, SESSIONS / 4);
    buffer_finish(&out);
    return rows;
}

START_TEST(states_and_reasons_follow_the_judgements)
{
    struct listing open = {.state = LISTING_OPEN};
    struct listing unwatched = {
        .state = LISTING_ANY, .by_reason = true, .reason = REASON_UNWATCHED};
    ck_assert_int_eq(rows_of(store_list_sessions, open), 0);
    ck_assert_int_eq(rows_of(store_list_judgements, unwatched), 0);

    sql_run(store, "UPDATE judgements SET state = ?, reason = ? WHERE session > 3",
            ARGS(INT(STATE_UNVERIFIABLE), INT(REASON_UNWATCHED)));
    sql_run(store, "DELETE FROM judgements WHERE session IN (1, 9)", NULL);
    ck_assert_int_eq(rows_of(store_list_sessions, open), 2);
    ck_assert_int_eq(rows_of(store_list_sessions, (struct listing){.state = STATE_VALID}), 2);
    ck_assert_int_eq(rows_of(store_list_sessions, (struct listing){.state = STATE_UNVERIFIABLE}),
                     PAGE);
    ck_assert_int_eq(rows_of(store_list_judgements, unwatched), PAGE);
    unwatched.state = STATE_VALID;
    ck_assert_int_eq(rows_of(store_list_judgements, unwatched), 0);

    struct totals totals = store_totals(store);
    ck_assert_int_eq(totals.reasons[REASON_CANONICAL], 2);
    ck_assert_int_eq(totals.reasons[REASON_WRONG_VERDICT], 0);
    ck_assert_int_eq(totals.reasons[REASON_UNWATCHED], SESSIONS - 4);
}

START_TEST(prefixes_and_totals_come_from_indexes)
{
    struct prefix prefix;
    struct id id;
    steps = 0;
    ck_assert(prefix_parse(&prefix, text_of("3")));
    ck_assert_int_eq(store_match_game(store, &prefix, &id), 2);
    ck_assert_int_eq(store_match_key(store, &prefix, &id), 2);
    ck_assert(prefix_parse(&prefix, text_of("F")));
    ck_assert_int_eq(store_match_game(store, &prefix, &id), 0);
    memset(&prefix, DIGIT_ZERO, sizeof prefix);
    ck_assert_int_eq(store_match_key(store, &prefix, &id), 1);
    ck_assert_int_eq(store_totals(store).judgements[STATE_INVALID], SESSIONS / 1000);
    ck_assert_int_lt(steps, SESSIONS / 4);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, fill, close_store);
    tcase_add_loop_test(tests, a_page_comes_from_indexes, 0, COUNT_OF(questions));
    tcase_add_test(tests, states_and_reasons_follow_the_judgements);
    tcase_add_test(tests, prefixes_and_totals_come_from_indexes);
}
