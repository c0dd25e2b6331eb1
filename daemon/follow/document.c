#include "daemon/follow/document.h"

#include <stdlib.h>
#include <time.h>

enum {
    READ_SIZE = 4096
};

void document_abandon(struct document *document)
{
    call_abandon(&document->call);
    buffer_finish(&document->body);
    document->awaited = false;
}

static void deliver(struct document *document, bool complete)
{
    struct description description = document->description;
    if (!document->awaited)
        return;
    /* Only a document's body matters. */
    if (description.status == 200 && (!complete || document->body.failed))
        description = (struct description){.fault = DESCRIPTION_FAILED};
    description.body = buffer_text(&document->body);
    follower_described(document->follower, &description, clock_now());
    document_abandon(document);
}

/* When the answer was made, by its Date and how long a cache has held it; 0 if it doesn't say. */
static int64_t date_of(struct lws *wsi)
{
    char value[64];
    struct tm time = {0};
    if (lws_hdr_copy(wsi, value, sizeof value, WSI_TOKEN_HTTP_DATE) <= 0 ||
        !strptime(value, "%a, %d %b %Y %T GMT", &time))
        return 0;
    int64_t date = timegm(&time);
    long age = 0;
    if (lws_hdr_copy(wsi, value, sizeof value, WSI_TOKEN_HTTP_AGE) > 0)
        age = strtol(value, NULL, 10);
    /* The age may have been rounded up. */
    return date <= 0 ? 1 : age > 0 && age < INT32_MAX ? date + age - 1 : date;
}

static int add_headers(struct lws *wsi, unsigned char **at, size_t room)
{
    static const unsigned char accept[] = "application/nostr+json";
    return lws_add_http_header_by_token(wsi, WSI_TOKEN_HTTP_ACCEPT, accept, sizeof accept - 1, at,
                                        *at + room);
}

static int on_call(struct call *call, enum lws_callback_reasons reason, void *in, size_t size)
{
    struct document *document = lws_container_of(call, struct document, call);
    char bytes[LWS_PRE + READ_SIZE];
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        document->description.fault = DESCRIPTION_HUNG_UP;
        return add_headers(call->wsi, in, size);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        document->description.status = (int)lws_http_client_http_response(call->wsi);
        document->description.date = date_of(call->wsi);
        if (document->description.status != 200)
            deliver(document, false);
        return 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return lws_http_client_read(call->wsi, &(char *){bytes + LWS_PRE}, &(int){READ_SIZE}) < 0
                   ? -1
                   : 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        buffer_add(&document->body, in, size);
        if (document->body.size > RELAY_DOCUMENT_MAX)
            deliver(document, false);
        return 0;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        deliver(document, true);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_WSI_DESTROY:
        deliver(document, false);
        return 0;
    default:
        return 0;
    }
}

void document_fetch(struct document *document, struct dialer *dialer, const struct relay_url *url,
                    const char *address)
{
    document_abandon(document);
    document->call.callback = on_call;
    document->description = (struct description){.fault = DESCRIPTION_FAILED};
    document->awaited = true;
    if (!call_start(&document->call, dialer, url, address, false))
        deliver(document, false);
}
