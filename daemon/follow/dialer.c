#include "daemon/follow/dialer.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RECEIVE_BUFFER_SIZE = 64 << 10
};

struct dialer {
    struct dialer *next;
    struct lws_context *context;
    struct lws_vhost *vhost;
    SSL_CTX *tls;        /* NULL for ws:// */
    const char *refusal; /* from the check of a certificate until its connection fails */
    char ca_file[];      /* "" for the system's certificates */
};

static int add_user_agent(struct lws *wsi, unsigned char **at, const unsigned char *end)
{
    static const unsigned char agent[] = "sankid/" SANKID_VERSION;
    return lws_add_http_header_by_name(wsi, (const unsigned char *)"User-Agent:", agent,
                                       sizeof agent - 1, at, (unsigned char *)end);
}

static void note_status(struct dialed *dialed, struct lws *wsi)
{
    char location[128] = "";
    dialed->status = (int)lws_http_client_http_response(wsi);
    if (lws_hdr_copy(wsi, location, sizeof location, WSI_TOKEN_HTTP_LOCATION) <= 0)
        location[0] = '\0';
    /* A header is any bytes, and a query may hold a token. */
    for (char *at = location; *at; at++)
        if (*at <= ' ' || *at > '~' || *at == '?')
            *at = '\0';
    snprintf(dialed->failure, sizeof dialed->failure, "HTTP status %d%s%s", dialed->status,
             location[0] ? ", a redirect to " : "", location);
}

static void note_error(struct dialed *dialed, struct lws *wsi, const char *why)
{
    struct dialer *dialer = lws_get_vhost_user(lws_get_vhost(wsi));
    if (dialer->refusal)
        snprintf(dialed->failure, sizeof dialed->failure, "its certificate was refused: %s",
                 dialer->refusal);
    else if (!dialed->status && why)
        snprintf(dialed->failure, sizeof dialed->failure, "%s",
                 strcmp(why, "Unable to connect") == 0
                     ? "the host refused, is unreachable, or took over 5 s"
                     : why);
    dialer->refusal = NULL;
}

static int dispatch(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)user;
    /* For the reasons left out, `wsi` may be none of ours, or no connection at all. */
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
    case LWS_CALLBACK_CLIENT_RECEIVE:
    case LWS_CALLBACK_CLIENT_RECEIVE_PONG:
    case LWS_CALLBACK_CLIENT_WRITEABLE:
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
    case LWS_CALLBACK_WSI_DESTROY:
        break;
    default:
        return 0;
    }
    struct dialed *dialed = lws_get_opaque_user_data(wsi);
    if (!dialed)
        return -1;
    if (reason == LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER) {
        unsigned char **at = in;
        const unsigned char *end = *at + size;
        if (add_user_agent(wsi, at, end) != 0)
            return -1;
        size = (size_t)(end - *at);
    }
    if (reason == LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP)
        note_status(dialed, wsi);
    if (reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR)
        note_error(dialed, wsi, in);
    if (reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR || reason == LWS_CALLBACK_WSI_DESTROY) {
        lws_set_opaque_user_data(wsi, NULL);
        dialed->wsi = NULL;
    }
    return dialed->callback(dialed, reason, in, size);
}

static const struct lws_protocols protocols[] = {
    {.name = "relay", .callback = dispatch, .rx_buffer_size = RECEIVE_BUFFER_SIZE},
    {0},
};

static int keep_verdict(int verified, X509_STORE_CTX *chain)
{
    (void)chain;
    return verified;
}

/* OpenSSL's own check. libwebsockets would only log why it failed, and would let a callback of
 * another vhost overrule it. */
static int check_certificate(X509_STORE_CTX *chain, void *dialer)
{
    X509_STORE_CTX_set_verify_cb(chain, keep_verdict);
    if (X509_verify_cert(chain) > 0)
        return 1;
    ((struct dialer *)dialer)->refusal =
        X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain));
    return 0;
}

