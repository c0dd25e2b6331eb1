#include "base/log.h"
#include "daemon/follow/bounds.h"
#include "tests/unit/follow/rig.h"
#include "tests/unit/unit.h"
#include "validator/kinds.h"

static struct rig rig;

static void start(void)
{
    rig_init(&rig, 1);
}

static void finish(void)
{
    rig_finish(&rig);
}

START_TEST(reconnection_backs_off_with_jitter)
{
    struct rig other;
    rig_init(&other, 2);
    rig.refuses_connections = other.refuses_connections = true;
    rig_run(&rig, 600000);
    rig_run(&other, 600000);
    const int64_t *times = (const int64_t *)rig.attempts.bytes;
    size_t count = rig.attempts.size / sizeof *times;
    ck_assert(count > 30 && times[1] - times[0] <= RECONNECT_PAUSE_MIN);
    for (size_t i = 10; i < count; i++)
        ck_assert(times[i] - times[i - 1] >= RECONNECT_PAUSE_MAX / 2 &&
                  times[i] - times[i - 1] <= RECONNECT_PAUSE_MAX);
    ck_assert(!text_equal(buffer_text(&rig.attempts), buffer_text(&other.attempts)));
    rig_finish(&other);
}

START_TEST(a_watch_ends_where_the_relay_was_last_heard)
{
    struct span spans[2];
    rig_add(&rig, KIND_PLY, 1, 0);
    rig_run(&rig, 105000);
    rig.mute = true;
    rig_run(&rig, PING_INTERVAL + PING_DEADLINE);
    ck_assert_uint_eq(rig.drops, 1);
    rig_run(&rig, 100000);
    rig.mute = false;
    rig_run(&rig, 60000);
    ck_assert_uint_eq(rig_watches(&rig, spans, COUNT_OF(spans)), 2);
    ck_assert_int_eq(spans[0].from, RIG_EPOCH);
    ck_assert_int_eq(spans[0].until, RIG_EPOCH + 100);
    ck_assert_int_ge(spans[1].from, RIG_EPOCH + 230);
}

START_TEST(a_stalled_writer_pauses_reading_and_that_is_not_the_relays_silence)
{
    size_t count = ITEMS_IN_FLIGHT_MAX + 2000;
    for (size_t i = 0; i < count; i++)
        rig_add(&rig, KIND_PLY, i, 0);
    rig.writer_stalled = true;
    rig_run(&rig, 3000000);
    ck_assert(rig.paused);
    ck_assert_uint_le(follower_status(rig.follower).items_in_flight, ITEMS_IN_FLIGHT_MAX + 500);
    rig.writer_stalled = false;
    rig_run(&rig, 1000);
    ck_assert_uint_eq(rig.taken.count, count);
    ck_assert_int_eq(follower_status(rig.follower).state, FOLLOWER_LIVE);
    ck_assert_str_eq(follower_status(rig.follower).last_error, "");
}

START_TEST(a_failing_document_changes_nothing_and_a_missing_one_does)
{
    rig_run(&rig, 1000);
    rig.status = 404;
    rig_run(&rig, 2 * DOCUMENT_INTERVAL);
    ck_assert_int_eq(rig_tolerance(&rig), 1);
    rig_run(&rig, ABSENCE_MAX);
    ck_assert_int_eq(rig_tolerance(&rig), 0);
}

START_TEST(a_relay_that_hangs_up_on_http_has_no_document)
{
    rig.hangs_up_on_http = true;
    rig_run(&rig, 1000);
    ck_assert_int_ge(rig_record(&rig).nip11_read_at, RIG_EPOCH);
    ck_assert_int_eq(follower_status(rig.follower).state, FOLLOWER_LIVE);
    ck_assert_str_eq(follower_status(rig.follower).last_error, "");
}

START_TEST(a_step_of_our_clock_does_not_move_the_position_ahead)
{
    rig_run(&rig, 1000);
    rig.now.wall_ms += 86400000;
    rig_run(&rig, 2 * REQUERY_INTERVAL);
    ck_assert_uint_eq(rig.descriptions, 2);
    ck_assert_int_le(follower_status(rig.follower).complete_to, RIG_EPOCH + 61);
}

START_TEST(a_position_from_the_future_starts_the_history_again)
{
    rig_run(&rig, 1000);
    follower_disconnected(rig.follower, "gone", rig.now);
    rig.now.wall_ms -= 86400000;
    for (unsigned i = 0; i < 4000; i++)
        rig_add(&rig, KIND_PLY, i, 0);
    rig_run(&rig, 1000);
    ck_assert_uint_eq(rig.taken.count, 4000);
}

START_TEST(an_idle_relay_is_asked_at_most_four_filters_a_minute)
{
    rig.kinds_max = _i == 2 ? 3 : 0;
    for (unsigned i = 0; _i > 0 && i < 100; i++)
        rig_add(&rig, KIND_PLY, i, 0);
    rig_run(&rig, 60000);
    size_t before = rig.filters;
    rig.ticks = 0;
    rig_run(&rig, 3600000);
    ck_assert_uint_le(rig.filters - before, 240);
    ck_assert_uint_le(rig.ticks, 3 * 3600);
    ck_assert_uint_eq(rig.drops, 0);
    ck_assert_str_eq(follower_status(rig.follower).problem, "");
}

