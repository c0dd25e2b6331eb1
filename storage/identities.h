/* The keys that this database has been run with. */
#pragma once

#include "storage/store.h"

#include <limits.h>

struct identity {
    struct id pubkey;
    char key_file[PATH_MAX]; /* where its secret was last read from */
    bool signs_all;          /* no standing result or notice is by an earlier key */
};

/* The latest. False when there is none. */
bool store_identity(struct store *store, struct identity *identity);

/* The same of a database that is not open. If it cannot be, that is appended to `error`. */
bool store_identity_of(const char *path, struct identity *identity, struct buffer *error);

bool store_has_used_key(struct store *store, const struct id *pubkey);

/* Makes it the latest. */
void store_save_identity(struct store *store, const struct identity *identity);
