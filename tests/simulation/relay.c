#include "tests/simulation/relay.h"

#include "tests/simulation/check.h"

static const char document[] = "{\"supported_nips\":[1,11],\"limitation\":"
                               "{\"created_at_lower_limit\":1,\"created_at_upper_limit\":5}}";

/* One time in `odds`, while the relay is unreliable. */
static bool mishap(struct relay *relay, uint64_t odds)
{
    return relay->unreliable && dice_below(&relay->dice, odds) == 0;
}

static void put(struct relay *relay, struct wire *wire, enum packet_type type, struct text text)
{
    struct packet *packet = malloc(sizeof *packet + text.size);
    REQUIRE(packet);
    int64_t delay = (int64_t)dice_below(&relay->dice, mishap(relay, 500) ? 8000 : 150);
    *packet = (struct packet){NULL, relay->now.monotonic_ms + delay, type, text.size};
    memcpy(packet->text, text.bytes, text.size);
    *(wire->first ? &wire->last->next : &wire->first) = packet;
    wire->last = packet;
}

static struct packet *take(struct wire *wire, int64_t now_ms)
{
    struct packet *packet = wire->first;
    if (!packet || packet->arrives_ms > now_ms)
        return NULL;
    wire->first = packet->next;
    return packet;
}

static void say(struct relay *relay, const char *verb, const char *name, const char *rest)
{
    struct buffer text = {0};
    buffer_printf(&text, "[\"%s\",\"%s\"%s%s]", verb, name, *rest ? "," : "", rest);
    put(relay, &relay->to_follower, PACKET_TEXT, buffer_text(&text));
    buffer_finish(&text);
}

static void deliver(struct relay *relay, const char *name, struct held *held)
{
    say(relay, "EVENT", name, buffer_string(&held->json));
    relay->deliveries++;
}

static void push(struct relay *relay, const char *name, struct held *held)
{
    if (mishap(relay, 50)) {
        char *digit = held->json.bytes + held->json.size - 3;
        char genuine = *digit;
        *digit = genuine == '0' ? '1' : '0';
        deliver(relay, name, held);
        *digit = genuine;
    }
    if (relay->mute || mishap(relay, 15))
        return;
    deliver(relay, name, held);
    if (mishap(relay, 10))
        deliver(relay, name, held);
}

static void close_subscription(struct subscription *subscription)
{
    for (size_t i = 0; i < subscription->filter_count; i++)
        filter_finish(&subscription->filters[i]);
    *subscription = (struct subscription){0};
}

static struct subscription *subscription_named(struct relay *relay, const char *name)
{
    for (size_t i = 0; i < SUBSCRIPTIONS_MAX; i++)
        if (strcmp(relay->subscriptions[i].name, name) == 0)
            return &relay->subscriptions[i];
    return NULL;
}

struct match {
    struct held *held;
    uint64_t tie;
};

static int newest_first(const void *one, const void *other)
{
    const struct match *a = one;
    const struct match *b = other;
    if (a->held->event.created_at != b->held->event.created_at)
        return a->held->event.created_at > b->held->event.created_at ? -1 : 1;
    return a->tie < b->tie ? -1 : a->tie > b->tie;
}

/* Sends `percent` of the filter's answer. */
static void answer_filter(struct relay *relay, const char *name, const struct filter *filter,
                          size_t percent)
{
    struct match *matches = calloc(relay->visible_count + 1, sizeof *matches);
    size_t count = 0;
    REQUIRE(matches);
    for (size_t i = 0; i < relay->visible_count; i++)
        if (filter_matches(filter, &relay->held[i].event))
            matches[count++] = (struct match){&relay->held[i], dice_roll(&relay->dice)};
    qsort(matches, count, sizeof *matches, newest_first);
    count = count < relay->cap ? count : relay->cap;
    count = count < filter->limit ? count : filter->limit;
    for (size_t i = 0; i < count * percent / 100; i++)
        deliver(relay, name, matches[i].held);
    free(matches);
}

static void answer_request(struct relay *relay, const char *name, struct json *json)
{
    struct subscription *subscription = subscription_named(relay, name);
    subscription = subscription ? subscription : subscription_named(relay, "");
    REQUIRE(subscription);
    close_subscription(subscription);
    snprintf(subscription->name, sizeof subscription->name, "%s", name);
    bool cut = mishap(relay, 40);
    while (json_next_element(json)) {
        REQUIRE(subscription->filter_count < COUNT_OF(subscription->filters));
        struct filter *filter = &subscription->filters[subscription->filter_count++];
        REQUIRE(filter_read(filter, json));
        answer_filter(relay, name, filter, cut ? dice_below(&relay->dice, 100) : 100);
    }
    if (!cut) {
        say(relay, "EOSE", name, "");
        return;
    }
    close_subscription(subscription);
    uint64_t manner = dice_below(&relay->dice, 4);
    if (manner == 0)
        say(relay, "CLOSED", name, "\"error: try later\"");
    else if (manner == 1)
        say(relay, "NOTICE", "ERROR: try later", "");
    else if (manner == 2)
        put(relay, &relay->to_follower, PACKET_CLOSED, text_of(""));
}

static void answer_write(struct relay *relay, struct json *json)
{
    struct event event = {0};
    REQUIRE(event_read(&event, json));
    bool refused = mishap(relay, 5);
    if (!refused)
        buffer_add(&relay->written, &event.id, sizeof event.id);
    if (!mishap(relay, 10))
        say(relay, "OK", id_hex(&event.id).text,
            refused ? "false,\"rate-limited: slow down\"" : "true,\"\"");
    event_finish(&event);
}

