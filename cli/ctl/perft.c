#include "cli/ctl/rules_option.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int count(const struct sanki_rules *rules, char **operands, bool json)
{
    const char *feen = operands[0];
    char *end;
    long depth = strtol(operands[1], &end, 10);
    if (end == operands[1] || *end || depth < 0 || depth > SANKI_PERFT_DEPTH_MAX) {
        warnx("the depth must be a number from 0 to %d", SANKI_PERFT_DEPTH_MAX);
        return EXIT_USAGE;
    }
    struct sanki_position position;
    if (!sanki_position_parse(&position, rules, feen, strlen(feen))) {
        warnx("not a FEEN: %s", sanki_feen_fault(rules, feen, strlen(feen)));
        return EXIT_ERROR;
    }
    uint64_t leaves = sanki_perft(&position, (unsigned)depth);
    if (json)
        printf("{\"depth\":%ld,\"leaves\":%" PRIu64 "}\n", depth, leaves);
    else
        printf("%" PRIu64 "\n", leaves);
    return EXIT_FINE;
}

int verb_perft(const struct command *command)
{
    return run_with_rules(command,
                          (struct rules_verb){"perft [--rules MANIFEST] 'FEEN' DEPTH", 2, count});
}
