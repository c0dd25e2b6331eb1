/* An empty database, in a transaction that must succeed. */
#pragma once

#include "storage/sql.h"
#include "tests/unit/unit.h"

static struct store *store;

static inline void open_store(void)
{
    struct buffer error = {0};
    ck_assert_ptr_nonnull(store = store_open(":memory:", STORE_WRITE, &error));
    store_begin(store);
}

static inline void close_store(void)
{
    bool committed = store_commit(store);
    ck_assert_msg(committed, "%s", store_error(store));
    store_close(store);
}
