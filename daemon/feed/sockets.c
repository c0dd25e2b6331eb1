#include "daemon/feed/sockets.h"

#include "daemon/club/rate.h"
#include "daemon/feed/connection.h"
#include "daemon/feed/http.h"
#include "daemon/feed/messages.h"
#include "daemon/feed/turns.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    READ_SIZE = 4096,
    READY_AT_ONCE = 1024
};

/* A player who sends more often than this, or fills a read, is read in everyone's line. */
static const struct rate players_reads = {8, 100};

/* The loop's turn follows, so there is nothing to do but wake it. */
static int on_ready(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)wsi, (void)reason, (void)user, (void)in, (void)size;
    return 0;
}

bool sockets_open(struct feed *feed)
{
    static const struct lws_protocols protocols[2] = {{.name = "feed", .callback = on_ready}};
    struct lws_vhost *vhost = lws_create_vhost(
        feed->parts.lws, &(struct lws_context_creation_info){.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                             .vhost_name = "feed",
                                                             .protocols = protocols});
    if (!vhost || (feed->poller = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return false;
    /* The library closes it. */
    return lws_adopt_descriptor_vhost(vhost, LWS_ADOPT_RAW_FILE_DESC,
                                      (lws_sock_file_fd_type){.filefd = feed->poller},
                                      protocols->name, NULL) &&
           epoll_ctl(feed->poller, EPOLL_CTL_ADD, feed->parts.socket,
                     &(struct epoll_event){EPOLLIN | EPOLLET, {.ptr = NULL}}) == 0;
}

bool sockets_watch(struct connection *connection)
{
    struct epoll_event wanted = {EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {.ptr = connection}};
    return epoll_ctl(connection->feed->poller, EPOLL_CTL_ADD, connection->socket, &wanted) == 0;
}

void sockets_close(struct connection *connection)
{
    /* A module's process that is just starting may hold a copy, which would keep it in the set. */
    if (!connection->feed->stopping)
        epoll_ctl(connection->feed->poller, EPOLL_CTL_DEL, connection->socket, NULL);
    close(connection->socket);
    connection->socket = -1;
}

void sockets_poll(struct feed *feed)
{
    struct epoll_event ready[READY_AT_ONCE];
    int count = epoll_wait(feed->poller, ready, READY_AT_ONCE, 0);
    for (int i = 0; i < count; i++) {
        struct connection *connection = ready[i].data.ptr;
        uint32_t events = ready[i].events;
        if (!connection) {
            feed->newcomers_wait = true;
            continue;
        }
        connection->broken |= (events & (EPOLLERR | EPOLLHUP)) != 0;
        connection->input_ends |= events & EPOLLRDHUP || connection->broken;
        connection->readable |= events & EPOLLIN || connection->input_ends;
        connection->writable |= (events & EPOLLOUT) != 0;
        connection_settle(connection);
    }
}

void sockets_want_read(struct connection *connection, bool wanted)
{
    if (!wanted) {
        lws_dll2_remove(&connection->line_link);
    } else if (lws_dll2_is_detached(&connection->line_link)) {
        bool prompt = connection->plays &&
                      rate_left(players_reads, connection->reads, clock_now().monotonic_ms) > 0;
        lws_dll2_add_tail(&connection->line_link,
                          &connection->feed->to_read[prompt ? LINE_PLAYERS : LINE_OTHERS]);
        turns_wake(connection->feed);
    }
}

static void read_once(struct connection *connection)
{
    char bytes[READ_SIZE];
    ssize_t size = recv(connection->socket, bytes, sizeof bytes, 0);
    if (size == 0 || (size < 0 && (errno != EAGAIN || connection->input_ends))) {
        connection_drop(connection);
        return;
    }
    connection->readable = size == READ_SIZE || connection->input_ends;
    int64_t now = clock_now().monotonic_ms;
    connection->reads = earlier(rate_charge(players_reads, connection->reads,
                                            size == READ_SIZE ? players_reads.burst : 1, now),
                                rate_charge(players_reads, 0, players_reads.burst, now));
    if (size > 0 && connection_is_websocket(connection))
        messages_receive(connection, bytes, (size_t)size);
    else if (size > 0)
        http_receive(connection, (struct text){bytes, (size_t)size});
}

void sockets_read(struct feed *feed, enum feed_line line)
{
    lws_usec_t end = lws_now_usecs() + PART_US;
    for (lws_dll2_t *link; (link = feed->to_read[line].head) && lws_now_usecs() < end;) {
        struct connection *connection = lws_container_of(link, struct connection, line_link);
        lws_dll2_remove(link);
        connection->being_served = true;
        read_once(connection);
        connection->being_served = false;
        connection_settle(connection);
    }
}
