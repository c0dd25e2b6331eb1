#include "tests/simulation/connection.h"

#include "daemon/follow/follower.h"
#include "tests/simulation/answers.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/relay.h"

struct packet {
    struct packet *next;
    int64_t arrives_ms;
    enum packet_type {
        PACKET_OPEN,
        PACKET_CLOSE,
        PACKET_PING,
        PACKET_TEXT
    } type;
    size_t size;
    char text[];
};

/* One direction. Packets keep their order. */
struct wire {
    struct packet *first, *last;
    struct timer timer;
};

static struct connection {
    struct client client; /* first, so that `hear` finds the rest */
    struct node *node;
    struct follower *follower;
    struct wire up, down;
    struct timer tick, document;
    bool open; /* at the relay's end */
} connections[NODES_MAX][2];

#define EACH_FOLLOWING(each, node)                                                                 \
    for (struct connection * (each) = connections[(node)->number];                                 \
         (each) < connections[(node)->number] + 2; (each)++)                                       \
        if ((each)->follower)

static void put(struct connection *connection, struct wire *wire, enum packet_type type,
                struct text text)
{
    struct packet *packet = malloc(sizeof *packet + text.size);
    REQUIRE(packet);
    if (type == PACKET_TEXT && getenv("SIMULATION_WIRE"))
        printf("%.2f node %d %s %.*s\n", (double)(now_ms() - OPENING_MS) / 1000,
               connection->node->number, wire == &connection->up ? "sends" : "gets", (int)text.size,
               text.bytes);
    int64_t delay_ms = between(2, client_suffers(&connection->client, ERRATIC, 200) ? 8000 : 80);
    *packet = (struct packet){NULL, now_ms() + delay_ms, type, text.size};
    memcpy(packet->text, text.bytes, text.size);
    *(wire->first ? &wire->last->next : &wire->first) = packet;
    wire->last = packet;
    timer_set(&wire->timer, wire->first->arrives_ms);
}

static struct packet *take(struct wire *wire)
{
    struct packet *packet = wire->first;
    if (packet && packet->arrives_ms > now_ms()) {
        timer_set(&wire->timer, packet->arrives_ms);
        return NULL;
    }
    wire->first = packet ? packet->next : NULL;
    return packet;
}

static void empty(struct wire *wire)
{
    for (struct packet *packet; (packet = wire->first); free(packet))
        wire->first = packet->next;
}

static void hear(struct client *client, struct text message)
{
    struct connection *connection = (struct connection *)client;
    put(connection, &connection->down, PACKET_TEXT, message);
}

static void close_at_relay(struct connection *connection, bool noticed)
{
    client_forget(&connection->client);
    if (connection->open && noticed)
        put(connection, &connection->down, PACKET_CLOSE, text_of(""));
    connection->open = false;
}

static void drop(void *context)
{
    struct connection *connection = context;
    close_at_relay(connection, false);
    empty(&connection->up);
    empty(&connection->down);
    timer_cancel(&connection->document);
}

static bool can_reach(const struct connection *connection)
{
    return !fault_now(CUT_OFF, connection->node->number) && !fault_now(RELAY_KILLED, RELAY) &&
           (world.deployment != BUILT_IN || connection->client.elsewhere || nodes[0].running);
}

static void read_at_relay(void *subject)
{
    struct connection *connection = subject;
    for (struct packet *packet; (packet = take(&connection->up)); free(packet)) {
        if (packet->type == PACKET_OPEN) {
            connection->open = can_reach(connection);
            put(connection, &connection->down, connection->open ? PACKET_OPEN : PACKET_CLOSE,
                text_of(""));
            if (connection->open)
                client_greet(&connection->client);
        } else if (client_suffers(&connection->client, ERRATIC, 60)) {
            close_at_relay(connection, true);
        } else if (connection->open && packet->type == PACKET_PING) {
            put(connection, &connection->down, PACKET_PING, text_of(""));
        } else if (connection->open) {
            client_answer(&connection->client, (struct text){packet->text, packet->size});
        }
    }
}

static void read_at_follower(void *subject)
{
    struct connection *connection = subject;
    struct follower *follower = connection->follower;
    struct moment now = node_enter(connection->node);
    for (struct packet *packet; (packet = take(&connection->down)); free(packet)) {
        if (packet->type == PACKET_OPEN) {
            follower_connected(follower, now);
        } else if (packet->type == PACKET_PING) {
            follower_pong(follower, now);
        } else if (packet->type == PACKET_TEXT) {
            follower_receive(follower, (struct text){packet->text, packet->size}, true, now);
        } else {
            drop(connection);
            follower_disconnected(follower, "it hung up", now);
        }
    }
}