static void answer(struct relay *relay, struct text text)
{
    struct json json = json_of(text);
    struct json_string verb;
    struct json_string spelled;
    char name[65];
    REQUIRE(json_array(&json) && json_string(&json, &verb) && json_next_element(&json));
    if (json_string_is(verb, "EVENT")) {
        answer_write(relay, &json);
        return;
    }
    REQUIRE(json_string(&json, &spelled) && spelled.raw.size < sizeof name);
    name[json_unescape(name, spelled)] = '\0';
    if (json_string_is(verb, "REQ"))
        answer_request(relay, name, &json);
    else if (!json_string_is(verb, "CLOSE"))
        say(relay, "NOTICE", "ERROR: bad msg: unknown cmd", "");
    else if (subscription_named(relay, name))
        close_subscription(subscription_named(relay, name));
}

void relay_hang_up(struct relay *relay)
{
    for (struct packet *packet; (packet = take(&relay->to_relay, INT64_MAX)) ||
                                (packet = take(&relay->to_follower, INT64_MAX));)
        free(packet);
    for (size_t i = 0; i < SUBSCRIPTIONS_MAX; i++)
        close_subscription(&relay->subscriptions[i]);
    relay->connected = relay->mute = false;
}

static void commit_events(struct relay *relay)
{
    while (relay->visible_count < relay->held_count &&
           relay->held[relay->visible_count].visible_ms <= relay->now.wall_ms - relay->lag_ms) {
        struct held *held = &relay->held[relay->visible_count++];
        for (size_t i = 0; i < SUBSCRIPTIONS_MAX; i++) {
            const struct subscription *subscription = &relay->subscriptions[i];
            bool wanted = false;
            for (size_t j = 0; j < subscription->filter_count; j++)
                wanted |= filter_matches(&subscription->filters[j], &held->event);
            if (wanted)
                push(relay, subscription->name, held);
        }
    }
}

static void pass_to_follower(struct relay *relay, const struct packet *packet)
{
    struct text text = {packet->text, packet->size};
    switch (packet->type) {
    case PACKET_CONNECTED:
        relay->connected = true;
        follower_connected(relay->follower, relay->now);
        break;
    case PACKET_CLOSED:
        relay_hang_up(relay);
        follower_disconnected(relay->follower, "it hung up", relay->now);
        break;
    case PACKET_DOCUMENT: {
        struct description description = {.status = 200, .body = text_of(document)};
        memcpy(&description.date, packet->text, sizeof description.date);
        follower_described(relay->follower, &description, relay->now);
        break;
    }
    case PACKET_PONG:
        follower_pong(relay->follower, relay->now);
        break;
    case PACKET_TEXT:
        follower_receive(relay->follower, text, true, relay->now);
        break;
    }
}

void relay_step(struct relay *relay, struct moment now)
{
    relay->now = now;
    commit_events(relay);
    if (relay->connected && mishap(relay, 1500))
        put(relay, &relay->to_follower, PACKET_CLOSED, text_of(""));
    relay->mute |= mishap(relay, 3000);
    for (struct packet *packet; (packet = take(&relay->to_relay, now.monotonic_ms)); free(packet))
        answer(relay, (struct text){packet->text, packet->size});
    for (struct packet *packet; (packet = take(&relay->to_follower, now.monotonic_ms));
         free(packet))
        pass_to_follower(relay, packet);
}

static void on_connect(void *context)
{
    struct relay *relay = context;
    put(relay, &relay->to_follower, mishap(relay, 4) ? PACKET_CLOSED : PACKET_CONNECTED,
        text_of(""));
}

static void on_drop(void *relay)
{
    relay_hang_up(relay);
}

static void on_describe(void *context)
{
    struct relay *relay = context;
    int64_t date = (relay->now.wall_ms - relay->lag_ms) / 1000;
    put(relay, &relay->to_follower, PACKET_DOCUMENT, (struct text){(char *)&date, sizeof date});
}

static void on_ping(void *context)
{
    struct relay *relay = context;
    put(relay, &relay->to_follower, PACKET_PONG, text_of(""));
}

static bool on_send(void *context, struct text text)
{
    struct relay *relay = context;
    put(relay, &relay->to_relay, PACKET_TEXT, text);
    return true;
}

/* A follower must cope with what was already on its way, and here that is everything. */
static void on_pause(void *context, bool paused)
{
    (void)context;
    (void)paused;
}

struct follower_hooks relay_hooks(struct relay *relay)
{
    return (struct follower_hooks){.context = relay,
                                   .connect = on_connect,
                                   .drop = on_drop,
                                   .describe = on_describe,
                                   .ping = on_ping,
                                   .send = on_send,
                                   .pause = on_pause};
}

void relay_hold(struct relay *relay, const struct event *event, int64_t visible_ms)
{
    relay->held = reallocarray(relay->held, relay->held_count + 1, sizeof *relay->held);
    REQUIRE(relay->held);
    struct held *held = &relay->held[relay->held_count++];
    *held = (struct held){.visible_ms = visible_ms};
    event_write(event, &held->json);
    struct json json = json_of(buffer_text(&held->json));
    REQUIRE(event_read(&held->event, &json));
}

static int by_visibility(const void *one, const void *other)
{
    const struct held *a = one;
    const struct held *b = other;
    return a->visible_ms < b->visible_ms ? -1 : a->visible_ms > b->visible_ms;
}

void relay_open(struct relay *relay)
{
    qsort(relay->held, relay->held_count, sizeof *relay->held, by_visibility);
}

void relay_finish(struct relay *relay)
{
    relay_hang_up(relay);
    for (size_t i = 0; i < relay->held_count; i++) {
        event_finish(&relay->held[i].event);
        buffer_finish(&relay->held[i].json);
    }
    free(relay->held);
    buffer_finish(&relay->written);
}
