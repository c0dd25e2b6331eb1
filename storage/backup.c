#include "storage/backup.h"

#include <sqlite3.h>
#include <stdio.h>

enum {
    BUSY_TIMEOUT_MS = 5000
};

static bool copy_pages(sqlite3 *from, sqlite3 *to)
{
    /* In one step, since a copy in several would start again after each of the daemon's commits. */
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE;
}

bool store_backup(const char *from, const char *to, int64_t running_at, struct buffer *error)
{
    char stamp[160];
    snprintf(stamp, sizeof stamp,
             "PRAGMA journal_mode = DELETE; INSERT OR IGNORE INTO counters"
             " SELECT 'backup_taken_at', %lld AS at WHERE at",
             (long long)running_at);
    sqlite3 *original = NULL;
    sqlite3 *copy = NULL;
    bool done = sqlite3_open_v2(from, &original, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                sqlite3_busy_timeout(original, BUSY_TIMEOUT_MS) == SQLITE_OK &&
                sqlite3_open_v2(to, &copy, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
                copy_pages(original, copy) &&
                sqlite3_exec(copy, stamp, NULL, NULL, NULL) == SQLITE_OK;
    if (!done)
        buffer_printf(error, "cannot copy %s: %s", from, sqlite3_errmsg(copy ? copy : original));
    sqlite3_close(copy);
    sqlite3_close(original);
    return done;
}

bool store_check_backup(const char *path, struct buffer *error)
{
    sqlite3 *backup = NULL;
    sqlite3_stmt *check = NULL;
    bool checked =
        sqlite3_open_v2(path, &backup, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_exec(backup, "SELECT 1 FROM counters", NULL, NULL, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(backup, "PRAGMA quick_check(1)", -1, &check, NULL) == SQLITE_OK &&
        sqlite3_step(check) == SQLITE_ROW;
    const char *finding = checked ? (const char *)sqlite3_column_text(check, 0) : NULL;
    bool sound = finding && strcmp(finding, "ok") == 0;
    if (!sound)
        buffer_printf(error, "%s is no sound backup of sankid: %s", path,
                      checked ? "it is damaged" : sqlite3_errmsg(backup));
    sqlite3_finalize(check);
    sqlite3_close(backup);
    return sound;
}
