/*
 * Copies SQLite's log into the database. A move that comes meanwhile waits for the writer, so while
 * games are played a second connection copies most of it, and the writer only the rest.
 *
 * Before 3.51.3, SQLite can lose pages if a checkpoint starts just as a commit begins the log
 * afresh, which it does only when all of it is copied. So the second connection starts only when
 * some is not, and no other checkpoint runs until it has ended.
 */
#include "storage/sql.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* In pages. A long log lets a page that many commits touch be copied back once. */
    LOG_MAX = 4000,
    REST_MAX = 250,
    /* The writer may outrun the second connection, and the log must begin afresh all the same. */
    PASSES_MAX = 3,

    /* From this length on, and with each such growth, readers stop to let it begin afresh. */
    LOG_LONG = 8000,
    LOG_GROWTH = 2000,
    RESTART_POLL_MS = 5,
    RESTART_WAIT_MS = 1000,

    /* In bytes. The log's file is cut back to this when it begins afresh; beside games, in steps.
     */
    FILE_KEPT = 32 << 20,
    FILE_CUT_MAX = 1 << 20
};

/* As of the last commit, for the readers. A process has one writer. */
static atomic_int log_length;

/*
 * Returns whether it copied the whole log. The commits are durable either way; after a failure,
 * the next commit prompts another try.
 */
static bool copy(sqlite3 *db, int *copied)
{
    int pages;
    int result = sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_PASSIVE, &pages, copied);
    /* Past any log, so that no pass is started in ignorance of what this one did. */
    if (result != SQLITE_OK)
        *copied = INT32_MAX;
    return pages == *copied;
}

static void *run_pass(void *argument)
{
    struct checkpoints *state = argument;
    sqlite3 *db = state->second->db;
    int before = state->copied;
    state->passes += copy(db, &state->copied);
    /* SQLite leaves the sync to the pass that ends the log, which is the writer's. */
    sqlite3_file *file;
    if (state->copied != before &&
        sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file) == SQLITE_OK)
        file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
    state->pass_ended = true;
    return NULL;
}

static void await_pass(struct checkpoints *state)
{
    if (state->pass_started)
        pthread_join(state->thread, NULL);
    state->pass_started = false;
}

static bool start_pass(struct store *store)
{
    struct checkpoints *state = &store->checkpoints;
    struct buffer error = {0};
    if (!state->second)
        state->second = store_open(sqlite3_db_filename(store->db, "main"), STORE_READ, &error);
    buffer_finish(&error);
    state->pass_ended = false;
    state->pass_started =
        state->second && pthread_create(&state->thread, NULL, run_pass, state) == 0;
    return state->pass_started;
}

static void copy_here(struct store *store)
{
    struct checkpoints *state = &store->checkpoints;
    await_pass(state);
    state->passes = 0;
    if (copy(store->db, &state->copied))
        state->copied = state->log_pages = 0;
}

static int on_commit(void *store, sqlite3 *db, const char *name, int pages)
{
    (void)db, (void)name;
    struct checkpoints *state = &((struct store *)store)->checkpoints;
    log_length = state->log_pages = pages;
    if (!state->brisk && pages >= LOG_MAX)
        copy_here(store);
    return SQLITE_OK;
}

/* Cutting the file holds up a commit for about half a millisecond a megabyte. */
static void limit_file(struct store *store, bool brisk)
{
    struct stat file = {0};
    if (brisk)
        stat(sqlite3_filename_wal(sqlite3_db_filename(store->db, "main")), &file);
    int64_t limit =
        file.st_size > FILE_KEPT + FILE_CUT_MAX ? file.st_size - FILE_CUT_MAX : FILE_KEPT;
    if (limit == store->checkpoints.file_limit)
        return;
    store->checkpoints.file_limit = limit;
    char pragma[64];
    snprintf(pragma, sizeof pragma, "PRAGMA journal_size_limit = %lld", (long long)limit);
    sql_script(store, pragma);
}

void checkpoints_init(struct store *store)
{
    sqlite3_wal_hook(store->db, on_commit, store);
    limit_file(store, false);
}

void store_checkpoint(struct store *store, bool brisk)
{
    struct checkpoints *state = &store->checkpoints;
    state->brisk = brisk;
    if (!brisk || state->log_pages >= LOG_MAX)
        limit_file(store, brisk);
    if (!brisk || (state->pass_started && !state->pass_ended))
        return;
    await_pass(state);
    if (state->log_pages < LOG_MAX)
        state->copied = state->passes = 0;
    else if (state->log_pages - state->copied <= REST_MAX || state->passes >= PASSES_MAX ||
             !start_pass(store))
        copy_here(store);
}

void store_let_log_restart(struct store *store)
{
    int *borne = &store->checkpoints.length_borne;
    int length = log_length;
    if (length >= *borne && length < *borne + LOG_GROWTH)
        return;
    for (int waited = 0; log_length >= LOG_LONG && waited < RESTART_WAIT_MS;
         waited += RESTART_POLL_MS)
        usleep(RESTART_POLL_MS * 1000);
    *borne = log_length;
}

void checkpoints_finish(struct checkpoints *state)
{
    await_pass(state);
    store_close(state->second);
}
