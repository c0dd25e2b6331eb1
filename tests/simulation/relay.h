/* An honest relay on a bad day: it admits only what a clock may, and delivers it unreliably. */
#pragma once

#include "base/dice.h"
#include "daemon/follow/follower.h"
#include "nostr/filter.h"

enum {
    SUBSCRIPTIONS_MAX = 20
};

struct held {
    struct event event;
    struct buffer json;
    int64_t visible_ms; /* when its commit ends, on the relay's clock */
};

struct subscription {
    char name[65];
    struct filter filters[8];
    size_t filter_count;
};

/* Something on its way along the connection, in either direction. */
struct packet {
    struct packet *next;
    int64_t arrives_ms;
    enum packet_type {
        PACKET_CONNECTED,
        PACKET_CLOSED,
        PACKET_DOCUMENT,
        PACKET_PONG,
        PACKET_TEXT
    } type;
    size_t size;
    char text[];
};

struct wire {
    struct packet *first, *last;
};

struct relay {
    struct dice dice;
    int64_t lag_ms; /* of its clock behind ours */
    size_t cap;     /* on the events of one filter */
    bool unreliable;

    struct held *held; /* in the order that they become visible */
    size_t held_count, visible_count;

    struct follower *follower;
    struct moment now;
    bool connected;
    bool mute; /* it answers, but pushes nothing */
    struct wire to_relay, to_follower;
    struct subscription subscriptions[SUBSCRIPTIONS_MAX];

    struct buffer written; /* the id of each event that it accepted, as struct id */
    uint64_t deliveries;
};

void relay_hold(struct relay *relay, const struct event *event, int64_t visible_ms);

/* Call once, after the last relay_hold. */
void relay_open(struct relay *relay);
void relay_finish(struct relay *relay);

/* All but `submit` and `wake`; their context is the relay. */
struct follower_hooks relay_hooks(struct relay *relay);

/* Does what falls due by `now`. */
void relay_step(struct relay *relay, struct moment now);
void relay_hang_up(struct relay *relay);
