#pragma once

#include <sched.h>
#include <stddef.h>
#include <sys/resource.h>
#include <unistd.h>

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

/* If the calling thread is on that core, it keeps to the process's others from now on, if any. */
static inline void step_off_core(int core)
{
    cpu_set_t cores;
    if (core != sched_getcpu() || sched_getaffinity(getpid(), sizeof cores, &cores) != 0)
        return;
    CPU_CLR((size_t)core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}
