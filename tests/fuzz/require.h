#pragma once

#include <stdbool.h>
#include <stdlib.h>

/* libFuzzer keeps the input that made the target abort. */
static inline void require(bool condition)
{
    if (!condition)
        abort();
}
