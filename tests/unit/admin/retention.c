#include "storage/retention.h"

#include "base/sha256.h"
#include "storage/agenda.h"
#include "storage/events.h"
#include "storage/listings.h"
#include "storage/subjects.h"
#include "tests/unit/empty_store.h"
#include "validator/kinds.h"

enum {
    NOW = 1800000000,
    WAIT = 600,
    AGE = 7000,
    YEAR = 365 * 86400
};

static const struct id player = {{1}};
static const struct id session = {{2}};

static struct id add(uint16_t kind, const struct id *subject, int64_t received_at)
{
    int64_t serial = store_last_event(store);
    struct event event = {.id = sha256(&serial, sizeof serial), .pubkey = player, .kind = kind};
    struct buffer packed = {0};
    event_begin(&event);
    ck_assert(event_end(&event, text_of("")));
    event_pack(&event, &packed);
    struct id id = event.id;
    store_add_event(store, &(struct event_row){buffer_text(&packed),
                                               subject ? *subject : id,
                                               kind,
                                               {.received_at = received_at},
                                               true});
    buffer_finish(&packed);
    event_finish(&event);
    return id;
}

static int64_t sweep(int64_t now, int64_t bytes)
{
    struct stray_policy policy = {.now = now, .age = AGE, .bytes = bytes};
    while (store_list_strays(store, now, WAIT) || store_remove_stray(store, &policy))
        continue;
    return sql_number(store, "SELECT count(*) FROM events", NULL);
}

START_TEST(a_stray_waits_and_then_lasts_its_age)
{
    add(KIND_PLY, &session, NOW);
    ck_assert_int_eq(sweep(NOW + WAIT - 1, 0), 1);
    ck_assert_int_eq(sweep(NOW + AGE - 1, INT64_MAX), 1);
    ck_assert_int_eq(store_totals(store).strays, 1);
    ck_assert_int_eq(sweep(NOW + AGE, INT64_MAX), 0);
}

START_TEST(a_clock_that_ran_ahead_does_not_stop_the_sweep)
{
    add(KIND_PLY, &session, NOW + YEAR);
    add(KIND_PLY, &session, NOW);
    ck_assert_int_eq(sweep(NOW + AGE, INT64_MAX), 0);
}

START_TEST(junk_leaves_no_row_behind)
{
    static const uint16_t kinds[] = {0, 3410, 3417, 3418, 3419, 3420, 3422, 3423, 3425};
    for (uint8_t i = 0; i < 200; i++) {
        struct id named = {{i}};
        uint16_t kind = kinds[i % COUNT_OF(kinds)];
        add(kind, kind_sets_up(kind) && kind != KIND_GAME_SESSION ? NULL : &named, NOW);
        store_touch(store, &named, 0, (struct appointment){0});
    }
    ck_assert_int_eq(sweep(NOW + WAIT, 0), 0);
    ck_assert_int_eq(sql_number(store,
                                "SELECT count(*) FROM (SELECT 1 FROM subjects UNION ALL"
                                " SELECT 1 FROM sessions UNION ALL SELECT 1 FROM agenda UNION ALL"
                                " SELECT 1 FROM postings UNION ALL SELECT 1 FROM strays)",
                                NULL),
                     0);
    struct totals totals = store_totals(store);
    ck_assert(totals.strays == 0 && totals.stray_bytes == 0 && totals.strays_removed == 200);
}

START_TEST(a_stray_that_was_replaced_leaves_the_list)
{
    add(0, NULL, NOW);
    sweep(NOW + WAIT, INT64_MAX);
    store_remove_event(store, 1);
    sweep(NOW + WAIT, INT64_MAX);
    ck_assert_int_eq(store_totals(store).stray_bytes, 0);
}

START_TEST(a_long_session_is_pruned_in_steps_and_its_conclusions_first)
{
    int64_t no = store_ensure_subject(store, &session).no;
    sql_run(store, "INSERT INTO sessions(no, created_at, first) VALUES(?, 0, ?)",
            ARGS(INT(no), ID(&player)));
    for (int i = 0; i < 100; i++) {
        struct id id = add(i % 50 ? KIND_PLY : KIND_CONCLUSION, &session, NOW);
        add(KIND_ATTESTATION, &id, NOW);
    }
    int64_t after = 0;
    ck_assert(
        store_prune_session(store, &after, &(struct stray_policy){.now = NOW + YEAR - 1}, YEAR));
    ck_assert(after == no && !store_subject(store, &session).sealed);

    after = 0;
    ck_assert(store_prune_session(store, &after, &(struct stray_policy){.now = NOW + YEAR}, YEAR));
    ck_assert(after == 0 && store_subject(store, &session).sealed);
    ck_assert(!sql_number(store, "SELECT 1 FROM events WHERE kind = 3425", NULL));
    while (store_prune_session(store, &after, &(struct stray_policy){.now = NOW + YEAR}, YEAR))
        continue;
    ck_assert_int_eq(sql_number(store, "SELECT count(*) FROM events", NULL), 0);
    ck_assert_int_eq(sql_number(store, "SELECT count(*) FROM subjects", NULL), 1);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, a_stray_waits_and_then_lasts_its_age);
    tcase_add_test(tests, a_clock_that_ran_ahead_does_not_stop_the_sweep);
    tcase_add_test(tests, junk_leaves_no_row_behind);
    tcase_add_test(tests, a_stray_that_was_replaced_leaves_the_list);
    tcase_add_test(tests, a_long_session_is_pruned_in_steps_and_its_conclusions_first);
}
