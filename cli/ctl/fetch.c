#include "cli/ctl/fetch.h"

#include "nostr/relay_message.h"

#include <libwebsockets.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    PATIENCE_SECONDS = 20,
    READ_SIZE = 4096,
    MESSAGE_MAX = 1 << 20
};

struct fetch {
    struct fetch_failure *failure;
    const char *url;
    const struct id *id;
    struct event *event;
    struct buffer *text;
    bool asked, found;
};

/* The first cause stands. */
__attribute__((format(printf, 3, 4))) static void give_up(const struct fetch *fetch, bool answered,
                                                          const char *format, ...)
{
    struct fetch_failure *failure = fetch->failure;
    if (failure->text[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->text, sizeof failure->text, format, arguments);
    va_end(arguments);
    failure->answered = answered;
}

static bool ask(struct lws *wsi, const struct fetch *fetch)
{
    char message[LWS_PRE + 120];
    int size = snprintf(message + LWS_PRE, sizeof message - LWS_PRE,
                        "[\"REQ\",\"fetch\",{\"ids\":[\"%s\"]}]", id_hex(fetch->id).text);
    return lws_write(wsi, (unsigned char *)message + LWS_PRE, (size_t)size, LWS_WRITE_TEXT) >= 0;
}

static void take_message(struct fetch *fetch)
{
    struct id hash;
    struct relay_message message = relay_message_read(buffer_text(fetch->text), fetch->event);
    fetch->found = message.verb == RELAY_EVENT && event_hash(fetch->event, &hash) &&
                   id_equal(&hash, fetch->id);
    if (message.verb == RELAY_EOSE)
        give_up(fetch, true, "%s does not have the event %s", fetch->url, id_hex(fetch->id).text);
    else if (message.verb == RELAY_CLOSED)
        give_up(fetch, true, "%s refuses: %.*s", fetch->url, (int)message.text.raw.size,
                message.text.raw.bytes);
    if (!fetch->found)
        buffer_clear(fetch->text);
}

static int fail(struct lws *wsi, const struct fetch *fetch, const char *cause)
{
    const SSL *tls = lws_get_ssl(wsi);
    long verdict = tls ? SSL_get_verify_result(tls) : X509_V_OK;
    if (verdict != X509_V_OK)
        give_up(fetch, false, "no answer from %s: its certificate was refused: %s", fetch->url,
                X509_verify_cert_error_string(verdict));
    else
        give_up(fetch, false, "no answer from %s: %s", fetch->url,
                cause ? cause : "the connection ended");
    lws_cancel_service(lws_get_context(wsi));
    return 0;
}

/* In some callbacks `user` is something of OpenSSL's. */
static struct fetch *fetch_of(struct lws *wsi, void *user)
{
    return wsi && user == lws_wsi_user(wsi) ? user : NULL;
}

static int on_socket(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size)
{
    struct fetch *fetch = fetch_of(wsi, user);
    if (!fetch || fetch->found)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, PATIENCE_SECONDS);
        lws_callback_on_writable(wsi);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return fetch->asked || (fetch->asked = ask(wsi, fetch)) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        buffer_add(fetch->text, in, size);
        if (lws_is_final_fragment(wsi) && lws_remaining_packet_payload(wsi) == 0)
            take_message(fetch);
        return fetch->text->size > MESSAGE_MAX ? -1 : 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        return fail(wsi, fetch, in);
    case LWS_CALLBACK_CLIENT_CLOSED:
        return fail(wsi, fetch, NULL);
    default:
        return 0;
    }
}

static int on_http(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                   size_t size)
{
    static const unsigned char accept[] = "application/nostr+json";
    struct fetch *fetch = fetch_of(wsi, user);
    char bytes[LWS_PRE + READ_SIZE];
    if (!fetch || fetch->found)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return lws_add_http_header_by_token(wsi, WSI_TOKEN_HTTP_ACCEPT, accept, sizeof accept - 1,
                                            in, *(unsigned char **)in + size);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, PATIENCE_SECONDS);
        if (lws_http_client_http_response(wsi) == HTTP_STATUS_OK)
            return 0;
        give_up(fetch, true, "%s gives no NIP-11 document: HTTP status %u", fetch->url,
                lws_http_client_http_response(wsi));
        return -1;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return lws_http_client_read(wsi, &(char *){bytes + LWS_PRE}, &(int){READ_SIZE}) < 0 ? -1
                                                                                            : 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        buffer_add(fetch->text, in, size);
        return fetch->text->size > MESSAGE_MAX ? -1 : 0;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        fetch->found = true;
        lws_cancel_service(lws_get_context(wsi));
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        return fail(wsi, fetch, in);
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
        return fail(wsi, fetch, NULL);
    default:
        return 0;
    }
}

/* Runs one connection until the fetch has found its answer or failed. No method: a WebSocket. */
static bool converse(struct fetch *fetch, const struct relay_url *url, const char *method,
                     lws_callback_function *callback)
{
    const struct lws_protocols protocols[2] = {{.name = "fetch", .callback = callback}};
    lws_set_log_level(0, NULL);
    struct lws_context *context = lws_create_context(&(struct lws_context_creation_info){
        .options = LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .http_proxy_address = ":0", /* none, whatever the environment says */
        .gid = -1,
        .uid = -1});
    char host[RELAY_URL_MAX];
    const char *authority = strstr(url->name, "//") + 2;
    snprintf(host, sizeof host, "%.*s", (int)strcspn(authority, "/?"), authority);
    bool alive =
        context &&
        lws_client_connect_via_info(&(struct lws_client_connect_info){
            .context = context,
            .address = url->host,
            .host = host,
            .port = url->port,
            .path = url->path,
            .method = method,
            .local_protocol_name = "fetch", /* or an HTTP body is not handed over */
            .ssl_connection = (url->tls ? LCCSCF_USE_SSL : 0) | LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
            .userdata = fetch});
    while (alive && !fetch->found && !fetch->failure->text[0])
        alive = lws_service(context, 0) >= 0;
    if (context)
        lws_context_destroy(context);
    if (!fetch->found)
        give_up(fetch, false, "cannot connect to %s", url->name);
    return fetch->found;
}

bool fetch_event(const struct relay_url *url, const struct id *id, struct event *event,
                 struct buffer *text, struct fetch_failure *failure)
{
    return converse(&(struct fetch){failure, url->name, id, event, text, false, false}, url, NULL,
                    on_socket);
}

bool fetch_nip11(const struct relay_url *url, struct buffer *text, struct fetch_failure *failure)
{
    return converse(&(struct fetch){.failure = failure, .url = url->name, .text = text}, url, "GET",
                    on_http);
}
