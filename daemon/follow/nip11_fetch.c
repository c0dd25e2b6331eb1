#include "daemon/follow/nip11_fetch.h"

#include "base/json.h"
#include "daemon/follow/http_answer.h"

#include <stdio.h>

enum {
    READ_SIZE = 4096
};

void nip11_fetch_abandon(struct nip11_fetch *fetch)
{
    dialed_abandon(&fetch->dialed);
    buffer_finish(&fetch->body);
    fetch->awaited = false;
}

static void deliver(struct nip11_fetch *fetch, bool complete)
{
    struct description description = fetch->description;
    if (!fetch->awaited)
        return;
    /* Only a document's body matters. */
    description.failure = fetch->dialed.failure;
    if (description.status > 0 && description.status <= 200 && (!complete || fetch->body.failed))
        description =
            (struct description){DESCRIPTION_FAILED, .failure = "it broke off, or is too long"};
    description.body = buffer_text(&fetch->body);
    follower_described(fetch->follower, &description, clock_now());
    nip11_fetch_abandon(fetch);
}

static int64_t date_of(struct lws *wsi)
{
    char date[64] = "";
    char age[64] = "";
    lws_hdr_copy(wsi, date, sizeof date, WSI_TOKEN_HTTP_DATE);
    lws_hdr_copy(wsi, age, sizeof age, WSI_TOKEN_HTTP_AGE);
    return http_answer_time(date, age);
}

/* After "103 Early Hints", the body is the real answer. */
static void look_past_hints(struct nip11_fetch *fetch)
{
    struct http_answer answer;
    struct buffer body = {0};
    if (!http_answer_read(&answer, buffer_text(&fetch->body), &body) ||
        (answer.status == 200 && !json_is_valid(buffer_text(&body)))) {
        buffer_finish(&body);
        return;
    }
    buffer_finish(&fetch->body);
    fetch->body = body;
    fetch->description.status = answer.status;
    fetch->description.date = answer.time;
    snprintf(fetch->dialed.failure, sizeof fetch->dialed.failure, "HTTP status %d", answer.status);
    deliver(fetch, true);
}

static int add_headers(struct lws *wsi, unsigned char **at, size_t room)
{
    static const unsigned char accept[] = "application/nostr+json";
    return lws_add_http_header_by_token(wsi, WSI_TOKEN_HTTP_ACCEPT, accept, sizeof accept - 1, at,
                                        *at + room);
}

static int on_socket(struct dialed *dialed, enum lws_callback_reasons reason, void *in, size_t size)
{
    struct nip11_fetch *fetch = lws_container_of(dialed, struct nip11_fetch, dialed);
    char bytes[LWS_PRE + READ_SIZE];
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        fetch->description.fault = DESCRIPTION_HUNG_UP;
        return add_headers(dialed->wsi, in, size);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        fetch->description.status = dialed->status;
        fetch->description.date = date_of(dialed->wsi);
        if (fetch->description.status > 200)
            deliver(fetch, false);
        return 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return lws_http_client_read(dialed->wsi, &(char *){bytes + LWS_PRE}, &(int){READ_SIZE}) < 0
                   ? -1
                   : 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        buffer_add(&fetch->body, in, size);
        if (fetch->body.size > RELAY_DOCUMENT_MAX)
            deliver(fetch, false);
        else if (fetch->description.status < 200)
            look_past_hints(fetch);
        return 0;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        deliver(fetch, fetch->description.status == 200);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_WSI_DESTROY:
        deliver(fetch, false);
        return 0;
    default:
        return 0;
    }
}

void nip11_fetch_start(struct nip11_fetch *fetch, struct dialer *dialer,
                       const struct relay_url *url, const char *address)
{
    nip11_fetch_abandon(fetch);
    fetch->dialed.callback = on_socket;
    fetch->description = (struct description){.fault = DESCRIPTION_FAILED};
    fetch->awaited = true;
    if (!dialed_open(&fetch->dialed, dialer, url, address, false))
        deliver(fetch, false);
}
