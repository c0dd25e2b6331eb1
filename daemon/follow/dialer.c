#include "daemon/follow/dialer.h"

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
    struct call *call = lws_get_opaque_user_data(wsi);
    if (!call)
        return -1;
    if (reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR) {
        struct dialer *dialer = lws_get_vhost_user(lws_get_vhost(wsi));
        call->refusal = dialer->refusal;
        dialer->refusal = NULL;
    }
    if (reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR || reason == LWS_CALLBACK_WSI_DESTROY) {
        lws_set_opaque_user_data(wsi, NULL);
        call->wsi = NULL;
    }
    return call->callback(call, reason, in, size);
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

bool call_start(struct call *call, struct dialer *dialer, const struct relay_url *url,
                const char *address, bool websocket)
{
    char host[RELAY_URL_MAX];
    const char *authority = strstr(url->name, "//") + 2;
    snprintf(host, sizeof host, "%.*s", (int)strcspn(authority, "/?"), authority);
    call_abandon(call);
    call->refusal = NULL;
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
        .opaque_user_data = call,
        .pwsi = &call->wsi,
    });
    if (!wsi)
        call->wsi = NULL;
    return call->wsi;
}

void call_abandon(struct call *call)
{
    if (!call->wsi)
        return;
    lws_set_opaque_user_data(call->wsi, NULL);
    lws_set_timeout(call->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    call->wsi = NULL;
}
