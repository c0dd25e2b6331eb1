#include "cli/ctl/rules_option.h"

#include "base/text.h"
#include "modules/rule_files.h"

#include <err.h>
#include <stdio.h>

int run_with_rules(const struct command *command, struct rules_verb verb)
{
    const char *manifest = NULL;
    char *operands[OPERANDS_MAX];
    int count = 0;
    bool fine = true;
    for (int i = 0; i < command->count; i++) {
        char *word = command->words[i];
        if (strcmp(word, "--rules") == 0 && i + 1 < command->count)
            manifest = command->words[++i];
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
        return verb.run(sanki_rules_builtin(), operands, command->json);

    char error[SANKI_ERROR_SIZE];
    struct sanki_rules *rules = rule_files_load(manifest, NULL, error);
    if (!rules) {
        warnx("%s: %s", manifest, error);
        return EXIT_ERROR;
    }
    int status = verb.run(rules, operands, command->json);
    sanki_rules_free(rules);
    return status;
}
