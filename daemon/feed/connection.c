#include "daemon/feed/connection.h"

#include "daemon/feed/deadlines.h"
#include "daemon/feed/delivery.h"
#include "daemon/feed/documents.h"
#include "daemon/feed/http.h"
#include "daemon/feed/messages.h"
#include "daemon/feed/origins.h"
#include "daemon/feed/reconciliation.h"
#include "daemon/feed/sockets.h"
#include "daemon/feed/spectators.h"
#include "daemon/feed/subscriptions.h"
#include "daemon/feed/turns.h"

#include <errno.h>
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

static void played(struct sender *sender)
{
    struct connection *connection = lws_container_of(sender, struct connection, sender);
    if (connection->plays)
        return;
    turns_leave(connection);
    lws_dll2_remove(&connection->place);
    connection->plays = true;
}

static void relieved(struct sender *sender)
{
    connection_settle(lws_container_of(sender, struct connection, sender));
}

void connection_adopt(struct feed *feed, int socket)
{
    struct connection *connection = malloc(sizeof *connection);
    if (!connection) {
        close(socket);
        return;
    }
    *connection = (struct connection){.feed = feed,
                                      .socket = socket,
                                      .sender = {.admission = feed->parts.admission,
                                                 .answer = send_ok,
                                                 .played = played,
                                                 .relieved = relieved},
                                      .opened_ms = clock_now().monotonic_ms,
                                      .live.connection = connection,
                                      .requests.connection = connection};
    lws_dll2_add_tail(&connection->place, &feed->http_places);
    deadlines_set(connection, WAIT_FOR_REQUEST);
    if (!sockets_watch(connection))
        connection_drop(connection);
}

void connection_upgrade(struct connection *connection)
{
    struct feed *feed = connection->feed;
    connection->opened_ms = clock_now().monotonic_ms;
    lws_dll2_remove(&connection->place);
    lws_dll2_add_tail(&connection->place, &feed->guest_places);
    lws_dll2_add_tail(&connection->link, &feed->websockets);
    deadlines_set(connection, WAIT_FOR_VISIT);
}

static void count_unsent(struct connection *connection)
{
    struct feed *feed = connection->feed;
    size_t unsent = connection_is_websocket(connection) ? connection_unsent(connection) : 0;
    feed->unsent += unsent - connection->unsent_counted;
    connection->unsent_counted = unsent;
    if (unsent == 0)
        lws_dll2_remove(&connection->unflushed);
    else if (lws_dll2_is_detached(&connection->unflushed))
        lws_dll2_add_tail(&connection->unflushed, &feed->unflushed);
}

static bool must_pause(const struct connection *connection)
{
    if (!connection_is_websocket(connection))
        return connection->answering || connection->http_waits;
    return sender_must_wait(&connection->sender) ||
           connection->messages.size >=
               (connection->plays ? PLAYER_MESSAGES_WAITING_MAX : MESSAGES_WAITING_MAX) ||
           connection_unsent(connection) >= UNSENT_MAX;
}

static void release_if_done(struct connection *connection)
{
    if (!sender_is_idle(&connection->sender) || connection->document ||
        share_waits(&connection->requests.share))
        return;
    turns_leave(connection);
    subscriptions_close_all(connection);
    free(connection->credentials);
    buffer_finish(&connection->messages);
    buffer_finish(&connection->out);
    buffer_finish(&connection->body);
    free(connection);
}

/* It has hung up, so it is the first to give way to a newcomer. */
static void offer_place(struct connection *connection)
{
    connection->opened_ms = -WEBSOCKET_TENURE_MS;
    lws_dll2_remove(&connection->place);
    lws_dll2_add_head(&connection->place, &connection->feed->guest_places);
}

