/* A copy of one moment of a database of any version, which a daemon may be writing. */
#pragma once

#include "base/buffer.h"

/*
 * `to` is an empty file. If the daemon goes on after the copy, give the time as `running_at`, so
 * that whoever restores it knows that moves are missing; else 0. False after appending to `error`.
 */
bool store_backup(const char *from, const char *to, int64_t running_at, struct buffer *error);

/* Reads all of it. False, after appending to `error`, unless it is a sound database of ours. */
bool store_check_backup(const char *path, struct buffer *error);
