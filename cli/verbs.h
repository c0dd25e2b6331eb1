/* sankictl's verbs. Each gets the words after its name and returns the exit status. */
#pragma once

#include "cli/exit.h"

#include <stdbool.h>

struct invocation {
    const char *socket; /* --socket, or NULL */
    bool json;          /* --json */
    int count;
    char **words;
};

int verb_kernel(const struct invocation *invocation);
int verb_perft(const struct invocation *invocation);
int verb_verify(const struct invocation *invocation);
