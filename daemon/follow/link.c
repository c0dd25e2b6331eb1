#include "daemon/follow/link.h"

#include "daemon/follow/bounds.h"
#include "daemon/follow/document.h"
#include "daemon/follow/lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    LOOKUP_POLL_MS = 10,
    IDLE_BUFFER_MAX = 128 << 10
};

struct link {
    struct daemon *daemon;
    struct dialer *dialer;
    struct relay_url url;
    struct follower *follower;
    lws_sorted_usec_list_t timer;
    bool stopped;

    /* The hooks only note what is wanted, since libwebsockets calls back at once on a failure. */
    bool wants_connection, wants_document, wants_ping, wants_pause;

    struct lookup *lookup;
    size_t addresses_tried;
    char failure[160];
    struct call call;
    bool established, paused;
    struct document document;

    struct buffer message; /* received so far */
    bool overlong;
    struct buffer unsent; /* each: its size, LWS_PRE spare bytes and its text */
};

static void on_timer(lws_sorted_usec_list_t *timer);

static void set_timer(struct link *link, int64_t milliseconds)
{
    if (!link->stopped)
        lws_sul_schedule(link->daemon->lws, 0, &link->timer, on_timer,
                         milliseconds * LWS_US_PER_MS);
}

static void hook_wake(void *link)
{
    set_timer(link, 0);
}

static void hook_connect(void *link)
{
    ((struct link *)link)->wants_connection = true;
}

static void hook_describe(void *link)
{
    ((struct link *)link)->wants_document = true;
}

static void hook_drop(void *context)
{
    struct link *link = context;
    call_abandon(&link->call);
    document_abandon(&link->document);
    lookup_release(link->lookup);
    link->lookup = NULL;
    link->addresses_tried = 0;
    link->wants_connection = link->wants_document = link->wants_ping = false;
    link->established = link->paused = link->overlong = false;
    buffer_finish(&link->message);
    buffer_finish(&link->unsent);
}

static void hook_ping(void *context)
{
    struct link *link = context;
    link->wants_ping = true;
    lws_callback_on_writable(link->call.wsi);
}

static bool hook_send(void *context, struct text text)
{
    static const char spare[LWS_PRE];
    struct link *link = context;
    buffer_add(&link->unsent, &text.size, sizeof text.size);
    buffer_add(&link->unsent, spare, sizeof spare);
    buffer_add(&link->unsent, text.bytes, text.size);
    lws_callback_on_writable(link->call.wsi);
    return !link->unsent.failed && link->unsent.size <= UNSENT_BYTES_MAX;
}

static void hook_pause(void *link, bool paused)
{
    ((struct link *)link)->wants_pause = paused;
    hook_wake(link);
}

static void hook_submit(void *link, struct item *item)
{
    pipeline_submit(((struct link *)link)->daemon->pipeline, item);
}

static bool write_unsent(struct link *link)
{
    struct lws *wsi = link->call.wsi;
    unsigned char ping[LWS_PRE + 1] = {0};
    if (link->unsent.failed ||
        (link->wants_ping && lws_write(wsi, ping + LWS_PRE, 1, LWS_WRITE_PING) < 0))
        return false;
    link->wants_ping = false;
    size_t at = 0;
    while (at < link->unsent.size && !lws_partial_buffered(wsi)) {
        size_t size;
        memcpy(&size, link->unsent.bytes + at, sizeof size);
        at += sizeof size + LWS_PRE;
        if (lws_write(wsi, (unsigned char *)link->unsent.bytes + at, size, LWS_WRITE_TEXT) < 0)
            return false;
        at += size;
    }
    if (at > 0)
        buffer_consume(&link->unsent, at);
    if (link->unsent.size > 0)
        lws_callback_on_writable(wsi);
    return true;
}

