/* What `kernel` and `perft` share: --rules MANIFEST, among a fixed number of other words. */
#pragma once

#include "cli/ctl/verbs.h"
#include "kernel/sanki.h"

enum {
    OPERANDS_MAX = 2
};

struct rules_verb {
    const char *usage;
    int operand_count;
    int (*run)(const struct sanki_rules *rules, char **operands, bool json);
};

/* A FEEN often starts with one dash, which getopt_long would take for an option. */
int run_with_rules(const struct command *command, struct rules_verb verb);
