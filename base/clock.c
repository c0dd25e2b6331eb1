#include "base/clock.h"

#include <time.h>

static int64_t milliseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

struct moment clock_now(void)
{
    return (struct moment){milliseconds(CLOCK_REALTIME), milliseconds(CLOCK_BOOTTIME)};
}
