/* Runs at build time: compiles the manifest on standard input and prints the result as C. */
#include "kernel/rules/rules.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    static char manifest[1 << 16];
    char error[SANKI_ERROR_SIZE];
    size_t size = fread(manifest, 1, sizeof manifest, stdin);
    struct sanki_rules *rules = sanki_rules_load(manifest, size, NULL, NULL, error);
    if (!rules) {
        fprintf(stderr, "%s\n", error);
        return EXIT_FAILURE;
    }
    puts("#include \"kernel/sanki.h\"\n\nstatic const uint64_t words[] = {");
    for (size_t at = 0; at < rules->size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        size_t left = rules->size - at;
        memcpy(&word, (const char *)rules + at, left < sizeof word ? left : sizeof word);
        printf("%#" PRIx64 ",%s", word, at % 64 == 56 ? "\n" : "");
    }
    puts("};\n\nconst struct sanki_rules *sanki_rules_builtin(void)\n{\n"
         "    return (const void *)words;\n}");
    sanki_rules_free(rules);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