START_TEST(a_relay_that_has_shown_nothing_is_watched_once_it_pushes)
{
    struct span span;
    rig_run(&rig, 100000);
    ck_assert_int_eq(follower_status(rig.follower).state, FOLLOWER_LIVE);
    ck_assert_int_eq(follower_status(rig.follower).no_event_for, 100);
    ck_assert_uint_eq(rig_watches(&rig, &span, 1), 0);
    rig_add(&rig, KIND_PLY, RIG_EPOCH + 100, 0);
    rig_push(&rig);
    rig_run(&rig, 60000);
    ck_assert_int_eq(follower_status(rig.follower).no_event_for, -1);
    ck_assert_uint_eq(rig_watches(&rig, &span, 1), 1);
    ck_assert(span.from == RIG_EPOCH && span.until == RIG_EPOCH + 160);
}

START_TEST(an_event_that_was_not_pushed_cuts_the_watch_back_to_the_last_push)
{
    struct span spans[2];
    rig_run(&rig, 100000);
    rig_add(&rig, KIND_PLY, RIG_EPOCH + 100, 0);
    rig_push(&rig);
    rig_run(&rig, 100000);
    rig_add(&rig, KIND_PLY, RIG_EPOCH + 200, 0);
    rig_run(&rig, 100000);
    ck_assert_uint_eq(rig_watches(&rig, spans, COUNT_OF(spans)), 2);
    ck_assert_int_eq(spans[0].until, RIG_EPOCH + 100);
    ck_assert_int_ge(spans[1].from, RIG_EPOCH + 200);
}

START_TEST(watches_in_which_plies_were_hidden_are_taken_back_when_they_show)
{
    struct span spans[4];
    rig.hidden_kind = KIND_PLY;
    rig_add(&rig, KIND_CONCLUSION, RIG_EPOCH - 1, 0);
    for (uint64_t i = 0; i < 2; i++) {
        rig_run(&rig, 50000);
        rig_add(&rig, KIND_PLY, RIG_EPOCH + 100 * i + 50, 0);
        rig_add(&rig, KIND_CONCLUSION, RIG_EPOCH + 100 * i + 50, 0);
        rig_push(&rig);
        rig_run(&rig, 50000);
        follower_disconnected(rig.follower, "gone", rig.now);
    }
    rig.hidden_kind = 0;
    rig_run(&rig, 10000);
    ck_assert_uint_eq(rig_watches(&rig, spans, COUNT_OF(spans)), 3);
    ck_assert(spans[0].until == spans[0].from && spans[1].until == spans[1].from);
}

START_TEST(no_date_that_a_stranger_picks_makes_a_gap)
{
    static const int64_t leads[] = {14, 800, 2000, 86400, -3600};
    struct span span;
    for (size_t i = 0; i < 2 * COUNT_OF(leads); i++)
        rig_add(&rig, i % 2 ? KIND_PLY : KIND_RULE_SYSTEM, (uint64_t)(RIG_EPOCH + leads[i / 2]), 0);
    rig_run(&rig, 1000);
    for (size_t i = 0; i < 2 * COUNT_OF(leads); i++) {
        rig_add(&rig, i % 2 ? KIND_PLY : KIND_RULE_SYSTEM, (uint64_t)(RIG_EPOCH + 1 + leads[i / 2]),
                0);
        rig_push(&rig);
    }
    rig_run(&rig, 3000000);
    ck_assert_uint_eq(rig_watches(&rig, &span, 1), 1);
    ck_assert_str_eq(follower_status(rig.follower).last_error, "");
}

START_TEST(what_is_read_after_a_freeze_may_have_been_sent_before_it)
{
    struct span span;
    rig_run(&rig, 105000);
    rig_add(&rig, KIND_PLY, RIG_EPOCH + 105, 0);
    rig_push(&rig);
    rig_run(&rig, 0);
    ck_assert_int_eq(rig.last_arrival.sent_after, RIG_EPOCH + 105);

    rig.now.wall_ms += 6000;
    rig.now.monotonic_ms += 6000;
    rig_add(&rig, KIND_PLY, RIG_EPOCH + 106, 0);
    rig_push(&rig);
    follower_disconnected(rig.follower, "dropped", rig.now);
    rig.refuses_connections = true;
    rig_run(&rig, 0);
    ck_assert_int_eq(rig.last_arrival.sent_after, RIG_EPOCH + 105);
    ck_assert_uint_eq(rig_watches(&rig, &span, 1), 1);
    ck_assert_int_eq(span.until, RIG_EPOCH + 100);
}

void unit_tests(TCase *tests)
{
    log_set_level(LOG_ERR);
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, reconnection_backs_off_with_jitter);
    tcase_add_test(tests, a_watch_ends_where_the_relay_was_last_heard);
    tcase_add_test(tests, a_stalled_writer_pauses_reading_and_that_is_not_the_relays_silence);
    tcase_add_test(tests, a_failing_document_changes_nothing_and_a_missing_one_does);
    tcase_add_test(tests, a_relay_that_hangs_up_on_http_has_no_document);
    tcase_add_test(tests, a_step_of_our_clock_does_not_move_the_position_ahead);
    tcase_add_test(tests, a_position_from_the_future_starts_the_history_again);
    tcase_add_loop_test(tests, an_idle_relay_is_asked_at_most_four_filters_a_minute, 0, 3);
    tcase_add_test(tests, a_relay_that_has_shown_nothing_is_watched_once_it_pushes);
    tcase_add_test(tests, an_event_that_was_not_pushed_cuts_the_watch_back_to_the_last_push);
    tcase_add_test(tests, watches_in_which_plies_were_hidden_are_taken_back_when_they_show);
    tcase_add_test(tests, no_date_that_a_stranger_picks_makes_a_gap);
    tcase_add_test(tests, what_is_read_after_a_freeze_may_have_been_sent_before_it);
}