void connection_settle(struct connection *connection)
{
    struct feed *feed = connection->feed;
    if (connection->being_served)
        return;
    count_unsent(connection);
    while (feed->unsent > UNSENT_TOTAL_MAX)
        connection_drop(lws_container_of(feed->unflushed.head, struct connection, unflushed));
    turns_ask_live(connection);
    turns_ask_requests(connection);
    bool pauses = must_pause(connection);
    if (pauses && connection->broken)
        connection_drop(connection);
    if (pauses && connection->input_ends && connection_is_websocket(connection))
        offer_place(connection);
    if (connection_open(connection))
        sockets_want_read(connection, connection->readable && !pauses);
    else if (connection->socket < 0)
        release_if_done(connection);
}

void connection_drop(struct connection *connection)
{
    if (!connection_open(connection))
        return;
    connection->doomed = true;
    origins_leave(connection);
    lws_dll2_remove(&connection->place);
    lws_dll2_remove(&connection->wait_link);
    lws_dll2_remove(&connection->line_link);
    lws_dll2_remove(&connection->link);
    lws_dll2_add_tail(&connection->link, &connection->feed->doomed);
    count_unsent(connection);
    turns_wake(connection->feed);
}

static void close_first(struct feed *feed)
{
    struct connection *connection = lws_container_of(feed->doomed.head, struct connection, link);
    lws_dll2_remove(&connection->link);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it can't see that the head has changed. */
    sockets_close(connection);
    if (connection->request_bytes <= REQUEST_BYTES_ASSURED)
        subscriptions_close_all(connection);
    delivery_forget(connection);
    messages_end(connection);
    sender_leave(&connection->sender);
    reconciliations_close_all(connection);
    spectator_leave(connection->spectator);
    http_end_response(connection);
    documents_resume(connection);
    connection_settle(connection);
}

void connection_close_some(struct feed *feed)
{
    for (lws_usec_t end = lws_now_usecs() + PART_US / 2;
         feed->doomed.head && lws_now_usecs() < end;)
        close_first(feed);
}

static void part_from(struct connection *connection)
{
    connection_flush(connection);
    connection_drop(connection);
}

void connection_close_all(struct feed *feed)
{
    while (feed->websockets.head)
        part_from(lws_container_of(feed->websockets.head, struct connection, link));
    while (feed->http_places.head)
        part_from(lws_container_of(feed->http_places.head, struct connection, place));
    while (feed->doomed.head)
        close_first(feed);
}

void connection_write_soon(struct connection *connection)
{
    connection->write_due = true;
    if (connection->out.failed)
        connection_drop(connection);
    turns_ask_live(connection);
}

void connection_send_frame(struct connection *connection, enum opcode opcode,
                           const struct text *parts, size_t count)
{
    if (!connection_open(connection))
        return;
    frames_write(&connection->out, opcode, parts, count);
    connection_write_soon(connection);
}

void connection_send(struct connection *connection, const struct text *parts, size_t count)
{
    connection_send_frame(connection, OPCODE_TEXT, parts, count);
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
    struct text whole = buffer_text(reply);
    connection_send(connection, &whole, 1);
}

static void note_written(struct connection *connection, size_t size)
{
    struct buffer *out = &connection->out;
    size_t from_out = size < out->size ? size : out->size;
    buffer_consume(out, from_out);
    if (out->size == 0 && out->capacity > OUT_KEPT)
        buffer_finish(out);
    connection->body_sent += size - from_out;
    if (connection->body_sent == connection->body.size) {
        buffer_finish(&connection->body);
        connection->body_sent = 0;
    }
    connection->write_due = connection_unsent(connection) > 0;
    lws_dll2_remove(&connection->unflushed);
}

void connection_flush(struct connection *connection)
{
    size_t body_left = connection->body.size - connection->body_sent;
    struct iovec parts[] = {{connection->out.bytes, connection->out.size},
                            {(char *)buffer_text(&connection->body).bytes + connection->body_sent,
                             body_left < BODY_PIECE ? body_left : BODY_PIECE}};
    ssize_t written =
        sendmsg(connection->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, 0);
    connection->writable = written == (ssize_t)(parts[0].iov_len + parts[1].iov_len);
    if (written >= 0)
        note_written(connection, (size_t)written);
    /* After another failure, what it sent is still read: it may have moved as it left. */
    else if (errno != EAGAIN)
        connection->broken = connection->input_ends = connection->readable = true;
}
