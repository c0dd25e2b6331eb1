#include "daemon/feed/listener.h"

#include "base/log.h"
#include "daemon/feed/connection.h"

#include <errno.h>

enum {
    ACCEPTS_A_TURN = 32,
    REST_MS = 100
};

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
            if (!connection_make_room(&feed->http_sockets, HTTP_TENURE_MS))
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
