/* A FEEN has one spelling, and any that is accepted can be played on. */
#include "tests/fuzz/position_laws.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const struct sanki_rules *rules = sanki_rules_builtin();
    struct sanki_position position;
    char feen[SANKI_FEEN_SIZE];
    if (!sanki_position_parse(&position, rules, (const char *)bytes, size))
        return 0;
    require(sanki_position_write(&position, feen) == size && memcmp(feen, bytes, size) == 0);
    for (size_t i = 0; i < 3 && check_and_play(rules, &position, size + bytes[i]);)
        i++;
    return 0;
}
