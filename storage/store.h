/*
 * A connection to the database, for one thread at a time. The daemon has one that writes.
 *
 * All use lies between store_begin and store_commit. The first failure is remembered: later calls
 * do nothing and find nothing, and store_commit returns false. So nothing that was read may be
 * believed, and nothing that was written reported, until store_commit has returned true.
 */
#pragma once

#include "base/buffer.h"

enum store_access {
    STORE_READ,
    STORE_WRITE /* creates the database, or migrates it */
};

struct store;

/* NULL after appending why to `error`. A damaged or newer database is left untouched. */
struct store *store_open(const char *path, enum store_access access, struct buffer *error);
void store_close(struct store *store);

void store_begin(struct store *store);

/* Begins a transaction that only reads, on either kind of connection. */
void store_begin_reading(struct store *store);

/* Durable when it returns true; otherwise everything since store_begin is undone. */
bool store_commit(struct store *store);

/* Fails the transaction for a cause outside SQLite, such as memory. Returns false. */
bool store_fail(struct store *store, const char *cause);
bool store_failed(const struct store *store);

/* Why the last transaction failed. */
const char *store_error(const struct store *store);

/* Whether that was damage to the file, which trying again won't mend. */
bool store_damaged(const struct store *store);

/*
 * Between the writer's transactions. While `brisk`, the log is copied into the database in this
 * call and beside the writer; otherwise a commit does it.
 */
void store_checkpoint(struct store *store, bool brisk);

/*
 * Between a reader's transactions. The writer can begin its log afresh only while nobody reads, so
 * this waits for that, a second at most, each time that a long log has grown much longer.
 */
void store_let_log_restart(struct store *store);

/* Gives cached pages back to the system. */
void store_release_memory(struct store *store);

/* Totals kept up to date, so that reading one costs the same at any size. */
int64_t store_counter(struct store *store, const char *name);
void store_add_to_counter(struct store *store, const char *name, int64_t amount);

/* Writes nothing when it has that value already, so the commit may need no sync. */
void store_set_counter(struct store *store, const char *name, int64_t value);
