#include "daemon/admin/connections.h"

#include "base/log.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libwebsockets.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    CLIENTS_MAX = 64, /* for each socket */
    ADMIN_LINE_MAX = 32 << 20,
    PLUGIN_LINE_MAX = 2 << 20,
    READ_SIZE = 256 << 10,
    UNSENT_MAX = 1 << 20, /* with more, no further request is taken */
    ACCEPT_PAUSE_US = 200000,
    SPARE_DESCRIPTORS = 4
};

/* A listening socket in the state directory. */
struct entrance {
    struct lws *wsi; /* NULL when closed */
    struct sockaddr_un address;
    size_t client_count;
};

struct connections {
    lws_sorted_usec_list_t pause; /* first, for its callback */
    struct lws_context *lws;
    struct lws_vhost *vhost;
    struct entrance entrances[2]; /* by client->trusted */
    struct client *clients;
    line_handler *handle;
    void *context;
    bool stopped;

    /* Held only to be given up for the operator, when strangers have taken all the others. */
    int spares[SPARE_DESCRIPTORS];
    size_t spare_count;
};

static void hang_up(struct client *client)
{
    if (client->wsi) {
        lws_set_opaque_user_data(client->wsi, NULL);
        lws_set_timeout(client->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    }
    client->wsi = NULL;
    client->watching = false;
}

static void forget(struct client *client)
{
    struct client **place = &client->connections->clients;
    while (*place != client)
        place = &(*place)->next;
    *place = client->next;
    client->connections->entrances[client->trusted].client_count--;
    buffer_finish(&client->in);
    buffer_finish(&client->out);
    free(client);
}

static void send_some(struct client *client)
{
    if (client->out.failed)
        hang_up(client);
    if (!client->wsi || client->out.size == 0)
        return;
    ssize_t sent =
        send(lws_get_socket_fd(client->wsi), client->out.bytes, client->out.size, MSG_NOSIGNAL);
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
    return client->wsi && client->load < CLIENT_LOAD_MAX && client->out.size < UNSENT_MAX &&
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
    if (client->wsi) {
        lws_rx_flow_control(client->wsi, is_free(client) && !client->ended && !unread);
        /* Lines that were left for want of room are taken when the socket is next writable. */
        if (client->out.size || (unread && is_free(client)))
            lws_callback_on_writable(client->wsi);
    } else if (!client->calls) {
        forget(client);
    }
}

static void receive(struct client *client)
{
    char *room = buffer_room(&client->in, READ_SIZE);
    ssize_t size = room ? read(lws_get_socket_fd(client->wsi), room, READ_SIZE) : -1;
    if (size > 0) {
        client->in.size += (size_t)size;
    } else if (size == 0) {
        buffer_add_char(&client->in, '\n');
        client->ended = true;
    } else if (!room || (errno != EAGAIN && errno != EINTR)) {
        hang_up(client);
    }
}

static void accept_again(lws_sorted_usec_list_t *pause)
{
    struct entrance *entrances = ((struct connections *)pause)->entrances;
    for (struct entrance *each = entrances; each < entrances + 2; each++)
        if (each->wsi)
            lws_rx_flow_control(each->wsi, true);
}

static void keep_spares(struct connections *connections)
{
    int spare;
    while (connections->spare_count < SPARE_DESCRIPTORS &&
           (spare = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0)
        connections->spares[connections->spare_count++] = spare;
}

/* Takes the descriptor. As a plain file, libwebsockets only polls it, and we read and write. */
static struct lws *adopt(struct connections *connections, int socket, void *owner)
{
    struct lws *wsi =
        lws_adopt_descriptor_vhost(connections->vhost, LWS_ADOPT_RAW_FILE_DESC,
                                   (lws_sock_file_fd_type){.filefd = socket}, "admin", NULL);
    if (wsi)
        lws_set_opaque_user_data(wsi, owner);
    return wsi;
}

static void accept_client(struct connections *connections, struct entrance *entrance)
{
    bool trusted = entrance != connections->entrances;
    int socket;
    while ((socket = accept4(lws_get_socket_fd(entrance->wsi), NULL, NULL,
                             SOCK_NONBLOCK | SOCK_CLOEXEC)) < 0 &&
           (errno == EMFILE || errno == ENFILE) && trusted && connections->spare_count > 0)
        close(connections->spares[--connections->spare_count]);
    if (socket < 0) {
        /* It would stay readable, and spin the loop. */
        log_line(LOG_DEBUG, "%s: %s", entrance->address.sun_path, strerror(errno));
        lws_rx_flow_control(entrance->wsi, false);
        lws_sul_schedule(connections->lws, 0, &connections->pause, accept_again, ACCEPT_PAUSE_US);
        return;
    }
    struct client *client = malloc(sizeof *client);
    if (!client) {
        close(socket);
        return;
    }
    *client = (struct client){.trusted = trusted,
                              .next = connections->clients,
                              .connections = connections,
                              .wsi = adopt(connections, socket, client)};
    connections->clients = client;
    if (++entrance->client_count > CLIENTS_MAX)
        client_dismiss(client, "too many connections");
    client_resume(client);
}

static void on_client(struct client *client, enum lws_callback_reasons reason)
{
    if (reason == LWS_CALLBACK_RAW_CLOSE_FILE) {
        client->wsi = NULL;
        client->watching = false;
    } else if (reason == LWS_CALLBACK_RAW_RX_FILE) {
        receive(client);
    } else if (reason == LWS_CALLBACK_RAW_WRITEABLE_FILE) {
        /* libwebsockets 4.1 forgets a wish to write that is made during this callback. */
        lws_set_timer_usecs(client->wsi, 1);
        return;
    }
    client_resume(client);
}

static int on_socket(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size)
{
    (void)user, (void)in, (void)size;
    if (reason != LWS_CALLBACK_RAW_RX_FILE && reason != LWS_CALLBACK_RAW_WRITEABLE_FILE &&
        reason != LWS_CALLBACK_RAW_CLOSE_FILE && reason != LWS_CALLBACK_TIMER &&
        reason != LWS_CALLBACK_WSI_DESTROY)
        return 0;
    struct connections *connections = lws_vhost_user(lws_get_vhost(wsi));
    void *owner = lws_get_opaque_user_data(wsi);
    if (reason == LWS_CALLBACK_WSI_DESTROY) {
        keep_spares(connections); /* its descriptor has just come free */
    } else if (owner == connections->entrances || owner == connections->entrances + 1) {
        if (reason == LWS_CALLBACK_RAW_CLOSE_FILE)
            ((struct entrance *)owner)->wsi = NULL;
        else
            accept_client(connections, owner);
    } else if (owner) {
        on_client(owner, reason);
    }
    return 0;
}

static bool listen_at(struct connections *connections, bool trusted, const char *directory,
                      struct buffer *error)
{
    struct entrance *entrance = &connections->entrances[trusted];
    const char *name = trusted ? "admin.sock" : "plugin.sock";
    char *path = entrance->address.sun_path;
    size_t room = sizeof entrance->address.sun_path;
    entrance->address.sun_family = AF_UNIX;
    if ((size_t)snprintf(path, room, "%s/%s", directory, name) >= room) {
        buffer_printf(error,
                      "%s/%s is too long for a socket, whose path may have %zu bytes:"
                      " choose a shorter state directory",
                      directory, name, room - 1);
        return false;
    }
    /* We hold the directory's lock, so a socket there is a dead daemon's. */
    unlink(path);
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool listening =
        file >= 0 &&
        bind(file, (struct sockaddr *)&entrance->address, sizeof entrance->address) == 0 &&
        chmod(path, trusted ? 0600 : 0660) == 0 && listen(file, SOMAXCONN) == 0;
    if (listening && (entrance->wsi = adopt(connections, file, entrance)))
        return true;
    buffer_printf(error, "cannot listen on %s: %s", path, strerror(errno));
    if (!listening && file >= 0)
        close(file);
    return false;
}

struct connections *connections_create(struct lws_context *lws, const char *directory,
                                       line_handler *handle, void *context, struct buffer *error)
{
    static const struct lws_protocols protocols[2] = {{.name = "admin", .callback = on_socket}};
    struct connections *connections = malloc(sizeof *connections);
    if (!connections)
        return NULL;
    *connections = (struct connections){.lws = lws, .handle = handle, .context = context};
    connections->vhost = lws_create_vhost(
        lws, &(struct lws_context_creation_info){.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                 .protocols = protocols,
                                                 .vhost_name = "admin",
                                                 .user = connections});
    keep_spares(connections);
    if (connections->vhost && listen_at(connections, false, directory, error) &&
        listen_at(connections, true, directory, error))
        return connections;
    connections_stop(connections);
    if (connections->vhost)
        lws_vhost_destroy(connections->vhost);
    connections_destroy(connections);
    return NULL;
}

void connections_stop(struct connections *connections)
{
    connections->stopped = true;
    lws_sul_cancel(&connections->pause);
    for (struct entrance *each = connections->entrances; each < connections->entrances + 2; each++)
        if (each->wsi) {
            unlink(each->address.sun_path);
            lws_set_timeout(each->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
        }
}

void connections_destroy(struct connections *connections)
{
    assert(!connections->clients);
    while (connections->spare_count > 0)
        close(connections->spares[--connections->spare_count]);
    free(connections);
}

struct client *connections_clients(const struct connections *connections)
{
    return connections->clients;
}
