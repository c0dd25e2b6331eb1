/* sanki-demo: plays a few games into sankid's built-in relay, and prints what it publishes. */
#include "cli/common/exit.h"
#include "nostr/url.h"
#include "tools/demo/conversation.h"

#include <err.h>
#include <libwebsockets.h>

enum {
    PATIENCE_SECONDS = 60
};

struct client {
    struct conversation conversation;
    struct buffer in, out;
    bool closed;
};

static bool send_next(struct lws *socket, struct client *client)
{
    buffer_clear(&client->out);
    buffer_add(&client->out, (char[LWS_PRE]){0}, LWS_PRE);
    if (!conversation_speak(&client->conversation, &client->out))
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
    conversation_hear(&client->conversation, buffer_text(&client->in));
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
        lws_callback_on_writable(socket);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return send_next(socket, client) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_RECEIVE:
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

static bool converse(struct client *client, const struct relay_url *url)
{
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
                                             .userdata = client};
    bool alive = lws_client_connect_via_info(&target) != NULL;
    while (alive && !client->closed && !conversation_over(&client->conversation))
        alive = lws_service(context, 0) >= 0;
    lws_context_destroy(context);
    return conversation_over(&client->conversation);
}

int main(int argc, char **argv)
{
    struct relay_url url;
    if (argc != 2 || !relay_url_parse(&url, text_of(argv[1])) || url.tls) {
        fputs("usage: sanki-demo ws://ADDRESS:PORT\n", stderr);
        return EXIT_USAGE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct client client = {0};
    bool over = conversation_init(&client.conversation, argv[1]) && converse(&client, &url);
    bool fine = over && !client.conversation.failed;
    if (!over)
        warnx("no verdicts came from %s", argv[1]);
    if (fine)
        printf("\nsankid checked %zu events and signed each line above.\n",
               client.conversation.sent);
    conversation_finish(&client.conversation);
    buffer_finish(&client.in);
    buffer_finish(&client.out);
    return fine ? EXIT_FINE : EXIT_ERROR;
}
