#include "storage/agenda.h"
#include "storage/events.h"
#include "storage/id_index.h"
#include "storage/ledger.h"
#include "storage/outbox.h"
#include "storage/subjects.h"
#include "tests/unit/empty_store.h"
#include "validator/kinds.h"

static const struct id session = {{7}};

static int64_t add_ply(struct id id)
{
    struct event event = {.id = id, .kind = KIND_PLY};
    struct buffer packed = {0};
    event_begin(&event);
    ck_assert(event_end(&event, text_of("")));
    event_pack(&event, &packed);
    int64_t no = store_add_event(
        store, &(struct event_row){buffer_text(&packed), session, KIND_PLY, {.relay = 1}, false});
    buffer_finish(&packed);
    event_finish(&event);
    return no;
}

START_TEST(ids_that_share_a_fingerprint_are_different_events)
{
    struct packed_head one = {.id = {{1}}};
    struct packed_head other = {.id = {{2}}};
    int64_t first = add_ply(one.id);
    ck_assert_int_eq(store_holding(store, &session, KIND_PLY, &other).no, 0);
    ck_assert_int_eq(store_find_event(store, &other.id), 0);
    int64_t second = add_ply(other.id);
    ck_assert_int_eq(store_holding(store, &session, KIND_PLY, &one).no, first);
    ck_assert_int_eq(store_holding(store, &session, KIND_PLY, &other).no, second);
    ck_assert_int_eq(store_find_event(store, &one.id), first);
}

START_TEST(an_event_is_found_by_id_after_many_later_ones)
{
    int64_t no = add_ply((struct id){{1}});
    ck_assert(store_commit(store));
    store_begin(store);
    store_add_to_counter(store, "last_event", 1000000);
    ck_assert_int_gt(add_ply((struct id){{2}}), 1000000);
    ck_assert_int_eq(store_find_event(store, &(struct id){{1}}), no);
}

START_TEST(a_number_is_never_given_twice)
{
    int64_t no = add_ply((struct id){{1}});
    store_remove_event(store, no);
    ck_assert(store_commit(store));
    store_begin(store);
    ck_assert_int_eq(store_counter(store, "events"), 0);
    ck_assert_int_gt(add_ply((struct id){{2}}), no);
}

START_TEST(a_failed_transaction_leaves_nothing_behind)
{
    add_ply((struct id){{1}});
    store_fail(store, "a test");
    ck_assert(!store_commit(store));
    ck_assert_str_eq(store_error(store), "a test");
    store_begin(store);
    ck_assert_int_eq(store_subject(store, &session).no, 0);
    ck_assert_int_eq(store_last_event(store), 0);
    ck_assert_int_eq(store_counter(store, "events"), 0);
}

START_TEST(live_games_are_judged_before_bulk_and_nothing_before_its_time)
{
    store_schedule(store, 1, (struct appointment){0, true});
    store_schedule(store, 2, (struct appointment){50, false});
    store_schedule(store, 3, (struct appointment){900, true});
    store_schedule(store, 2, (struct appointment){800, true});
    ck_assert_int_eq(store_take_session(store, 100), 2);
    ck_assert_int_eq(store_take_session(store, 100), 1);
    ck_assert_int_eq(store_take_session(store, 100), 0);
    ck_assert_int_eq(store_next_appointment(store), 900);
}

static void enqueue(int64_t event, int64_t in_session, uint8_t player, bool correction)
{
    struct outbox_entry entry = {event, in_session, {{[31] = player}}, correction, 100};
    store_enqueue(store, 1, &entry, 10);
}

static bool is_queued(int64_t event)
{
    return sql_number(store, "SELECT 1 FROM outbox WHERE event = ?", ARGS(INT(event)));
}

START_TEST(a_flood_does_not_push_other_sessions_out_of_the_outbox)
{
    enqueue(1, 1, 1, false);
    for (int64_t event = 100; event < 200; event++)
        enqueue(event, _i ? event : 9, _i ? 9 : (uint8_t)event, false);
    enqueue(200, 2, 2, false);
    ck_assert_int_eq(store_outbox_size(store, 1), 10);
    ck_assert(is_queued(1) && is_queued(200) && !is_queued(199));
}

START_TEST(a_correction_outlasts_the_size_and_the_age_of_the_outbox)
{
    enqueue(1, 1, 1, true);
    for (int64_t event = 100; event < 200; event++)
        enqueue(event, event, (uint8_t)event, false);
    ck_assert_int_eq(store_expire_outbox(store, 101), 9);
    ck_assert(is_queued(1));
}

/* The second watch may have the lower key, and may seem to begin before the first has ended. */
START_TEST(a_restart_within_a_second_leaves_a_gap_in_the_watch)
{
    struct buffer entries = {0};
    struct beginning pushed = {1001, .delivery = {.way = WAY_PUSHED, .received_at = 1000}};
    int64_t first_from = _i & 1 ? 1000 : 990, second_from = _i & 2 ? 1000 : 998;
    int64_t second_key = _i & 4 ? 4 : 6;
    ck_assert(store_set_watch(store, 1, 5, (struct span){first_from, 1000}));
    ck_assert(store_set_watch(store, 1, second_key, (struct span){second_from, second_from}));
    ck_assert(!store_set_watch(store, 1, second_key, (struct span){second_from, 1020}));
    struct ledger ledger = store_ledger(store, 1, (struct span){990, 1020}, &entries);
    ck_assert_int_eq(trust_for(&ledger, &pushed, 1020).gap.from, 1000);
    ck_assert_int_eq(store_last_span(store, 1, FACT_WATCHED).until, 1020);
    buffer_finish(&entries);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, ids_that_share_a_fingerprint_are_different_events);
    tcase_add_test(tests, an_event_is_found_by_id_after_many_later_ones);
    tcase_add_loop_test(tests, a_restart_within_a_second_leaves_a_gap_in_the_watch, 0, 8);
    tcase_add_test(tests, a_number_is_never_given_twice);
    tcase_add_test(tests, a_failed_transaction_leaves_nothing_behind);
    tcase_add_test(tests, live_games_are_judged_before_bulk_and_nothing_before_its_time);
    tcase_add_loop_test(tests, a_flood_does_not_push_other_sessions_out_of_the_outbox, 0, 2);
    tcase_add_test(tests, a_correction_outlasts_the_size_and_the_age_of_the_outbox);
}
