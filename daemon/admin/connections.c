/* The sockets are in an epoll set of their own, which the daemon's loop watches as one file. */
#include "daemon/admin/connections.h"

#include "base/log.h"
#include "daemon/admin/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <libwebsockets.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CLIENTS_MAX = 64, /* for each socket */
    ADMIN_LINE_MAX = 32 << 20,
    PLUGIN_LINE_MAX = 2 << 20,
    READ_SIZE = 256 << 10,
    UNSENT_MAX = 1 << 20, /* with more, no further request is taken */
    ACCEPT_PAUSE_US = 200000
};

struct connections {
    lws_sorted_usec_list_t pause; /* first, for its callback */
    struct lws_context *lws;
    int epoll;
    struct listener listeners[2]; /* by client->trusted */
    struct client *clients;
    line_handler *handle;
    void *context;
    bool stopped;
};

static bool await(struct connections *connections, int change, int socket, uint32_t events,
                  void *owner)
{
    return epoll_ctl(connections->epoll, change, socket,
                     &(struct epoll_event){events, {.ptr = owner}}) == 0;
}

static void hang_up(struct client *client)
{
    if (client->socket < 0)
        return;
    await(client->connections, EPOLL_CTL_DEL, client->socket, 0, NULL);
    close(client->socket);
    client->socket = -1;
    client->watching = false;
}

static void forget(struct client *client)
{
    struct client **link = &client->connections->clients;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    client->connections->listeners[client->trusted].client_count--;
    hang_up(client);
    buffer_finish(&client->in);
    buffer_finish(&client->out);
    free(client);
}

static void send_some(struct client *client)
{
    if (client->out.failed)
        hang_up(client);
    if (client->socket < 0 || client->out.size == 0)
        return;
    ssize_t sent = send(client->socket, client->out.bytes, client->out.size, MSG_NOSIGNAL);
    if (sent > 0)
        buffer_consume(&client->out, (size_t)sent);
    else if (errno != EAGAIN && errno != EINTR)
        hang_up(client);
}

void client_dismiss(struct client *client, const char *error)
{
    buffer_printf(&client->out, "{\"error\":\"%s\"}\n", error);
    client->ended = true;
    client->watching = false;
    client->in.size = client->searched = 0;
}

static bool is_free(const struct client *client)
{
    return client->socket >= 0 && client->load < CLIENT_LOAD_MAX && client->out.size < UNSENT_MAX &&
           !client->connections->stopped;
}

static void take_lines(struct client *client)
{
    struct buffer *in = &client->in;
    size_t limit = client->trusted ? ADMIN_LINE_MAX : PLUGIN_LINE_MAX;
    size_t taken = 0;
    while (is_free(client) && client->searched < in->size) {
        const char *end = memchr(in->bytes + client->searched, '\n', in->size - client->searched);
        size_t stop = end ? (size_t)(end - in->bytes) : in->size;
        if (stop - taken > limit) {
            client_dismiss(client, "the line is too long");
            return;
        }
        client->searched = stop + (end != NULL);
        if (!end)
            break;
        struct text line = {in->bytes + taken, stop - taken};
        taken = client->searched;
        if (line.size > 0 && !text_is(line, "\r"))
            client->connections->handle(client->connections->context, client, line);
        if (client->out.size >= UNSENT_MAX)
            send_some(client);
    }
    if (taken > 0)
        buffer_consume(in, taken);
    client->searched -= taken;
}

void client_resume(struct client *client)
{
    if (client->serving)
        return;
    client->serving = true;
    send_some(client);
    take_lines(client);
    send_some(client);
    client->serving = false;

    bool unread = client->searched < client->in.size && !client->connections->stopped;
    if (client->ended && !client->watching && !client->calls && !client->out.size && !unread)
        hang_up(client);
    /* Lines that were left for want of room are taken when the socket is next writable. */
    uint32_t awaited = (is_free(client) && !client->ended && !unread ? EPOLLIN : 0) |
                       (client->out.size || (unread && is_free(client)) ? EPOLLOUT : 0);
    if (client->socket >= 0 && awaited != client->awaited &&
        !await(client->connections, EPOLL_CTL_MOD, client->socket, awaited, client))
        hang_up(client);
    client->awaited = awaited;
    if (client->socket < 0 && !client->calls)
        forget(client);
}

static void receive(struct client *client)
{
    char *room = buffer_room(&client->in, READ_SIZE);
    ssize_t size = room ? read(client->socket, room, READ_SIZE) : -1;
    if (size > 0) {
        client->in.size += (size_t)size;
    } else if (size == 0) {
        buffer_add_char(&client->in, '\n');
        client->ended = true;
    } else if (!room || (errno != EAGAIN && errno != EINTR)) {
        hang_up(client);
    }
}

