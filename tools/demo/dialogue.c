#include "tools/demo/dialogue.h"

#include <libwebsockets.h>

enum {
    PATIENCE_SECONDS = 60,
    TICK_US = 50000
};

struct client {
    struct talker talker;
    struct buffer in, out;
    bool closed;
};

static bool send_next(struct lws *socket, struct client *client)
{
    buffer_clear(&client->out);
    buffer_add(&client->out, (char[LWS_PRE]){0}, LWS_PRE);
    if (!client->talker.speak(client->talker.context, &client->out))
        return true;
    lws_callback_on_writable(socket);
    return !client->out.failed && lws_write(socket, (unsigned char *)client->out.bytes + LWS_PRE,
                                            client->out.size - LWS_PRE, LWS_WRITE_TEXT) >= 0;
}

static void receive(struct lws *socket, struct client *client, const void *bytes, size_t size)
{
    buffer_add(&client->in, bytes, size);
    if (!lws_is_final_fragment(socket) || lws_remaining_packet_payload(socket) > 0)
        return;
    client->talker.hear(client->talker.context, buffer_text(&client->in));
    buffer_clear(&client->in);
    lws_callback_on_writable(socket);
}

static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *user, void *bytes,
                     size_t size)
{
    struct client *client = user;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, PATIENCE_SECONDS);
        /* fallthrough */
    case LWS_CALLBACK_TIMER:
        lws_set_timer_usecs(socket, TICK_US);
        lws_callback_on_writable(socket);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return send_next(socket, client) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, PATIENCE_SECONDS);
        receive(socket, client, bytes, size);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLIENT_CLOSED:
        client->closed = true;
        lws_cancel_service(lws_get_context(socket));
        return 0;
    default:
        return 0;
    }
}

bool dialogue_run(const struct relay_url *url, struct talker talker)
{
    struct client client = {.talker = talker};
    static const struct lws_protocols protocols[] = {{.name = "demo", .callback = on_socket}, {0}};
    lws_set_log_level(0, NULL);
    unsetenv("http_proxy"); /* libwebsockets would use it even for loopback */
    struct lws_context *context = lws_create_context(&(struct lws_context_creation_info){
        .port = CONTEXT_PORT_NO_LISTEN, .protocols = protocols, .gid = -1, .uid = -1});
    if (!context)
        return false;
    struct lws_client_connect_info target = {.context = context,
                                             .address = url->host,
                                             .host = url->host,
                                             .port = url->port,
                                             .path = url->path,
                                             .userdata = &client};
    bool alive = lws_client_connect_via_info(&target) != NULL;
    while (alive && !client.closed && !talker.is_over(talker.context))
        alive = lws_service(context, 0) >= 0;
    lws_context_destroy(context);
    buffer_finish(&client.in);
    buffer_finish(&client.out);
    return talker.is_over(talker.context);
}
