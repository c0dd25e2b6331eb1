#include "daemon/feed/connection.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    OUT_KEPT = 2048 /* a larger buffer is freed once it is written */
};

static void send_ok(struct sender *sender, const struct id *id, bool accepted, const char *reason)
{
    connection_reply(lws_container_of(sender, struct connection, sender), "OK",
                     text_of(id_hex(id).text), accepted ? "true" : "false", reason);
}

static void relieved(struct sender *sender)
{
    struct connection *connection = lws_container_of(sender, struct connection, sender);
    connection_pace(connection);
    connection_release(connection);
}

void connection_adopt(struct feed *feed, int socket, const char *handshake)
{
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        close(socket);
        return;
    }
    struct lws *wsi =
        handshake
            ? lws_adopt_socket_vhost_readbuf(feed->vhost, socket, handshake, strlen(handshake))
            : lws_adopt_descriptor_vhost(feed->vhost, LWS_ADOPT_SOCKET,
                                         (lws_sock_file_fd_type){.sockfd = socket}, FEED_PROTOCOL,
                                         NULL);
    if (!wsi) {
        free(connection);
        return;
    }
    *connection = (struct connection){
        .feed = feed, .wsi = wsi, .sender = {feed->parts.admission, send_ok, relieved}};
    lws_set_opaque_user_data(wsi, connection);
    lws_dll2_add_tail(&connection->link, handshake ? &feed->websockets : &feed->http_sockets);
    if (!handshake)
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, REQUEST_SECONDS);
}

void connection_release(struct connection *connection)
{
    if (connection->wsi || !sender_is_idle(&connection->sender) || connection->document)
        return;
    free(connection->credentials);
    buffer_finish(&connection->in);
    buffer_finish(&connection->out);
    free(connection);
}

void connection_drop(struct connection *connection)
{
    if (connection_open(connection))
        lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    connection->doomed = true;
}

/*
 * libwebsockets makes a system call for each message that it frames. Framing them here (RFC 6455,
 * 5.2: final, text, unmasked) lets one call carry all that is waiting.
 */
static void add_frame_header(struct buffer *out, uint64_t size)
{
    int length_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    uint8_t header[10] = {0x81, length_bytes == 0 ? (uint8_t)size : length_bytes == 2 ? 126 : 127};
    for (int i = 0; i < length_bytes; i++)
        header[2 + i] = (uint8_t)(size >> 8 * (length_bytes - 1 - i));
    buffer_add(out, header, 2 + (size_t)length_bytes);
}

void connection_send(struct connection *connection, const struct text *parts, size_t count)
{
    if (!connection_open(connection))
        return;
    struct buffer *out = &connection->out;
    if (out->size == 0)
        lws_callback_on_writable(connection->wsi);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    add_frame_header(out, size);
    for (size_t i = 0; i < count; i++)
        buffer_add(out, parts[i].bytes, parts[i].size);
    if (out->failed)
        connection_drop(connection);
}

void connection_reply(struct connection *connection, const char *verb, struct text name,
                      const char *value, const char *reason)
{
    struct buffer *reply = &connection->feed->reply;
    buffer_clear(reply);
    buffer_printf(reply, "[\"%s\",", verb);
    buffer_add_json_string(reply, name);
    if (value)
        buffer_printf(reply, ",%s", value);
    if (reason) {
        buffer_add_char(reply, ',');
        buffer_add_json_string(reply, text_of(reason));
    }
    buffer_add_char(reply, ']');
    if (reply->failed)
        connection_drop(connection);
    connection->replied = true;
    struct text whole = buffer_text(reply);
    connection_send(connection, &whole, 1);
}

bool connection_flush(struct connection *connection)
{
    struct buffer *out = &connection->out;
    connection->handed_over = 0;
    if (connection->doomed)
        return false;
    if (out->size == 0)
        return true;
    /* The library keeps what the socket doesn't take, and calls again when that has gone. */
    if (lws_write(connection->wsi, (unsigned char *)out->bytes, out->size, LWS_WRITE_HTTP) < 0)
        return false;
    if (lws_partial_buffered(connection->wsi))
        connection->handed_over = out->size;
    buffer_clear(out);
    if (out->capacity > OUT_KEPT)
        buffer_finish(out);
    return true;
}

void connection_pace(struct connection *connection)
{
    bool pause =
        sender_must_wait(&connection->sender) || connection_unsent(connection) >= UNSENT_MAX;
    if (connection_open(connection) && pause != connection->paused) {
        connection->paused = pause;
        lws_rx_flow_control(connection->wsi, !pause);
    }
}
