/* One sanki-module process, started when first called and again after it fails. */
#pragma once

#include "base/buffer.h"

#include <stdatomic.h>
#include <sys/types.h>

enum {
    /* For a runner that hangs. sanki-module has its own, much shorter, limit on processor time. */
    RUNNER_WAIT_SECONDS = 60,
    RUNNER_ANSWER_MAX = 4 << 20
};

/* Set the first two members, and the rest to zero. For one thread at a time. */
struct runner {
    int code; /* an open file that holds the module */
    const atomic_bool *stopping;

    pid_t process;
    int socket;
    struct buffer answer;
    char fault[200]; /* why the last call had no answer, in printable ASCII */
    bool starved; /* it had none for want of descriptors or memory, which is not the module's fault
                   */
};

/* A `struct module_line` call, with the runner as its context. */
struct text runner_call(void *context, struct text request);
void runner_finish(struct runner *runner);
