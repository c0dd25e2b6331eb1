#include "daemon/ingest/alive.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

int alive_open(const char *state_dir, struct buffer *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/sankid.alive", state_dir);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        buffer_printf(error, "cannot open %s: %s", path, strerror(errno));
    return file;
}

struct alive alive_read(int file)
{
    struct alive alive;
    bool sound = pread(file, &alive, sizeof alive, 0) == sizeof alive && alive.last_event >= 0 &&
                 alive.last_event < INT64_MAX / 2 && alive.served_until >= 0;
    return sound ? alive : (struct alive){0};
}

void alive_write(int file, struct alive alive)
{
    (void)!pwrite(file, &alive, sizeof alive, 0);
}
