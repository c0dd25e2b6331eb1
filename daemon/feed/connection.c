#include "daemon/feed/connection.h"

#include "daemon/feed/pings.h"
#include "daemon/feed/subscriptions.h"
#include "daemon/feed/turns.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    OUT_KEPT = 2048, /* a larger buffer is freed once it is written */
    /* Thousands may be dropped at once, and closing each takes tens of microseconds. */
    CLOSINGS_A_TURN = 32,
    /* A frame's first byte (RFC 6455, 5.2). */
    FINAL_TEXT = 0x81,
    FINAL_PING = 0x89
};

static void send_ok(struct sender *sender, const struct id *id, bool accepted, const char *reason)
{
    connection_reply(lws_container_of(sender, struct connection, sender), "OK",
                     text_of(id_hex(id).text), accepted ? "true" : "false", reason);
}

static void played(struct sender *sender)
{
    struct connection *connection = lws_container_of(sender, struct connection, sender);
    connection->plays = true;
    connection->live.share.used = 0;
}

static void relieved(struct sender *sender)
{
    connection_settle(lws_container_of(sender, struct connection, sender));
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
    *connection = (struct connection){.feed = feed,
                                      .wsi = wsi,
                                      .sender = {.admission = feed->parts.admission,
                                                 .answer = send_ok,
                                                 .played = played,
                                                 .relieved = relieved},
                                      .opened_ms = clock_now().monotonic_ms,
                                      .live.connection = connection,
                                      .requests.connection = connection};
    lws_set_opaque_user_data(wsi, connection);
    lws_dll2_add_tail(&connection->link, handshake ? &feed->websockets : &feed->http_sockets);
    if (handshake)
        pings_add(connection);
    else
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, REQUEST_SECONDS);
}

static void count_unsent(struct connection *connection)
{
    struct feed *feed = connection->feed;
    bool counts = connection_open(connection) && connection->link.owner == &feed->websockets;
    size_t unsent = counts ? connection_unsent(connection) : 0;
    feed->unsent += unsent - connection->unsent_counted;
    connection->unsent_counted = unsent;
    if (unsent == 0)
        lws_dll2_remove(&connection->unflushed);
    else if (lws_dll2_is_detached(&connection->unflushed))
        lws_dll2_add_tail(&connection->unflushed, &feed->unflushed);
}

static bool must_pause(const struct connection *connection)
{
    if (connection->link.owner == &connection->feed->http_sockets)
        return connection->answering || connection->http_waits;
    return connection->rationed || sender_must_wait(&connection->sender) ||
           connection->messages.size >=
               (connection->plays ? PLAYER_MESSAGES_WAITING_MAX : MESSAGES_WAITING_MAX) ||
           connection_unsent(connection) >= UNSENT_MAX;
}

static void release_if_done(struct connection *connection)
{
    if (!sender_is_idle(&connection->sender) || connection->document ||
        share_waits(&connection->requests.share))
        return;
    fair_queue_remove(&connection->feed->turns, &connection->live.share);
    subscriptions_close_all(connection);
    free(connection->credentials);
    buffer_finish(&connection->messages);
    buffer_finish(&connection->out);
    buffer_finish(&connection->body);
    free(connection);
}

void connection_settle(struct connection *connection)
{
    struct feed *feed = connection->feed;
    if (connection->in_slice)
        return;
    count_unsent(connection);
    while (feed->unsent > UNSENT_TOTAL_MAX)
        connection_drop(lws_container_of(feed->unflushed.head, struct connection, unflushed));
    turns_ask_live(connection);
    turns_ask_requests(connection);
    if (!connection->wsi) {
        release_if_done(connection);
    } else if (!connection->doomed && must_pause(connection) != connection->paused) {
        connection->paused = !connection->paused;
        lws_rx_flow_control(connection->wsi, !connection->paused);
    }
}

bool connection_make_room(lws_dll2_owner_t *sockets, int64_t tenure_ms)
{
    for (lws_dll2_t *link = sockets->head; link; link = link->next) {
        struct connection *connection = lws_container_of(link, struct connection, link);
        if (connection->plays || connection->doomed)
            continue;
        if (clock_now().monotonic_ms - connection->opened_ms < tenure_ms)
            return false;
        connection_drop(connection);
        return true;
    }
    return false;
}

void connection_drop(struct connection *connection)
{
    if (connection_open(connection))
        lws_dll2_add_tail(&connection->doomed_link, &connection->feed->doomed);
    /* A timer may drop it just before the loop waits. */
    if (connection->feed->doomed.count == 1)
        lws_cancel_service(connection->feed->parts.lws);
    connection->doomed = true;
    count_unsent(connection);
}

bool connection_close_some(struct feed *feed)
{
    for (int i = 0; feed->doomed.head && i < CLOSINGS_A_TURN; i++) {
        struct connection *connection =
            lws_container_of(feed->doomed.head, struct connection, doomed_link);
        lws_dll2_remove(&connection->doomed_link);
        lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    }
    return feed->doomed.head;
}

/*
 * libwebsockets makes a system call for each message that it frames. Framing them here lets one
 * call carry all that is waiting.
 */
static void add_frame_header(struct buffer *out, uint8_t first, uint64_t size)
{
    int length_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    uint8_t header[10] = {first, length_bytes == 0 ? (uint8_t)size : length_bytes == 2 ? 126 : 127};
    for (int i = 0; i < length_bytes; i++)
        header[2 + i] = (uint8_t)(size >> 8 * (length_bytes - 1 - i));
    buffer_add(out, header, 2 + (size_t)length_bytes);
}

static void send_frame(struct connection *connection, uint8_t first, const struct text *parts,
                       size_t count)
{
    if (!connection_open(connection))
        return;
    struct buffer *out = &connection->out;
    if (out->size == 0)
        lws_callback_on_writable(connection->wsi);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    add_frame_header(out, first, size);
    for (size_t i = 0; i < count; i++)
        buffer_add(out, parts[i].bytes, parts[i].size);
    if (out->failed)
        connection_drop(connection);
}

void connection_send(struct connection *connection, const struct text *parts, size_t count)
{
    send_frame(connection, FINAL_TEXT, parts, count);
}

void connection_ping(struct connection *connection)
{
    /* The library would not tell us of an empty pong. */
    struct text payload = text_of("?");
    send_frame(connection, FINAL_PING, &payload, 1);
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

/* The library keeps what the socket doesn't take, and calls again when that has gone. */
static bool hand_over(struct connection *connection, char *bytes, size_t size)
{
    if (lws_write(connection->wsi, (unsigned char *)bytes, size, LWS_WRITE_HTTP) < 0)
        return false;
    if (lws_partial_buffered(connection->wsi))
        connection->handed_over = size;
    return true;
}

bool connection_flush(struct connection *connection)
{
    struct buffer *out = &connection->out;
    struct buffer *body = &connection->body;
    connection->handed_over = 0;
    lws_dll2_remove(&connection->unflushed);
    if (connection->doomed)
        return false;
    if (body->size > 0) {
        size_t left = body->size - connection->body_sent;
        size_t size = left < BODY_PIECE ? left : BODY_PIECE;
        buffer_add(out, body->bytes + connection->body_sent, size);
        connection->body_sent = size < left ? connection->body_sent + size : 0;
        if (size < left)
            lws_callback_on_writable(connection->wsi);
        else
            buffer_finish(body);
    }
    if (out->failed || (out->size > 0 && !hand_over(connection, out->bytes, out->size)))
        return false;
    buffer_clear(out);
    if (out->capacity > OUT_KEPT)
        buffer_finish(out);
    return true;
}
