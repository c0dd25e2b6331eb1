/* Numbers of events, first in and first out; {0} is empty. */
#pragma once

#include "base/buffer.h"

struct numbers {
    struct buffer all; /* int64_t */
    size_t taken;
};

static inline size_t numbers_count(const struct numbers *numbers)
{
    return numbers->all.size / sizeof(int64_t) - numbers->taken;
}

static inline bool numbers_push(struct numbers *numbers, int64_t no)
{
    buffer_add(&numbers->all, &no, sizeof no);
    return !numbers->all.failed;
}

static inline int64_t numbers_first(const struct numbers *numbers)
{
    return ((const int64_t *)numbers->all.bytes)[numbers->taken];
}

static inline int64_t numbers_pop(struct numbers *numbers)
{
    int64_t no = numbers_first(numbers);
    if (++numbers->taken >= numbers_count(numbers)) {
        buffer_consume(&numbers->all, numbers->taken * sizeof no);
        numbers->taken = 0;
    }
    if (numbers->all.size == 0 && numbers->all.capacity > 64 * sizeof no)
        buffer_finish(&numbers->all);
    return no;
}
