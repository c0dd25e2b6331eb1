#include "daemon/feed/http.h"

#include "daemon/feed/connection.h"
#include "daemon/feed/deadlines.h"
#include "daemon/feed/documents.h"
#include "daemon/feed/http_head.h"
#include "daemon/feed/listener.h"
#include "daemon/feed/origins.h"
#include "daemon/feed/routes.h"

#include <stdio.h>
#include <time.h>

/* Everything is public and read-only. The page may load and reach nothing but this origin. */
static const char common_headers[] =
    "access-control-allow-origin: *\r\n"
    "access-control-allow-headers: *\r\n"
    "access-control-allow-methods: GET, HEAD, OPTIONS\r\n"
    "allow: GET, HEAD, OPTIONS\r\n"
    "cache-control: no-cache\r\n"
    "vary: accept\r\n"
    "x-content-type-options: nosniff\r\n"
    "content-security-policy: default-src 'self'; base-uri 'none'; object-src 'none'; "
    "require-trusted-types-for 'script'\r\n";

static void add_head(struct connection *connection, unsigned status, const char *type)
{
    char date[40];
    struct tm parts;
    time_t now = clock_now().wall_ms / 1000;
    strftime(date, sizeof date, "%a, %d %b %Y %T GMT", gmtime_r(&now, &parts));
    buffer_printf(&connection->out, "HTTP/1.1 %u %s\r\ndate: %s\r\ncontent-type: %s\r\n%s%s%s",
                  status, status == HTTP_STATUS_OK ? "OK" : "Error", date, type, common_headers,
                  status == HTTP_STATUS_SERVICE_UNAVAILABLE ? "retry-after: 1\r\n" : "",
                  connection->last_request ? "connection: close\r\n" : "");
}

static void send_soon(struct connection *connection)
{
    size_t size = connection->out.size + connection->body.size;
    connection->feed->responses_unsent += size - connection->response_size;
    connection->response_size = size;
    connection_write_soon(connection);
}

void http_respond_with(struct connection *connection, unsigned status, const char *type,
                       struct buffer *body)
{
    if (body->failed) {
        buffer_finish(body);
        buffer_add_string(body, "{\"error\":\"out of memory\"}\n");
        status = HTTP_STATUS_INTERNAL_SERVER_ERROR;
        type = JSON_TYPE;
    }
    if (connection_open(connection)) {
        add_head(connection, status, type);
        buffer_printf(&connection->out, "content-length: %zu\r\n\r\n", body->size);
        if (!connection->headers_only && body->size > 0) {
            connection->body = *body;
            *body = (struct buffer){0};
        }
        send_soon(connection);
    }
    buffer_finish(body);
}

void http_respond(struct connection *connection, unsigned status, const char *type,
                  struct text body)
{
    struct buffer copy = {0};
    buffer_add(&copy, body.bytes, body.size);
    http_respond_with(connection, status, type, &copy);
}

void http_begin_stream(struct connection *connection, const char *type)
{
    add_head(connection, HTTP_STATUS_OK, type);
    buffer_add_string(&connection->out,
                      connection->takes_chunks ? "transfer-encoding: chunked\r\n\r\n" : "\r\n");
}

void http_stream(struct connection *connection, struct text piece, bool last)
{
    struct buffer *out = &connection->out;
    bool chunked = connection->takes_chunks && !connection->headers_only;
    if (chunked && piece.size > 0)
        buffer_printf(out, "%zx\r\n", piece.size);
    if (!connection->headers_only)
        buffer_add(out, piece.bytes, piece.size);
    if (chunked)
        buffer_printf(out, "%s%s", piece.size > 0 ? "\r\n" : "", last ? "0\r\n\r\n" : "");
    if (piece.size > 0)
        deadlines_set(connection, WAIT_FOR_READER);
    send_soon(connection);
}

