#include "daemon/club/quota.h"
#include "daemon/club/bounds.h"
#include "storage/subjects.h"
#include "tests/unit/empty_store.h"
#include "validator/kinds.h"

static const struct id player = {{1}}, session = {{2}}, other = {{3}};
static struct quotas quotas;

static void start(void)
{
    open_store();
    sql_run(store, "INSERT INTO sessions(no, created_at, first, second) VALUES(?, 0, ?, ?)",
            ARGS(INT(store_ensure_subject(store, &session).no), ID(&player), ID(&other)));
    ck_assert(store_commit(store));
    quotas = (struct quotas){.store = store};
}

static void finish(void)
{
    quotas_finish(&quotas);
    store_close(store);
}

static struct contribution by(struct id author, uint16_t kind, struct id subject)
{
    return (struct contribution){{{9}}, author, subject, kind, 1};
}

static struct id fresh_key(uint32_t number)
{
    struct id key = {{0, 0, 0, 0, 1}};
    memcpy(key.bytes, &number, sizeof number);
    return key;
}

/* Returns how many were allowed. */
static int spend(struct contribution event, int64_t now)
{
    int count = 0;
    for (; quotas_classify(&quotas, &event, now), quotas_allow(&quotas, &event, now); count++)
        quotas_charge(&quotas, &event, now);
    return count;
}

START_TEST(allows_a_burst_and_then_a_steady_pace)
{
    ck_assert_int_eq(spend(by(player, KIND_PLY, session), 1), QUOTA_BURST);
    ck_assert_int_eq(spend(by(player, KIND_PLY, session), 1 + 10 * QUOTA_MS), 10);
}

START_TEST(a_flood_stops_its_author_and_strangers_but_no_other_account)
{
    spend(by(player, KIND_PLY, session), 1);
    ck_assert_int_eq(spend(by(fresh_key(1), KIND_PLY, session), 1), 0);
    ck_assert_int_eq(spend(by(fresh_key(1), KIND_ATTESTATION, session), 1), 0);
    ck_assert_int_eq(spend(by(other, KIND_PLY, session), 1), QUOTA_BURST);
    ck_assert_int_eq(spend(by(player, KIND_CONCLUSION, session), 1),
                     QUOTA_BURST / CONCLUSION_FACTOR);
    ck_assert_int_eq(spend(by(player, KIND_PLY, other), 1), QUOTA_BURST);
}

START_TEST(a_move_is_paced_then_hasty_then_none)
{
    struct contribution ply = by(player, KIND_PLY, session);
    for (int count = 0; count <= MOVES_MAX; count++) {
        ck_assert_int_eq(quotas_classify(&quotas, &ply, 1), count < PACE_BURST  ? PACED_MOVE
                                                            : count < MOVES_MAX ? HASTY_MOVE
                                                                                : NO_MOVE);
        quotas_charge(&quotas, &ply, 1);
    }
    struct contribution heavy = by(other, KIND_PLY, session);
    heavy.weight = MOVE_WEIGHT_MAX + 1;
    const struct contribution none[] = {heavy, by(fresh_key(1), KIND_PLY, session),
                                        by(other, KIND_ATTESTATION, session),
                                        by(other, KIND_PLY, other)};
    for (size_t i = 0; i < COUNT_OF(none); i++)
        ck_assert_int_eq(quotas_classify(&quotas, &none[i], 1), NO_MOVE);
}

START_TEST(fresh_keys_neither_fill_memory_nor_clear_a_debt)
{
    spend(by(player, KIND_PLY, session), 1);
    for (uint32_t i = 0; i < 2 * QUOTAS_REMEMBERED; i++) {
        struct contribution event = by(fresh_key(i), KIND_PLY, fresh_key(i));
        quotas_charge(&quotas, &event, 1);
    }
    ck_assert_uint_le(quotas.accounts.count, QUOTAS_REMEMBERED + 1);
    ck_assert_int_eq(spend(by(player, KIND_PLY, session), 1), 0);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, allows_a_burst_and_then_a_steady_pace);
    tcase_add_test(tests, a_flood_stops_its_author_and_strangers_but_no_other_account);
    tcase_add_test(tests, a_move_is_paced_then_hasty_then_none);
    tcase_add_test(tests, fresh_keys_neither_fill_memory_nor_clear_a_debt);
}