static void read_document(void *subject)
{
    struct connection *connection = subject;
    struct buffer body = {0};
    struct description description = {.fault = DESCRIPTION_FAILED};
    if (can_reach(connection))
        description.status = client_describe(&connection->client, &body);
    if (description.status)
        description.date = connection->client.elsewhere ? now_ms() / 1000 : relay_clock();
    description.body = buffer_text(&body);
    follower_described(connection->follower, &description, node_enter(connection->node));
    buffer_finish(&body);
}

static void tick(void *subject)
{
    struct connection *connection = subject;
    struct moment now = node_enter(connection->node);
    int64_t wait_ms = follower_tick(connection->follower, now) - now.monotonic_ms;
    timer_set(&connection->tick, now_ms() + later_of(1, earlier_of(wait_ms, 3600000)));
}

static void on_connect(void *context)
{
    struct connection *connection = context;
    put(connection, &connection->up, PACKET_OPEN, text_of(""));
}

static void on_describe(void *context)
{
    timer_set(&((struct connection *)context)->document, now_ms() + between(5, 150));
}

static void on_ping(void *context)
{
    struct connection *connection = context;
    put(connection, &connection->up, PACKET_PING, text_of(""));
}

static bool on_send(void *context, struct text text)
{
    struct connection *connection = context;
    put(connection, &connection->up, PACKET_TEXT, text);
    return true;
}

/* A follower must cope with what was already on its way, and here that is everything. */
static void on_pause(void *context, bool paused)
{
    (void)context;
    (void)paused;
}

static void on_submit(void *context, struct item *item)
{
    node_submit(((struct connection *)context)->node, item);
}

static void on_wake(void *context)
{
    timer_set(&((struct connection *)context)->tick, now_ms());
}

static void destroy(struct connection *connection)
{
    follower_destroy(connection->follower);
    connection->follower = NULL;
    drop(connection);
    timer_cancel(&connection->tick);
    timer_cancel(&connection->down.timer);
}

void connection_follow(struct node *node, bool elsewhere, const struct relay_config *config)
{
    struct connection *connection = &connections[node->number][elsewhere];
    if (connection->follower) {
        if (config && follower_reconfigure(connection->follower, config))
            return;
        follower_stop(connection->follower);
        node_flush(node);
        destroy(connection);
    }
    if (!config)
        return;
    const int64_t *held = &node->frozen_until;
    bool is_built_in = world.deployment == BUILT_IN && !elsewhere;
    *connection = (struct connection){
        .client = {.hear = hear, .node = node->number, .elsewhere = elsewhere},
        .node = node,
        .up.timer = {.run = read_at_relay,
                     .subject = connection,
                     .held_until = is_built_in ? &nodes[0].frozen_until : NULL},
        .down.timer = {.run = read_at_follower, .subject = connection, .held_until = held},
        .tick = {.run = tick, .subject = connection, .held_until = held},
        .document = {.run = read_document, .subject = connection, .held_until = held}};
    struct follower_hooks hooks = {.context = connection,
                                   .connect = on_connect,
                                   .drop = drop,
                                   .describe = on_describe,
                                   .ping = on_ping,
                                   .send = on_send,
                                   .pause = on_pause,
                                   .submit = on_submit,
                                   .wake = on_wake};
    connection->follower = follower_create(config, node->store, node->signer, &hooks, roll());
    REQUIRE(connection->follower);
    on_wake(connection);
}

void connections_stop(struct node *node)
{
    EACH_FOLLOWING (connection, node)
        follower_stop(connection->follower);
}

void connections_destroy(struct node *node)
{
    EACH_FOLLOWING (connection, node)
        destroy(connection);
}

void connections_wake(struct node *node)
{
    EACH_FOLLOWING (connection, node)
        follower_wake(connection->follower);
}

bool connections_are_live(const struct node *node)
{
    bool live = true;
    EACH_FOLLOWING (connection, node)
        live &= follower_status(connection->follower).state == FOLLOWER_LIVE;
    return live;
}

void connections_break(struct node *node, bool noticed)
{
    if (node->is_relay)
        close_at_relay(&connections[1][0], noticed);
    EACH_FOLLOWING (connection, node)
        close_at_relay(connection, noticed);
}

void connections_push(const struct post *post, bool elsewhere)
{
    for (int node = 0; node < world.nodes; node++)
        if (connections[node][elsewhere].open)
            client_push(&connections[node][elsewhere].client, post);
}
