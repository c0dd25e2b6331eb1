#include "base/id_map.h"
#include "base/sha256.h"
#include "tests/unit/unit.h"

START_TEST(agrees_with_an_array_through_puts_and_removals)
{
    uint64_t expected[251] = {0};
    struct id_map map = {.seed = 7};
    for (uint64_t turn = 1; turn < 5000; turn++) {
        struct id dice = sha256(&turn, sizeof turn);
        size_t chosen = dice.bytes[0] % COUNT_OF(expected);
        struct id key = {{(uint8_t)chosen}};
        expected[chosen] = dice.bytes[1] % 3 ? turn : 0;
        if (expected[chosen])
            ck_assert(id_map_put(&map, &key, turn));
        else
            id_map_remove(&map, &key);
        bool agrees = true;
        for (size_t i = 0; i < COUNT_OF(expected); i++)
            agrees &= id_map_get(&map, &(struct id){{(uint8_t)i}}) == expected[i];
        ck_assert(agrees);
    }
    id_map_finish(&map);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, agrees_with_an_array_through_puts_and_removals);
}
