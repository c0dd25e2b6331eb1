/* The virtual clock, which jumps from one task to the next, and the dice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef void task(void *subject);

/* Runs once each time it is set. {0} with `run` and `subject` is a timer that is not set. */
struct timer {
    task *run;
    void *subject;
    const int64_t *held_until; /* unless NULL, it does not run before then */
    int64_t due_ms;
};

/* Forgets every task. */
void schedule_reset(uint64_t seed, int64_t start_ms);
void schedule_run_until(int64_t ms);

/* The true time, which is also a followed relay's. */
int64_t now_ms(void);

void run_at(int64_t ms, task *run, void *subject);

/* Has no effect on a timer that is due earlier. */
void timer_set(struct timer *timer, int64_t ms);
void timer_cancel(struct timer *timer);

uint64_t roll(void);
int64_t between(int64_t least, int64_t most);
bool chance(int percent);

static inline int64_t later_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t earlier_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}
