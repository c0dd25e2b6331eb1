#include "daemon/feed/listener.h"

#include "base/log.h"
#include "daemon/feed/connection.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

enum {
    ACCEPTS_A_TURN = 64,
    REST_MS = 100
};

static bool listen_on(int listener, const struct addrinfo *address, uint16_t *port)
{
    static const int on = 1;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {.v6 = {0}};
    socklen_t size = sizeof bound;
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 || /* inherited */
        bind(listener, address->ai_addr, address->ai_addrlen) != 0 ||
        listen(listener, SOMAXCONN) != 0 || getsockname(listener, &bound.any, &size) != 0)
        return false;
    *port = ntohs(address->ai_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
    return true;
}

int listener_bind(struct feed *feed, struct buffer *error)
{
    const struct config *config = feed->parts.config;
    char port[8];
    snprintf(port, sizeof port, "%u", config->listen_port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    struct addrinfo *address = NULL;
    int unresolved = getaddrinfo(config->listen_host, port, &hints, &address);
    int listener =
        unresolved ? -1 : socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || !listen_on(listener, address, &feed->port)) {
        buffer_printf(error, "cannot listen on %s port %s: %s", config->listen_host, port,
                      unresolved ? gai_strerror(unresolved) : strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    if (address)
        freeaddrinfo(address);
    return listener;
}

static void listen_again(lws_sorted_usec_list_t *timer)
{
    struct feed *feed = lws_container_of(timer, struct feed, listen_again);
    if (feed->listener)
        lws_rx_flow_control(feed->listener, 1);
}

/* Leaves those who wait in the system's queue for a moment. */
static void rest(struct feed *feed, const char *cause)
{
    if (!feed->starved)
        log_line(LOG_WARNING, "the feed accepts no connections for now: %s", cause);
    feed->starved = true;
    lws_rx_flow_control(feed->listener, 0);
    lws_sul_schedule(feed->parts.lws, 0, &feed->listen_again, listen_again,
                     REST_MS * LWS_US_PER_MS);
}

void listener_accept(struct feed *feed)
{
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        size_t allowed = (size_t)feed->parts.config->max_connections + HTTP_SPARE_CONNECTIONS;
        if (feed->websockets.count + feed->http_sockets.count >= allowed) {
            rest(feed, "max_connections is reached");
            return;
        }
        int socket =
            accept4(lws_get_socket_fd(feed->listener), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0) {
            connection_adopt(feed, socket, NULL);
        } else if (errno == EAGAIN) {
            feed->starved = false;
            return;
        } else if (errno != ECONNABORTED && errno != EINTR) {
            rest(feed, strerror(errno));
            return;
        }
    }
}