static struct dialer *dialer_create(struct lws_context *context, bool tls, const char *ca_file)
{
    size_t size = strlen(ca_file) + 1;
    struct dialer *dialer = calloc(1, sizeof *dialer + size);
    if (!dialer)
        return NULL;
    memcpy(dialer->ca_file, ca_file, size);
    dialer->context = context;
    if (tls && (dialer->tls = SSL_CTX_new(TLS_client_method()))) {
        SSL_CTX_set_min_proto_version(dialer->tls, TLS1_2_VERSION);
        SSL_CTX_set_cert_verify_callback(dialer->tls, check_certificate, dialer);
        SSL_CTX_set_mode(dialer->tls, SSL_MODE_RELEASE_BUFFERS);
    }
    if (!tls || dialer->tls)
        dialer->vhost = lws_create_vhost(
            context, &(struct lws_context_creation_info){
                         .vhost_name = "dialer",
                         .port = CONTEXT_PORT_NO_LISTEN,
                         .protocols = protocols,
                         .user = dialer,
                         .options = tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
                         .provided_client_ssl_ctx = dialer->tls,
                         .http_proxy_address = ":0", /* none, whatever the environment says */
                     });
    if (dialer->vhost)
        return dialer;
    dialers_destroy(dialer);
    return NULL;
}

static bool load_certificates(struct dialer *dialer)
{
    X509_STORE *store = X509_STORE_new();
    if (store && (dialer->ca_file[0] ? X509_STORE_load_locations(store, dialer->ca_file, NULL)
                                     : X509_STORE_set_default_paths(store))) {
        SSL_CTX_set_cert_store(dialer->tls, store);
        return true;
    }
    X509_STORE_free(store);
    return false;
}

struct dialer *dialer_for(struct dialer **list, struct lws_context *context,
                          const struct relay_config *relay, struct buffer *error)
{
    bool tls = relay->url.tls;
    const char *ca_file = tls && relay->ca_file ? relay->ca_file : "";
    while (*list && (((*list)->tls != NULL) != tls || strcmp((*list)->ca_file, ca_file) != 0))
        list = &(*list)->next;
    if (!*list && !(*list = dialer_create(context, tls, ca_file))) {
        buffer_printf(error, "cannot prepare to connect to %s", relay->url.name);
        return NULL;
    }
    if (tls && !load_certificates(*list)) {
        buffer_printf(error, "%s: cannot read PEM certificates from %s", relay->url.name,
                      ca_file[0] ? ca_file : "the system");
        return NULL;
    }
    return *list;
}

void dialers_destroy(struct dialer *list)
{
    for (struct dialer *next; list; list = next) {
        next = list->next;
        SSL_CTX_free(list->tls);
        free(list);
    }
}

bool dialed_open(struct dialed *dialed, struct dialer *dialer, const struct relay_url *url,
                 const char *address, bool websocket)
{
    char host[RELAY_URL_MAX];
    const char *authority = strstr(url->name, "//") + 2;
    snprintf(host, sizeof host, "%.*s", (int)strcspn(authority, "/?"), authority);
    dialed_abandon(dialed);
    dialed->status = 0;
    snprintf(dialed->failure, sizeof dialed->failure, "the connection failed");
    errno = 0;
    struct lws *wsi = lws_client_connect_via_info(&(struct lws_client_connect_info){
        .context = dialer->context,
        .vhost = dialer->vhost,
        .address = address,
        .port = url->port,
        .host = host,
        .path = url->path,
        .method = websocket ? NULL : "GET",
        .alpn = "http/1.1",
        .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (url->tls ? LCCSCF_USE_SSL : 0),
        .local_protocol_name = protocols[0].name,
        .opaque_user_data = dialed,
        .pwsi = &dialed->wsi,
    });
    /* libwebsockets keeps the errno to itself, so take it where it is known at once. */
    int error = wsi ? 0 : errno;
    if (wsi)
        getsockopt(lws_get_socket_fd(wsi), SOL_SOCKET, SO_ERROR, &error,
                   &(socklen_t){sizeof error});
    else
        dialed->wsi = NULL;
    if (error) {
        dialed_abandon(dialed);
        snprintf(dialed->failure, sizeof dialed->failure, "%s", strerror(error));
    }
    return dialed->wsi;
}

void dialed_wait_on(struct dialed *dialed)
{
    if (dialed->wsi)
        lws_set_timeout(dialed->wsi, NO_PENDING_TIMEOUT, 0);
}

void dialed_abandon(struct dialed *dialed)
{
    if (!dialed->wsi)
        return;
    lws_set_opaque_user_data(dialed->wsi, NULL);
    lws_set_timeout(dialed->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    dialed->wsi = NULL;
}
