#include "base/fair_queue.h"
#include "base/dice.h"
#include "tests/unit/unit.h"

enum {
    LEAD = 100
};

static struct share shares[300];

START_TEST(the_first_is_the_least_whatever_was_added_and_removed)
{
    struct fair_queue queue = {0};
    struct dice dice = {1};
    int64_t ranks[COUNT_OF(shares)] = {0}; /* 0 while it does not wait */
    for (int step = 0; step < 20000; step++) {
        size_t which = dice_below(&dice, COUNT_OF(shares));
        if (ranks[which]) {
            fair_queue_remove(&queue, &shares[which]);
            ranks[which] = 0;
        } else {
            ranks[which] = 1 + (int64_t)dice_below(&dice, 1000);
            ck_assert(fair_queue_add(&queue, &shares[which], LEAD, ranks[which]));
        }
        int64_t least = 0;
        for (size_t i = 0; i < COUNT_OF(shares); i++)
            least = ranks[i] && (!least || ranks[i] < least) ? ranks[i] : least;
        const struct share *first = fair_queue_first(&queue);
        ck_assert_int_eq(first ? ranks[first - shares] : 0, least);
    }
    fair_queue_finish(&queue);
}

START_TEST(equals_go_in_the_order_that_they_came)
{
    struct fair_queue queue = {0};
    struct share equals[50] = {{0}};
    for (size_t i = 0; i < COUNT_OF(equals); i++)
        fair_queue_add(&queue, &equals[i], LEAD, 0);
    for (size_t i = 0; i < COUNT_OF(equals); i++)
        ck_assert_ptr_eq(fair_queue_take(&queue), &equals[i]);
    fair_queue_finish(&queue);
}

START_TEST(the_busy_share_alike_and_a_newcomer_leads_only_by_a_little)
{
    struct fair_queue queue = {0};
    struct share busy[3] = {{0}}, newcomer = {0};
    int64_t had[COUNT_OF(busy)] = {0};
    for (size_t i = 0; i < COUNT_OF(busy); i++)
        fair_queue_add(&queue, &busy[i], LEAD, 0);
    for (int turn = 0; turn < 3000; turn++) {
        struct share *next = fair_queue_take(&queue);
        int64_t cost = 1 + 10 * (next - busy);
        fair_queue_charge(&queue, next, cost);
        had[next - busy] += cost;
        fair_queue_add(&queue, next, LEAD, 0);
    }
    ck_assert(had[0] > 2000 && had[2] - had[0] <= 21 && had[0] - had[2] <= 21);

    int turns = 0;
    for (; fair_queue_add(&queue, &newcomer, LEAD, 0) && fair_queue_take(&queue) == &newcomer;
         turns++)
        fair_queue_charge(&queue, &newcomer, 10);
    ck_assert(turns >= LEAD / 10 && turns <= LEAD / 10 + 3);
    fair_queue_finish(&queue);
}

START_TEST(an_endless_stream_of_newcomers_does_not_keep_the_busy_waiting)
{
    struct fair_queue queue = {0};
    struct share busy = {.used = 2 * LEAD}, newcomers[10] = {{0}};
    fair_queue_add(&queue, &busy, LEAD, 0);
    for (size_t i = 0; i < COUNT_OF(newcomers); i++)
        fair_queue_add(&queue, &newcomers[i], LEAD, 0);
    size_t turns = 0;
    for (struct share *next; (next = fair_queue_take(&queue)) != &busy; turns++) {
        ck_assert_uint_le(turns, 2 * (COUNT_OF(newcomers) + 1) * (2 * LEAD + 1));
        fair_queue_charge(&queue, next, 1);
        *next = (struct share){0};
        fair_queue_add(&queue, next, LEAD, 0);
    }
    ck_assert_uint_ge(turns, LEAD);
    fair_queue_finish(&queue);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, the_first_is_the_least_whatever_was_added_and_removed);
    tcase_add_test(tests, equals_go_in_the_order_that_they_came);
    tcase_add_test(tests, the_busy_share_alike_and_a_newcomer_leads_only_by_a_little);
    tcase_add_test(tests, an_endless_stream_of_newcomers_does_not_keep_the_busy_waiting);
}
