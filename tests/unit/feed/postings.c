#include "storage/postings.h"
#include "tests/unit/empty_store.h"

#include <stdio.h>

enum {
    TAGS = 2000,
    STEP_MAX = 66
};

static int64_t rows;

/* Since the last call, the index has changed by one step at most. */
static void check_step(void)
{
    int64_t before = rows;
    rows = sql_number(store, "SELECT count(*) FROM postings", NULL);
    ck_assert(rows <= before + STEP_MAX && rows >= before - STEP_MAX);
}

static void settle(int steps)
{
    do
        check_step();
    while (steps-- > 0 && store_settle_postings(store));
}

/* It is removed at once, half way, or when all is posted. */
START_TEST(a_wide_event_comes_and_goes_in_small_steps_and_leaves_nothing)
{
    struct event event = {.created_at = 1};
    event_begin(&event);
    for (int i = 0; i < TAGS; i++) {
        char value[12];
        snprintf(value, sizeof value, "%d", i);
        event_add_tag(&event, "t", value, NULL);
    }
    ck_assert(event_end(&event, text_of("")));
    rows = 0;
    store_add_postings(store, 7, &event);
    settle(20 * _i);
    ck_assert_int_eq(store_next_partly_posted(store, 0), _i < 2 ? 7 : 0);
    ck_assert(_i < 2 || rows == TAGS + 2);
    store_remove_postings(store, 7, &event);
    settle(TAGS);
    ck_assert_int_eq(rows, 0);
    event_finish(&event);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_loop_test(tests, a_wide_event_comes_and_goes_in_small_steps_and_leaves_nothing, 0, 3);
}
