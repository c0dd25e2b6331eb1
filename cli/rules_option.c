#include "cli/rules_option.h"

#include "base/text.h"
#include "daemon/rules/rule_files.h"

#include <err.h>
#include <stdio.h>

int run_with_rules(const struct invocation *invocation, struct rules_verb verb)
{
    const char *manifest = NULL;
    char *operands[OPERANDS_MAX];
    int count = 0;
    bool fine = true;
    for (int i = 0; i < invocation->count; i++) {
        char *word = invocation->words[i];
        if (strcmp(word, "--rules") == 0 && i + 1 < invocation->count)
            manifest = invocation->words[++i];
        else if (text_starts(text_of(word), "--rules="))
            manifest = strchr(word, '=') + 1;
        else if (!text_starts(text_of(word), "--") && count < verb.operand_count)
            operands[count++] = word;
        else
            fine &= strcmp(word, "--") == 0;
    }
    if (!fine || count != verb.operand_count) {
        fprintf(stderr, "usage: sankictl %s\n", verb.usage);
        return EXIT_USAGE;
    }
    if (!manifest)
        return verb.run(sanki_rules_builtin(), operands, invocation->json);

    char error[SANKI_ERROR_SIZE];
    struct sanki_rules *rules = rule_files_load(manifest, error);
    if (!rules) {
        warnx("%s: %s", manifest, error);
        return EXIT_ERROR;
    }
    int status = verb.run(rules, operands, invocation->json);
    sanki_rules_free(rules);
    return status;
}
