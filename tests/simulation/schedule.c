#include "tests/simulation/schedule.h"

#include "base/dice.h"
#include "tests/simulation/check.h"

struct entry {
    int64_t ms;
    uint64_t order;
    task *run;
    void *subject;
};

static struct entry heap[1 << 17];
static size_t count;
static uint64_t order;
static int64_t present_ms;
static struct dice dice;

void schedule_reset(uint64_t seed, int64_t start_ms)
{
    count = 0;
    present_ms = start_ms;
    dice = (struct dice){scramble(seed)};
}

int64_t now_ms(void)
{
    return present_ms;
}

static bool precedes(const struct entry *a, const struct entry *b)
{
    return a->ms != b->ms ? a->ms < b->ms : a->order < b->order;
}

void run_at(int64_t ms, task *run, void *subject)
{
    REQUIRE(count < sizeof heap / sizeof *heap);
    struct entry entry = {later_of(ms, present_ms), order++, run, subject};
    size_t place = count++;
    for (; place > 0 && precedes(&entry, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = entry;
}

static struct entry take_first(void)
{
    struct entry first = heap[0];
    struct entry last = heap[--count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

void schedule_run_until(int64_t ms)
{
    while (count > 0 && heap[0].ms <= ms) {
        struct entry entry = take_first();
        present_ms = entry.ms;
        entry.run(entry.subject);
    }
    present_ms = ms;
}

static void ring(void *subject)
{
    struct timer *timer = subject;
    if (timer->due_ms != present_ms)
        return;
    timer_cancel(timer);
    if (timer->held_until && *timer->held_until > present_ms)
        timer_set(timer, *timer->held_until + between(0, 2));
    else
        timer->run(timer->subject);
}

void timer_set(struct timer *timer, int64_t ms)
{
    if (timer->due_ms && timer->due_ms <= ms)
        return;
    timer->due_ms = later_of(ms, present_ms);
    run_at(ms, ring, timer);
}

void timer_cancel(struct timer *timer)
{
    timer->due_ms = 0;
}

uint64_t roll(void)
{
    return dice_roll(&dice);
}

int64_t between(int64_t least, int64_t most)
{
    return least + (int64_t)dice_below(&dice, (uint64_t)(most - least + 1));
}

bool chance(int percent)
{
    return dice_chance(&dice, (uint64_t)percent);
}
