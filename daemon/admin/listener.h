/* A listening socket in the state directory. */
#pragma once

#include "base/buffer.h"

#include <sys/types.h>
#include <sys/un.h>

struct listener {
    int socket; /* -1 when closed */
    struct sockaddr_un address;
    size_t client_count;
};

/* False after appending why to `error`. Close it either way. */
bool listener_open(struct listener *listener, const char *directory, const char *name, mode_t mode,
                   struct buffer *error);

/* Also removes its file. */
void listener_close(struct listener *listener);
