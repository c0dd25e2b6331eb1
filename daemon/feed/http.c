#include "daemon/feed/http.h"

#include "daemon/feed/connection.h"
#include "daemon/feed/routes.h"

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

void http_respond(struct connection *connection, unsigned status, const char *type,
                  struct text body)
{
    if (!connection_open(connection))
        return;
    struct buffer *out = &connection->out;
    buffer_printf(out, "HTTP/1.1 %u %s\r\ncontent-type: %s\r\ncontent-length: %zu\r\n%s%s%s\r\n",
                  status, status == HTTP_STATUS_OK ? "OK" : "Error", type, body.size,
                  common_headers,
                  status == HTTP_STATUS_SERVICE_UNAVAILABLE ? "retry-after: 1\r\n" : "",
                  connection->last_request ? "connection: close\r\n" : "");
    if (!connection->headers_only)
        buffer_add(out, body.bytes, body.size);
    if (out->failed) {
        connection_drop(connection);
        return;
    }
    connection->feed->responses_unsent += out->size - connection->response_size;
    connection->response_size = out->size;
    lws_callback_on_writable(connection->wsi);
}

void http_respond_with(struct connection *connection, unsigned status, const char *type,
                       struct buffer *body)
{
    if (body->failed)
        http_respond(connection, HTTP_STATUS_INTERNAL_SERVER_ERROR, JSON_TYPE,
                     text_of("{\"error\":\"out of memory\"}\n"));
    else
        http_respond(connection, status, type, buffer_text(body));
    buffer_finish(body);
}

void http_refuse(struct connection *connection, unsigned status, const char *sentence)
{
    struct buffer body = {0};
    buffer_add_string(&body, "{\"error\":");
    buffer_add_json_string(&body, text_of(sentence));
    buffer_add_string(&body, "}\n");
    http_respond_with(connection, status, JSON_TYPE, &body);
}

static bool has_header(struct connection *connection, enum lws_token_indexes header)
{
    return lws_hdr_total_length(connection->wsi, header) > 0;
}

static bool wants_information(struct connection *connection)
{
    char accept[512];
    return lws_hdr_copy(connection->wsi, accept, sizeof accept, WSI_TOKEN_HTTP_ACCEPT) > 0 &&
           strcasestr(accept, "application/nostr+json");
}

bool http_receive(struct connection *connection, const char *path)
{
    /* Answers go in order, and there is room for one. */
    if (connection->awaits_job || connection->response_size > 0)
        return false;
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_HTTP_CONTENT, RESPONSE_SECONDS);
    connection->headers_only = has_header(connection, WSI_TOKEN_HEAD_URI);
    if (connection->headers_only || has_header(connection, WSI_TOKEN_GET_URI)) {
        routes_answer(connection, text_of(path), wants_information(connection));
    } else if (has_header(connection, WSI_TOKEN_OPTIONS_URI)) {
        http_respond(connection, HTTP_STATUS_OK, "text/plain", text_of(""));
    } else {
        connection->last_request = true;
        http_refuse(connection, HTTP_STATUS_METHOD_NOT_ALLOWED, "this server is read-only");
    }
    return true;
}

bool http_write(struct connection *connection)
{
    if (!connection_flush(connection))
        return false;
    if (connection->response_size == 0 || connection_unsent(connection) > 0)
        return true;
    http_end_response(connection);
    return !connection->last_request && lws_http_transaction_completed(connection->wsi) == 0;
}

void http_end_response(struct connection *connection)
{
    connection->feed->responses_unsent -= connection->response_size;
    connection->response_size = 0;
}
