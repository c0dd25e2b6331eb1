#include "daemon/follow/relay_clock.h"
#include "daemon/follow/bounds.h"
#include "tests/unit/unit.h"

static const int64_t start = 1800000000000;

static struct moment after(int64_t milliseconds, int64_t step)
{
    return (struct moment){start + milliseconds + step, milliseconds};
}

START_TEST(it_is_never_ahead_of_the_relay_and_at_most_a_second_behind)
{
    for (int64_t lag = 0; lag < 40000; lag += 1317) {
        struct relay_clock clock = {0};
        int64_t last = 0;
        for (int64_t at = 0; at < 100000; at += 7777) {
            ck_assert_int_ge(relay_clock_ms(&clock, after(at, 0)), last);
            last = clock.read ? relay_clock_ms(&clock, after(at, 0)) : 0;
            relay_clock_read(&clock, (start + at - lag) / 1000, at, after(at, 0));
            int64_t time = relay_clock_ms(&clock, after(at, 0));
            ck_assert(time >= last && time <= start + at - lag && time > start + at - lag - 1000);
        }
    }
}

START_TEST(a_relay_that_is_ahead_gains_nothing_and_one_that_steps_back_is_followed)
{
    struct relay_clock clock = {0};
    relay_clock_read(&clock, start / 1000 + 30, 0, after(0, 0));
    ck_assert_int_eq(relay_clock_ms(&clock, after(500, 0)), start + 500);
    relay_clock_read(&clock, start / 1000 - 30, 1000, after(1000, 0));
    ck_assert_int_eq(relay_clock_ms(&clock, after(1000, 0)), start - 30000);
}

START_TEST(our_clock_stepping_forward_brings_nothing_forward)
{
    struct relay_clock clock = {0};
    ck_assert(!relay_clock_stepped(&clock, after(0, 0)));
    relay_clock_read(&clock, _i ? start / 1000 : 0, 0, after(0, 0));
    ck_assert(relay_clock_stepped(&clock, after(1000, 60000)));
    ck_assert(!relay_clock_stepped(&clock, after(1000, 60000)));
    relay_clock_read(&clock, _i ? start / 1000 + 1 : 0, 1000, after(1000, 60000));
    ck_assert_int_eq(relay_clock_ms(&clock, after(2000, 60000)), start + 2000);
}

START_TEST(without_a_date_a_step_that_lasts_is_believed)
{
    struct relay_clock clock = {0};
    struct moment later = after(1000 + DOCUMENT_INTERVAL, 60000);
    relay_clock_stepped(&clock, after(0, 0));
    relay_clock_read(&clock, 0, 0, after(0, 0));
    relay_clock_stepped(&clock, after(1000, 60000));
    relay_clock_read(&clock, 0, later.monotonic_ms, later);
    ck_assert_int_eq(relay_clock_ms(&clock, later), later.wall_ms);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, it_is_never_ahead_of_the_relay_and_at_most_a_second_behind);
    tcase_add_test(tests, a_relay_that_is_ahead_gains_nothing_and_one_that_steps_back_is_followed);
    tcase_add_loop_test(tests, our_clock_stepping_forward_brings_nothing_forward, 0, 2);
    tcase_add_test(tests, without_a_date_a_step_that_lasts_is_believed);
}