static void receive(struct link *link, struct text piece)
{
    struct buffer *message = &link->message;
    bool last =
        lws_is_final_fragment(link->call.wsi) && lws_remaining_packet_payload(link->call.wsi) == 0;
    if (last && message->size == 0 && !message->failed) {
        follower_receive(link->follower, piece, true, clock_now());
        return;
    }
    link->overlong |= message->size + piece.size > RELAY_MESSAGE_MAX;
    if (!link->overlong)
        buffer_add(message, piece.bytes, piece.size);
    if (!last)
        return;
    follower_receive(link->follower, buffer_text(message), !link->overlong && !message->failed,
                     clock_now());
    link->overlong = false;
    buffer_clear(message);
    if (message->capacity > IDLE_BUFFER_MAX)
        buffer_finish(message);
}

/* While connecting, the timer goes on to the host's next address. */
static void note_failure(struct link *link, const char *why)
{
    if (link->established) {
        follower_disconnected(link->follower, "the relay or the network closed it", clock_now());
        return;
    }
    snprintf(link->failure, sizeof link->failure, "%s%s",
             link->call.refusal ? "its certificate was refused: " : "",
             link->call.refusal ? link->call.refusal
             : why              ? why
                                : "the connection failed");
    hook_wake(link);
}

static int on_call(struct call *call, enum lws_callback_reasons reason, void *in, size_t size)
{
    struct link *link = lws_container_of(call, struct link, call);
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        link->established = true;
        follower_connected(link->follower, clock_now());
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        receive(link, (struct text){in, size});
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE_PONG:
        follower_pong(link->follower, clock_now());
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return write_unsent(link) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        note_failure(link, in);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        note_failure(link, NULL);
        return 0;
    default:
        return 0;
    }
}

static void dial(struct link *link)
{
    if (!link->lookup && !(link->lookup = lookup_start(link->url.host))) {
        follower_disconnected(link->follower, "out of memory", clock_now());
        return;
    }
    const struct addresses *addresses = lookup_result(link->lookup);
    if (!addresses) {
        set_timer(link, LOOKUP_POLL_MS);
    } else if (link->addresses_tried == addresses->count) {
        follower_disconnected(link->follower, addresses->count ? link->failure : addresses->error,
                              clock_now());
    } else if (!call_start(&link->call, link->dialer, &link->url,
                           addresses->numeric[link->addresses_tried++], true)) {
        note_failure(link, NULL);
    }
}

static void on_timer(lws_sorted_usec_list_t *timer)
{
    struct link *link = lws_container_of(timer, struct link, timer);
    struct moment now = clock_now();
    set_timer(link, follower_tick(link->follower, now) - now.monotonic_ms);
    if (link->wants_connection && !link->call.wsi)
        dial(link);
    if (link->wants_document) {
        link->wants_document = false;
        document_fetch(&link->document, link->dialer, &link->url,
                       lookup_result(link->lookup)->numeric[link->addresses_tried - 1]);
    }
    if (link->established && link->paused != link->wants_pause) {
        link->paused = link->wants_pause;
        lws_rx_flow_control(link->call.wsi, !link->paused);
    }
    /* Timers run just before the loop sleeps. */
    pipeline_flush(link->daemon->pipeline);
}

struct link *link_create(struct daemon *daemon, const struct relay_config *config,
                         struct dialer *dialer)
{
    uint64_t seed;
    struct link *link = malloc(sizeof *link);
    if (!link)
        return NULL;
    *link = (struct link){
        .daemon = daemon, .dialer = dialer, .url = config->url, .call.callback = on_call};
    const struct follower_hooks hooks = {
        .context = link,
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
        !(link->follower = follower_create(config, daemon->store, daemon->signer, &hooks, seed))) {
        free(link);
        return NULL;
    }
    link->document.follower = link->follower;
    hook_wake(link);
    return link;
}

struct follower *link_follower(const struct link *link)
{
    return link->follower;
}

bool link_reconfigure(struct link *link, const struct relay_config *config,
                      const struct dialer *dialer)
{
    return dialer == link->dialer && follower_reconfigure(link->follower, config);
}

void link_stop(struct link *link)
{
    link->stopped = true;
    lws_sul_cancel(&link->timer);
    follower_stop(link->follower);
}

void link_destroy(struct link *link)
{
    follower_destroy(link->follower);
    free(link);
}
