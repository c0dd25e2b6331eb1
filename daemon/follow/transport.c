#include "daemon/follow/transport.h"

#include "daemon/follow/bounds.h"
#include "daemon/follow/lookup.h"
#include "daemon/follow/nip11_fetch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    LOOKUP_POLL_MS = 10,
    IDLE_BUFFER_MAX = 128 << 10
};

struct transport {
    const struct followers_setup *setup;
    struct dialer *dialer;
    struct relay_url url;
    struct follower *follower;
    lws_sorted_usec_list_t timer;
    bool stopped;

    /* The hooks only note what is wanted, since libwebsockets calls back at once on a failure. */
    bool wants_connection, wants_document, wants_ping, wants_pause;

    struct host_lookup *lookup;
    size_t addresses_tried;
    struct dialed dialed;
    bool established, paused;
    struct nip11_fetch fetch;

    struct buffer message; /* received so far */
    bool overlong;
    struct buffer unsent; /* each: its size, LWS_PRE spare bytes and its text */
};

static void on_timer(lws_sorted_usec_list_t *timer);

static void set_timer(struct transport *transport, int64_t milliseconds)
{
    if (!transport->stopped)
        lws_sul_schedule(transport->setup->lws, 0, &transport->timer, on_timer,
                         milliseconds * LWS_US_PER_MS);
}

static void hook_wake(void *transport)
{
    set_timer(transport, 0);
}

static void hook_connect(void *transport)
{
    ((struct transport *)transport)->wants_connection = true;
}

static void hook_describe(void *transport)
{
    ((struct transport *)transport)->wants_document = true;
}

static void hook_drop(void *context)
{
    struct transport *transport = context;
    dialed_abandon(&transport->dialed);
    nip11_fetch_abandon(&transport->fetch);
    lookup_release(transport->lookup);
    transport->lookup = NULL;
    transport->addresses_tried = 0;
    transport->wants_connection = transport->wants_document = transport->wants_ping = false;
    transport->established = transport->paused = transport->overlong = false;
    buffer_finish(&transport->message);
    buffer_finish(&transport->unsent);
}

static void hook_ping(void *context)
{
    struct transport *transport = context;
    transport->wants_ping = true;
    lws_callback_on_writable(transport->dialed.wsi);
}

static bool hook_send(void *context, struct text text)
{
    static const char spare[LWS_PRE];
    struct transport *transport = context;
    buffer_add(&transport->unsent, &text.size, sizeof text.size);
    buffer_add(&transport->unsent, spare, sizeof spare);
    buffer_add(&transport->unsent, text.bytes, text.size);
    lws_callback_on_writable(transport->dialed.wsi);
    return !transport->unsent.failed && transport->unsent.size <= UNSENT_BYTES_MAX;
}

static void hook_pause(void *transport, bool paused)
{
    ((struct transport *)transport)->wants_pause = paused;
    hook_wake(transport);
}

static void hook_submit(void *transport, struct item *item)
{
    pipeline_submit(((struct transport *)transport)->setup->pipeline, item);
}

static bool write_unsent(struct transport *transport)
{
    struct lws *wsi = transport->dialed.wsi;
    unsigned char ping[LWS_PRE + 1] = {0};
    if (transport->unsent.failed ||
        (transport->wants_ping && lws_write(wsi, ping + LWS_PRE, 1, LWS_WRITE_PING) < 0))
        return false;
    transport->wants_ping = false;
    size_t at = 0;
    while (at < transport->unsent.size && !lws_partial_buffered(wsi)) {
        size_t size;
        memcpy(&size, transport->unsent.bytes + at, sizeof size);
        at += sizeof size + LWS_PRE;
        if (lws_write(wsi, (unsigned char *)transport->unsent.bytes + at, size, LWS_WRITE_TEXT) < 0)
            return false;
        at += size;
    }
    if (at > 0)
        buffer_consume(&transport->unsent, at);
    if (transport->unsent.size > 0)
        lws_callback_on_writable(wsi);
    return true;
}

