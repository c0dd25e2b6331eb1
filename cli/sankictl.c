#include "base/text.h"
#include "cli/verbs.h"

#include <stdio.h>

static int verb_help(const struct invocation *invocation);

static const struct verb {
    const char *name;
    int (*run)(const struct invocation *invocation);
    const char *arguments;
    const char *summary;
} verbs[] = {
    {"help", verb_help, "", "show this list"},
};

static int usage(FILE *out, int status)
{
    fputs("usage: sankictl [--socket PATH] [--json] VERB ...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        fprintf(out, "  %-8s %-30s %s\n", verbs[i].name, verbs[i].arguments, verbs[i].summary);
    return status;
}

static int verb_help(const struct invocation *invocation)
{
    return invocation->count == 0 ? usage(stdout, EXIT_FINE) : usage(stderr, EXIT_USAGE);
}

int main(int argc, char **argv)
{
    struct invocation invocation = {0};
    int at = 1;
    for (; at < argc && argv[at][0] == '-'; at++) {
        if (strcmp(argv[at], "--json") == 0)
            invocation.json = true;
        else if (strcmp(argv[at], "--socket") == 0 && at + 1 < argc)
            invocation.socket = argv[++at];
        else if (strcmp(argv[at], "--help") == 0)
            return usage(stdout, EXIT_FINE);
        else
            return usage(stderr, EXIT_USAGE);
    }
    if (at == argc)
        return usage(stderr, EXIT_USAGE);
    invocation.count = argc - at - 1;
    invocation.words = argv + at + 1;
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (strcmp(argv[at], verbs[i].name) == 0)
            return verbs[i].run(&invocation);
    fprintf(stderr, "sankictl: unknown verb '%s'\n", argv[at]);
    return usage(stderr, EXIT_USAGE);
}
