#include "daemon/port.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#define STORED_NAME "stored-feed"

enum {
    FORGETTING_US = 5000000
};

/* What a socket unit gives, or what we left with systemd if `listen` is the same. Else -1. */
static int inherit(const struct addrinfo *address)
{
    const char *names = getenv("LISTEN_FDNAMES");
    bool stored = names && strcmp(names, STORED_NAME) == 0;
    int socket = SD_LISTEN_FDS_START;
    if (sd_listen_fds(true) < 1)
        return -1;
    if ((stored ? sd_is_socket_sockaddr(socket, SOCK_STREAM, address->ai_addr, address->ai_addrlen,
                                        true)
                : sd_is_socket_inet(socket, AF_UNSPEC, SOCK_STREAM, true, 0)) > 0)
        return socket;
    close(socket);
    /* The new address may have the same port, which is free only once systemd has let go. */
    sd_notify(0, "FDSTOREREMOVE=1\nFDNAME=" STORED_NAME);
    sd_notify_barrier(0, FORGETTING_US);
    return -1;
}

static bool listen_on(int *listener, const struct addrinfo *address, uint16_t *port)
{
    static const int on = 1;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {.v6 = {0}};
    socklen_t size = sizeof bound;
    if ((*listener = inherit(address)) < 0 &&
        ((*listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0 ||
         setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
         bind(*listener, address->ai_addr, address->ai_addrlen) != 0 ||
         listen(*listener, SOMAXCONN) != 0))
        return false;
    if (fcntl(*listener, F_SETFL, O_NONBLOCK) != 0 ||
        setsockopt(*listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 || /* inherited */
        getsockname(*listener, &bound.any, &size) != 0)
        return false;
    *port = ntohs(bound.any.sa_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
    return true;
}

int port_open(const struct config *config, uint16_t *port, struct buffer *error)
{
    char service[8];
    snprintf(service, sizeof service, "%u", config->listen_port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    struct addrinfo *address = NULL;
    int unresolved = getaddrinfo(config->listen_host, service, &hints, &address);
    int listener = -1;
    if (unresolved || !listen_on(&listener, address, port)) {
        buffer_printf(error, "cannot listen on %s port %s: %s", config->listen_host, service,
                      unresolved ? gai_strerror(unresolved) : strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    if (address)
        freeaddrinfo(address);
    return listener;
}

void port_announce(int socket)
{
    sd_pid_notify_with_fds(0, 0, "READY=1\nFDSTORE=1\nFDNAME=" STORED_NAME, &socket, 1);
}