static void receive(struct transport *transport, struct text piece)
{
    struct buffer *message = &transport->message;
    bool last = lws_is_final_fragment(transport->dialed.wsi) &&
                lws_remaining_packet_payload(transport->dialed.wsi) == 0;
    if (last && message->size == 0 && !message->failed) {
        follower_receive(transport->follower, piece, true, clock_now());
        return;
    }
    transport->overlong |= message->size + piece.size > RELAY_MESSAGE_MAX;
    if (!transport->overlong)
        buffer_add(message, piece.bytes, piece.size);
    if (!last)
        return;
    follower_receive(transport->follower, buffer_text(message),
                     !transport->overlong && !message->failed, clock_now());
    transport->overlong = false;
    buffer_clear(message);
    if (message->capacity > IDLE_BUFFER_MAX)
        buffer_finish(message);
}

/* While connecting, the timer goes on to the host's next address. */
static void note_failure(struct transport *transport)
{
    if (transport->established)
        follower_disconnected(transport->follower, "the relay or the network closed it",
                              clock_now());
    else
        hook_wake(transport);
}

static int on_socket(struct dialed *dialed, enum lws_callback_reasons reason, void *in, size_t size)
{
    struct transport *transport = lws_container_of(dialed, struct transport, dialed);
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        transport->established = true;
        follower_connected(transport->follower, clock_now());
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        receive(transport, (struct text){in, size});
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE_PONG:
        follower_pong(transport->follower, clock_now());
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return write_unsent(transport) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_WSI_DESTROY:
        note_failure(transport);
        return 0;
    default:
        return 0;
    }
}

static void dial(struct transport *transport)
{
    if (!transport->lookup && !(transport->lookup = lookup_start(transport->url.host))) {
        follower_disconnected(transport->follower, "out of memory", clock_now());
        return;
    }
    const struct addresses *addresses = lookup_result(transport->lookup);
    if (!addresses) {
        set_timer(transport, LOOKUP_POLL_MS);
    } else if (transport->addresses_tried == addresses->count) {
        follower_disconnected(transport->follower,
                              addresses->count ? transport->dialed.failure : addresses->error,
                              clock_now());
    } else if (!dialed_open(&transport->dialed, transport->dialer, &transport->url,
                            addresses->numeric[transport->addresses_tried++], true)) {
        note_failure(transport);
    }
}

static void on_timer(lws_sorted_usec_list_t *timer)
{
    struct transport *transport = lws_container_of(timer, struct transport, timer);
    struct moment now = clock_now();
    set_timer(transport, follower_tick(transport->follower, now) - now.monotonic_ms);
    if (transport->wants_connection && !transport->dialed.wsi)
        dial(transport);
    if (!transport->established)
        dialed_wait_on(&transport->dialed);
    dialed_wait_on(&transport->fetch.dialed);
    if (transport->wants_document) {
        transport->wants_document = false;
        nip11_fetch_start(
            &transport->fetch, transport->dialer, &transport->url,
            lookup_result(transport->lookup)->numeric[transport->addresses_tried - 1]);
    }
    if (transport->established && transport->paused != transport->wants_pause) {
        transport->paused = transport->wants_pause;
        lws_rx_flow_control(transport->dialed.wsi, !transport->paused);
    }
    /* Timers run just before the loop sleeps. */
    pipeline_flush(transport->setup->pipeline);
}

struct transport *transport_create(const struct followers_setup *setup,
                                   const struct relay_config *config, struct dialer *dialer)
{
    uint64_t seed;
    struct transport *transport = malloc(sizeof *transport);
    if (!transport)
        return NULL;
    *transport = (struct transport){
        .setup = setup, .dialer = dialer, .url = config->url, .dialed.callback = on_socket};
    const struct follower_hooks hooks = {
        .context = transport,
        .connect = hook_connect,
        .drop = hook_drop,
        .describe = hook_describe,
        .ping = hook_ping,
        .send = hook_send,
        .pause = hook_pause,
        .submit = hook_submit,
        .wake = hook_wake,
    };
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed ||
        !(transport->follower =
              follower_create(config, setup->store, setup->signer, &hooks, seed))) {
        free(transport);
        return NULL;
    }
    transport->fetch.follower = transport->follower;
    hook_wake(transport);
    return transport;
}

struct follower *transport_follower(const struct transport *transport)
{
    return transport->follower;
}

bool transport_reconfigure(struct transport *transport, const struct relay_config *config,
                           const struct dialer *dialer)
{
    return dialer == transport->dialer && follower_reconfigure(transport->follower, config);
}

void transport_stop(struct transport *transport)
{
    transport->stopped = true;
    lws_sul_cancel(&transport->timer);
    follower_stop(transport->follower);
}

void transport_destroy(struct transport *transport)
{
    follower_destroy(transport->follower);
    free(transport);
}
