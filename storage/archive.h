/* The database as the judgement's archive. Use it inside a transaction. */
#pragma once

#include "storage/relays.h"
#include "validator/archive.h"

struct store_archive {
    struct archive archive;

    /* The ids that the judgement asked about and that may yet bring something, as struct id. */
    struct buffer asked;

    /* How many more events it will read; a long one counts as several. Below zero, reads fail. */
    int64_t allowance;

    struct store *store; /* the rest is private */
    struct event event;
    struct relay_record relay;
    struct buffer closings, ledger;
};

void store_archive_init(struct store_archive *archive, struct store *store);
void store_archive_finish(struct store_archive *archive);
