#pragma once

#include <sched.h>
#include <stddef.h>
#include <sys/resource.h>

enum {
    CORES_MAX = 64
};

/* The cores that we may run on, up to CORES_MAX. */
static inline size_t usable_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < CORES_MAX ? (size_t)count : CORES_MAX;
}

/* Has the calling thread give way to the others, if the system lets it. On Linux each has a
 * niceness. */
static inline void give_way(int niceness)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
}
