/* The state directory. Both append to `error` when they fail. */
#pragma once

#include "base/buffer.h"

/* Creates it if need be, and checks that we can write it and the database. */
bool state_dir_prepare(const char *path, const char *database, struct buffer *error);

/* Returns a descriptor that holds its lock, or -1. */
int state_dir_lock(const char *path, struct buffer *error);
