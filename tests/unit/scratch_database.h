/* A database in a file, for tests with several connections. */
#pragma once

#include "storage/store.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch_database[32];

static inline struct store *scratch_database_create(void)
{
    struct buffer error = {0};
    snprintf(scratch_database, sizeof scratch_database, "/tmp/sankid-unit-XXXXXX");
    ck_assert_int_eq(close(mkstemp(scratch_database)), 0);
    struct store *store = store_open(scratch_database, STORE_WRITE, &error);
    ck_assert_msg(store, "%s", buffer_string(&error));
    return store;
}

static inline void scratch_database_remove(void)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char path[sizeof scratch_database + 4];
        snprintf(path, sizeof path, "%s%s", scratch_database, suffixes[i]);
        unlink(path);
    }
}
