#include "daemon/club/clock.h"

#include "base/log.h"
#include "tests/unit/empty_store.h"

enum {
    START = 1800000000
};

static struct club_clock club;
static struct moment now;
static struct span committed; /* all the outages that the writer was told of */
static int64_t proved;

static void pass(int64_t ms)
{
    now.wall_ms += ms;
    now.monotonic_ms += ms;
}

static void start(int64_t served_until)
{
    log_set_level(LOG_CRIT);
    now = (struct moment){START * INT64_C(1000), 5000};
    committed = (struct span){NEVER, -1};
    open_store();
    club_clock_init(&club, store, "ws://club", served_until, now);
    close_store();
}

static void tick(int64_t takes_ms, bool commits)
{
    struct request request;
    pass(later(0, club.tick_due - now.monotonic_ms));
    ck_assert(club_clock_tick(&club, now, &request));
    pass(takes_ms);
    ck_assert(!club_clock_tick(&club, now, &(struct request){0}));
    if (commits) {
        committed.from = earlier(committed.from, request.tick.outage.from);
        committed.until = later(committed.until, request.tick.outage.until);
        proved = request.tick.now;
    }
    club_clock_ticked(&club, commits, now);
}

static void serve(int seconds)
{
    for (int64_t end = now.monotonic_ms + seconds * 1000; now.monotonic_ms < end;)
        tick(10, true);
}

static void assert_outage(int64_t from, int64_t until)
{
    ck_assert_int_eq(committed.from, START + from);
    ck_assert_int_eq(committed.until, START + until);
}

START_TEST(a_first_start_and_slow_commits_are_no_outage)
{
    start(0);
    for (int i = 0; i < 100; i++)
        tick(900, true);
    ck_assert_int_eq(committed.from, NEVER);
    ck_assert_int_ge(proved, START + 89);
}

START_TEST(the_time_since_the_last_service_is_one)
{
    start(START - 7);
    tick(1, true);
    assert_outage(-7, 0);
}

START_TEST(a_freeze_is_told_with_the_first_second_proved_after_it)
{
    start(0);
    serve(5);
    pass(10000);
    tick(1, true);
    assert_outage(5, 15);
}

START_TEST(so_is_a_stalled_or_failing_writer)
{
    start(0);
    serve(5);
    tick(10000, _i);
    ck_assert_int_le(proved, START + 5);
    tick(1, false);
    tick(1, true);
    assert_outage(5, 15);
}

START_TEST(a_step_is_one_until_it_is_believed)
{
    start(0);
    serve(5);
    now.wall_ms += 600000;
    serve(119);
    ck_assert_int_eq(club_clock_arrival(&club, now).received_at, START + 124);
    serve(10);
    assert_outage(5, 725);
    ck_assert_int_eq(proved, START + 734);
}

START_TEST(after_a_step_back_it_stands_still)
{
    start(0);
    serve(5);
    now.wall_ms -= 600000;
    serve(300);
    assert_outage(5, 125);
    ck_assert_int_eq(proved, START + 125);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_first_start_and_slow_commits_are_no_outage);
    tcase_add_test(tests, the_time_since_the_last_service_is_one);
    tcase_add_test(tests, a_freeze_is_told_with_the_first_second_proved_after_it);
    tcase_add_loop_test(tests, so_is_a_stalled_or_failing_writer, 0, 2);
    tcase_add_test(tests, a_step_is_one_until_it_is_believed);
    tcase_add_test(tests, after_a_step_back_it_stands_still);
}
