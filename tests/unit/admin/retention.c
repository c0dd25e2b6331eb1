#include "storage/retention.h"

#include "base/sha256.h"
#include "storage/agenda.h"
#include "storage/events.h"
#include "storage/id_index.h"
#include "storage/listings.h"
#include "storage/postings.h"
#include "storage/refusals.h"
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
    struct event event = {.id = sha256(&serial, sizeof serial),
                          .pubkey = player,
                          .created_at = (uint64_t)received_at,
                          .kind = kind};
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

START_TEST(the_quota_counts_what_strays_take_on_disk)
{
    int64_t before = store_totals(store).database_bytes;
    for (int64_t serial = 0; serial < 100; serial++) {
        struct event event = {.id = sha256(&serial, sizeof serial), .created_at = NOW};
        struct buffer packed = {0};
        event_begin(&event);
        for (int tag = 0; tag < 500; tag++)
            event_add_tag(&event, "t", (char[]){(char)(1 + tag % 100), (char)(1 + tag / 100), 0},
                          NULL);
        ck_assert(event_end(&event, text_of("")));
        event_pack(&event, &packed);
        store_add_event(store, &(struct event_row){
                                   buffer_text(&packed), event.id, 0, {.received_at = NOW}, true});
        buffer_finish(&packed);
        event_finish(&event);
    }
    while (store_settle_postings(store))
        continue;
    sweep(NOW + WAIT, INT64_MAX);
    struct totals totals = store_totals(store);
    ck_assert_int_ge(totals.stray_bytes, totals.database_bytes - before);
    ck_assert_int_le(totals.stray_bytes, 2 * (totals.database_bytes - before));
}

START_TEST(events_are_found_by_id_before_during_and_after_a_merge)
{
    struct id ids[400];
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        ids[i] = add(KIND_PLY, &session, NOW);
        store_skip_events(store, 1000);
    }
    int steps = 0;
    for (bool more = true; more; more = store_merge_ids(store))
        for (size_t i = (size_t)steps++ % 50; i < COUNT_OF(ids); i += 50)
            ck_assert_int_eq(store_find_event(store, &ids[i]), 1 + 1001 * (int64_t)i);
    /* All but those of the last run, which is not yet whole. */
    ck_assert_int_eq(sql_number(store, "SELECT count(*) FROM ids", NULL), 1 + (6 << 16) / 1001);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        ck_assert_int_eq(store_find_event(store, &ids[i]), 1 + 1001 * (int64_t)i);
        store_discard_event(store, 1 + 1001 * (int64_t)i);
        ck_assert_int_eq(store_find_event(store, &ids[i]), 0);
    }
    ck_assert_int_eq(sql_number(store, "SELECT count(*) FROM ids", NULL), 0);
}

START_TEST(a_refusal_for_space_concerns_only_foundings_that_may_be_older)
{
    struct id old = add(KIND_DIRECT_CHALLENGE, NULL, NOW);
    struct id young = add(KIND_DIRECT_CHALLENGE, NULL, NOW + 86400);
    const struct id *foundings[] = {&old, &young, &session};
    for (size_t i = 0; i < COUNT_OF(foundings); i++)
        add(KIND_GAME_SESSION, foundings[i], NOW + 86400);
    ck_assert(!store_may_have_refused_rival(store, 3));
    store_note_refusal(store, NOW + 1);
    store_note_refusal(store, NOW - YEAR);
    ck_assert(store_may_have_refused_rival(store, 3));
    ck_assert(!store_may_have_refused_rival(store, 4));
    ck_assert(store_may_have_refused_rival(store, 5));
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
    struct pruning_place place = {0};
    ck_assert(
        store_prune_session(store, &place, &(struct stray_policy){.now = NOW + YEAR - 1}, YEAR));
    ck_assert(place.after == no && !store_subject(store, &session).sealed);

    place = (struct pruning_place){0};
    ck_assert(store_prune_session(store, &place, &(struct stray_policy){.now = NOW + YEAR}, YEAR));
    ck_assert(place.after == 0 && store_subject(store, &session).sealed);
    ck_assert(!sql_number(store, "SELECT 1 FROM events WHERE kind = 3425", NULL));
    while (store_prune_session(store, &place, &(struct stray_policy){.now = NOW + YEAR}, YEAR))
        continue;
    ck_assert_int_eq(sql_number(store, "SELECT count(*) FROM events", NULL), 0);
    ck_assert_int_eq(sql_number(store, "SELECT count(*) FROM subjects", NULL), 1);
}

START_TEST(one_recent_move_anywhere_among_thousands_spares_a_session)
{
    int64_t no = store_ensure_subject(store, &session).no;
    sql_run(store, "INSERT INTO sessions(no, created_at, first) VALUES(?, 0, ?)",
            ARGS(INT(no), ID(&player)));
    for (int i = 1; i < 3000; i++)
        add(KIND_PLY, &session, i == 300 * _i ? NOW + 1 : NOW);
    struct pruning_place place = {0};
    while (store_prune_session(store, &place, &(struct stray_policy){.now = NOW + YEAR}, YEAR))
        continue;
    ck_assert_int_eq(sql_number(store, "SELECT count(*) FROM events", NULL), _i ? 2999 : 0);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, a_stray_waits_and_then_lasts_its_age);
    tcase_add_test(tests, a_clock_that_ran_ahead_does_not_stop_the_sweep);
    tcase_add_test(tests, junk_leaves_no_row_behind);
    tcase_add_test(tests, the_quota_counts_what_strays_take_on_disk);
    tcase_add_test(tests, events_are_found_by_id_before_during_and_after_a_merge);
    tcase_add_test(tests, a_refusal_for_space_concerns_only_foundings_that_may_be_older);
    tcase_add_test(tests, a_stray_that_was_replaced_leaves_the_list);
    tcase_add_test(tests, a_long_session_is_pruned_in_steps_and_its_conclusions_first);
    tcase_add_loop_test(tests, one_recent_move_anywhere_among_thousands_spares_a_session, 0, 6);
}
