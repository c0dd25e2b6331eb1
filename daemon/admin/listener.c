#include "daemon/admin/listener.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

bool listener_open(struct listener *listener, const char *directory, const char *name, mode_t mode,
                   struct buffer *error)
{
    struct sockaddr_un *address = &listener->address;
    char *path = address->sun_path;
    size_t room = sizeof address->sun_path;
    address->sun_family = AF_UNIX;
    if ((size_t)snprintf(path, room, "%s/%s", directory, name) >= room) {
        buffer_printf(error,
                      "%s/%s is too long for a socket, whose path may have %zu bytes:"
                      " choose a shorter state directory",
                      directory, name, room - 1);
        return false;
    }
    /* We hold the directory's lock, so a socket there is a dead daemon's. */
    unlink(path);
    listener->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener->socket >= 0 &&
        bind(listener->socket, (struct sockaddr *)address, sizeof *address) == 0 &&
        chmod(path, mode) == 0 && listen(listener->socket, SOMAXCONN) == 0)
        return true;
    buffer_printf(error, "cannot listen on %s: %s", path, strerror(errno));
    return false;
}

void listener_close(struct listener *listener)
{
    if (listener->socket < 0)
        return;
    unlink(listener->address.sun_path);
    close(listener->socket);
    listener->socket = -1;
}