static void set_accepting(struct connections *connections, uint32_t events)
{
    for (struct listener *each = connections->listeners; each < connections->listeners + 2; each++)
        await(connections, EPOLL_CTL_MOD, each->socket, events, each);
}

static void accept_again(lws_sorted_usec_list_t *pause)
{
    set_accepting((struct connections *)pause, EPOLLIN);
}

static void accept_client(struct connections *connections, struct listener *listener)
{
    int socket = accept4(listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        /* With no descriptor to spare, the listener would stay readable and spin the loop. */
        log_line(LOG_DEBUG, "%s: %s", listener->address.sun_path, strerror(errno));
        set_accepting(connections, 0);
        lws_sul_schedule(connections->lws, 0, &connections->pause, accept_again, ACCEPT_PAUSE_US);
        return;
    }
    struct client *client = malloc(sizeof *client);
    if (!client || !await(connections, EPOLL_CTL_ADD, socket, 0, client)) {
        free(client);
        close(socket);
        return;
    }
    *client = (struct client){.trusted = listener != connections->listeners,
                              .next = connections->clients,
                              .connections = connections,
                              .socket = socket};
    connections->clients = client;
    if (++listener->client_count > CLIENTS_MAX)
        client_dismiss(client, "too many connections");
    client_resume(client);
}

/* One event at a time: serving a client may free any other. */
static void serve(struct connections *connections)
{
    struct epoll_event event;
    if (epoll_wait(connections->epoll, &event, 1, 0) != 1)
        return;
    if (event.data.ptr == connections->listeners || event.data.ptr == connections->listeners + 1) {
        accept_client(connections, event.data.ptr);
        return;
    }
    struct client *client = event.data.ptr;
    if (event.events & EPOLLIN)
        receive(client);
    else if (event.events & (EPOLLHUP | EPOLLERR))
        hang_up(client);
    client_resume(client);
}

static int on_loop(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                   size_t size)
{
    (void)user, (void)in, (void)size;
    if (reason == LWS_CALLBACK_RAW_RX_FILE)
        serve(lws_vhost_user(lws_get_vhost(wsi)));
    return 0;
}

static bool listen_at(struct connections *connections, struct listener *listener,
                      const char *directory, const char *name, mode_t mode, struct buffer *error)
{
    if (!listener_open(listener, directory, name, mode, error))
        return false;
    if (await(connections, EPOLL_CTL_ADD, listener->socket, EPOLLIN, listener))
        return true;
    buffer_printf(error, "cannot watch %s: %s", name, strerror(errno));
    return false;
}

static bool join_loop(struct connections *connections, struct buffer *error)
{
    static const struct lws_protocols protocols[] = {{.name = "admin", .callback = on_loop}, {0}};
    struct lws_context_creation_info info = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                             .protocols = protocols,
                                             .vhost_name = "admin",
                                             .user = connections};
    struct lws_vhost *vhost = lws_create_vhost(connections->lws, &info);
    /* The loop closes what it adopts. */
    lws_sock_file_fd_type file = {.filefd =
                                      vhost ? fcntl(connections->epoll, F_DUPFD_CLOEXEC, 0) : -1};
    if (file.filefd >= 0 &&
        lws_adopt_descriptor_vhost(vhost, LWS_ADOPT_RAW_FILE_DESC, file, "admin", NULL))
        return true;
    buffer_add_string(error, "cannot watch the admin socket");
    return false;
}

struct connections *connections_create(struct daemon *daemon, line_handler *handle, void *context,
                                       struct buffer *error)
{
    struct connections *connections = malloc(sizeof *connections);
    if (!connections) {
        buffer_add_string(error, "out of memory");
        return NULL;
    }
    *connections = (struct connections){.lws = daemon->lws,
                                        .epoll = epoll_create1(EPOLL_CLOEXEC),
                                        .listeners = {{.socket = -1}, {.socket = -1}},
                                        .handle = handle,
                                        .context = context};
    const char *directory = daemon->config->state_dir;
    struct listener *listeners = connections->listeners;
    if (listen_at(connections, &listeners[false], directory, "plugin.sock", 0660, error) &&
        listen_at(connections, &listeners[true], directory, "admin.sock", 0600, error) &&
        join_loop(connections, error))
        return connections;
    connections_stop(connections);
    connections_destroy(connections);
    return NULL;
}

void connections_stop(struct connections *connections)
{
    connections->stopped = true;
    lws_sul_cancel(&connections->pause);
    listener_close(&connections->listeners[false]);
    listener_close(&connections->listeners[true]);
}

void connections_destroy(struct connections *connections)
{
    for (struct client *client = connections->clients, *next; client; client = next) {
        next = client->next;
        forget(client);
    }
    close(connections->epoll);
    free(connections);
}

struct client *connections_clients(const struct connections *connections)
{
    return connections->clients;
}
