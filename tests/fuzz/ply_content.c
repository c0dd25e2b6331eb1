/* A legal content is a spelling of a listed move, and any other changes nothing. */
#include "tests/fuzz/position_laws.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void try_on(const char *feen, const char *content, size_t size)
{
    struct sanki_position before;
    require(sanki_position_parse(&before, sanki_rules_builtin(), feen, strlen(feen)));
    struct sanki_position after = before;
    if (sanki_apply(&after, content, size, NULL) != SANKI_LEGAL) {
        require(memcmp(&after, &before, sizeof after) == 0);
        return;
    }
    struct sanki_move moves[256];
    size_t count = sanki_legal_moves(&before, moves, 256);
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        struct sanki_position listed = before;
        sanki_apply(&listed, moves[i].content, strlen(moves[i].content), NULL);
        matches += memcmp(&listed, &after, sizeof after) == 0;
    }
    require(matches == 1 && size <= SANKI_CONTENT_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_on("1n2k^3/P7/8/3-fP3/8/8/8/4K^2+R / W/j", (const char *)bytes, size);
    try_on("4g^3/F7/8/8/8/8/8/K^7 FR/ J/c", (const char *)bytes, size);
    return 0;
}
