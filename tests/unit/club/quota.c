#include "daemon/club/quota.h"
#include "daemon/club/bounds.h"
#include "tests/unit/unit.h"
#include "validator/kinds.h"

static const struct id player = {{1}}, session = {{2}}, other = {{3}};

START_TEST(allows_a_burst_and_then_a_steady_pace)
{
    struct id_map quotas = {0};
    struct id account = quota_of_key(&player, KIND_PLY, &session);
    int written = 0;
    for (int64_t now = 5000; now < 15000; now++)
        for (; quota_allows(&quotas, account, now); written++)
            quota_charge(&quotas, account, 1, now);
    ck_assert_int_eq(written, WRITE_BURST + 10 * WRITES_PER_SECOND);
    id_map_finish(&quotas);
}

START_TEST(keeps_a_game_apart_from_all_else)
{
    struct id_map quotas = {0};
    struct id game = quota_of_key(&player, KIND_PLY, &session);
    struct id spent[] = {quota_of_key(&player, KIND_PLY, &other),
                         quota_of_key(&other, KIND_PLY, &session),
                         quota_of_key(&player, KIND_CONCLUSION, &session),
                         quota_of_key(&player, 0, &session),
                         quota_of_session(&session),
                         quota_of_session(&game)};
    for (size_t i = 0; i < COUNT_OF(spent); i++) {
        quota_charge(&quotas, spent[i], WRITE_BURST, 1);
        ck_assert(!quota_allows(&quotas, spent[i], 1));
    }
    ck_assert(quota_allows(&quotas, game, 1));
    ck_assert(!quota_allows(&quotas, quota_of_key(&player, 0, &other), 1));
    id_map_finish(&quotas);
}

START_TEST(fresh_keys_neither_fill_memory_nor_clear_a_debt)
{
    struct id_map quotas = {0};
    quota_charge(&quotas, quota_of_session(&session), WRITE_BURST, 1);
    for (uint32_t i = 0; i < 3 * WRITERS_REMEMBERED; i++) {
        struct id key = {{0}};
        memcpy(key.bytes, &i, sizeof i);
        quota_charge(&quotas, quota_of_key(&key, 0, &key), 1, 1);
    }
    ck_assert_uint_le(quotas.count, WRITERS_REMEMBERED);
    ck_assert(!quota_allows(&quotas, quota_of_session(&session), 1));
    id_map_finish(&quotas);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, allows_a_burst_and_then_a_steady_pace);
    tcase_add_test(tests, keeps_a_game_apart_from_all_else);
    tcase_add_test(tests, fresh_keys_neither_fill_memory_nor_clear_a_debt);
}