void http_refuse(struct connection *connection, unsigned status, const char *sentence)
{
    struct buffer body = {0};
    buffer_add_string(&body, "{\"error\":");
    buffer_add_json_string(&body, text_of(sentence));
    buffer_add_string(&body, "}\n");
    http_respond_with(connection, status, JSON_TYPE, &body);
}

/* RFC 6455, 4.2.2. */
static void accept_handshake(struct connection *connection, struct text key)
{
    char salted[80];
    unsigned char digest[20];
    char answer[40];
    int size = snprintf(salted, sizeof salted, "%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11",
                        (int)key.size, key.bytes);
    lws_SHA1((unsigned char *)salted, (size_t)size, digest);
    lws_b64_encode_string((char *)digest, sizeof digest, answer, sizeof answer);
    buffer_printf(&connection->out,
                  "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                  "Connection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                  answer);
    connection_upgrade(connection);
    connection_write_soon(connection);
}

static void upgrade(struct connection *connection, const struct http_head *request)
{
    connection->last_request = true;
    if (request->key.size == 0 || connection->in.size > request->size) {
        http_refuse(connection, HTTP_STATUS_BAD_REQUEST, "the WebSocket handshake is malformed");
        return;
    }
    origins_join(connection, request);
    if (listener_make_room_for(connection)) {
        accept_handshake(connection, request->key);
    } else {
        origins_leave(connection);
        http_refuse(connection, HTTP_STATUS_SERVICE_UNAVAILABLE, "too many connections");
    }
}

static void answer(struct connection *connection, const struct http_head *request)
{
    connection->last_request = request->last;
    connection->takes_chunks = request->takes_chunks;
    connection->headers_only = text_is(request->method, "HEAD");
    if (text_is(request->method, "GET") && request->upgrades)
        upgrade(connection, request);
    else if (text_is(request->method, "GET") || connection->headers_only)
        routes_answer(connection, request);
    else if (text_is(request->method, "OPTIONS"))
        http_respond(connection, HTTP_STATUS_OK, "text/plain", text_of(""));
    else
        http_refuse(connection, HTTP_STATUS_METHOD_NOT_ALLOWED, "this server is read-only");
}

/* One request at a time: nothing more is read until its response has gone. */
void http_take_request(struct connection *connection)
{
    connection->http_waits = false;
    if (!connection_open(connection))
        return;
    struct buffer *in = &connection->in;
    struct http_head request;
    size_t size = in->size < HTTP_HEAD_MAX ? in->size : HTTP_HEAD_MAX;
    enum http_head_reading reading =
        http_head_read(&request, (struct text){buffer_text(in).bytes, size});
    if (reading == HEAD_INCOMPLETE && size < HTTP_HEAD_MAX)
        return;
    deadlines_set(connection, WAIT_FOR_READER);
    connection->answering = true;
    if (reading == HEAD_READ) {
        answer(connection, &request);
        buffer_consume(in, request.size);
        if (in->size == 0)
            buffer_finish(in);
    } else {
        connection->last_request = true;
        connection->headers_only = false;
        http_refuse(connection, HTTP_STATUS_BAD_REQUEST,
                    reading == HEAD_MALFORMED ? "this port speaks HTTP/1.1, without TLS"
                                              : "the request's headers are too long");
    }
}

void http_receive(struct connection *connection, struct text bytes)
{
    buffer_add(&connection->in, bytes.bytes, bytes.size);
    if (connection->in.failed)
        connection_drop(connection);
    else
        connection->http_waits = true;
}

void http_written(struct connection *connection)
{
    http_end_response(connection);
    if (connection->document) {
        documents_resume(connection);
    } else if (connection->last_request) {
        connection_drop(connection);
    } else {
        connection->answering = false;
        connection->http_waits = connection->in.size > 0;
        deadlines_set(connection, WAIT_FOR_REQUEST);
    }
}

void http_end_response(struct connection *connection)
{
    connection->feed->responses_unsent -= connection->response_size;
    connection->response_size = 0;
}
