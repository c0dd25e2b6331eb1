/*
 * Two numbers kept outside the database, so that a start can tell how long the relay was away and
 * whether an old copy was put back. The file is never synced: an older value errs on the safe side.
 */
#pragma once

#include "base/buffer.h"

/* {0} when there is no file yet. */
struct alive {
    int64_t last_event;   /* the greatest serial that was committed */
    int64_t served_until; /* the last second in which the built-in relay was in service */
};

/* Returns a descriptor for sankid.alive in that directory, or -1 after appending to `error`. */
int alive_open(const char *state_dir, struct buffer *error);
struct alive alive_read(int file);
void alive_write(int file, struct alive alive);
