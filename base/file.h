#pragma once

#include <stdbool.h>
#include <unistd.h>

/* Takes the descriptor, which may be -1 from a failed open. False unless all is on disk. */
static inline bool sync_and_close(int file)
{
    bool synced = file >= 0 && fsync(file) == 0;
    return file >= 0 && close(file) == 0 && synced;
}
