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

static const int on = 1;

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

static bool bind_anew(struct port *port, const struct addrinfo *address)
{
    return (port->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0)) >= 0 &&
           setsockopt(port->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           bind(port->socket, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(port->socket, SOMAXCONN) == 0;
}

/* Else the system would hold megabytes for each client that does not read. */
static const int unsent_max = 32 << 10;

static bool listen_on(struct port *port, const struct addrinfo *address)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {.v6 = {0}};
    socklen_t size = sizeof bound;
    port->inherited = (port->socket = inherit(address)) >= 0;
    /* What it accepts has these options too. */
    if ((!port->inherited && !bind_anew(port, address)) ||
        fcntl(port->socket, F_SETFL, O_NONBLOCK) != 0 ||
        setsockopt(port->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        setsockopt(port->socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_max, sizeof unsent_max) !=
            0 ||
        getsockname(port->socket, &bound.any, &size) != 0)
        return false;
    port->number = ntohs(bound.any.sa_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
    return true;
}

bool port_open(struct port *port, const struct config *config, struct buffer *error)
{
    char service[8];
    snprintf(service, sizeof service, "%u", config->listen_port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    struct addrinfo *address = NULL;
    int unresolved = getaddrinfo(config->listen_host, service, &hints, &address);
    bool listening = !unresolved && listen_on(port, address);
    if (!listening)
        buffer_printf(error, "cannot listen on %s port %s: %s", config->listen_host, service,
                      unresolved ? gai_strerror(unresolved) : strerror(errno));
    if (address)
        freeaddrinfo(address);
    return listening;
}

void port_close(struct port *port)
{
    if (port->socket >= 0)
        close(port->socket);
    port->socket = -1;
}

void port_announce(const struct port *port)
{
    if (port->inherited)
        sd_notify(0, "READY=1");
    else
        sd_pid_notify_with_fds(0, 0, "READY=1\nFDSTORE=1\nFDNAME=" STORED_NAME, &port->socket, 1);
}
