/* A module's code, and the runners that execute it: one for each thread that is calling. */
#pragma once

#include "validator/library.h"

/* Called from any thread when a session that waited for a module should be judged again. */
struct module_wakeup {
    void (*call)(void *context, const struct id *session);
    void *context;
};

/*
 * Keeps a copy of the code, so that what runs is what was hashed, and has the module describe
 * itself. One that cannot run comes back with its `fault`. Without a `wakeup`, its `answer` waits
 * for the module. NULL when memory or descriptors ran out.
 */
struct module *host_create(struct text code, const struct module_wakeup *wakeup);

/* Since the process started, over every module that has a wakeup. */
struct module_counts {
    uint64_t failures;      /* traps, time-outs and nonsensical answers */
    uint64_t disagreements; /* verdicts on which a module overruled the native kernel */
};

struct module_counts rules_module_counts(void);
