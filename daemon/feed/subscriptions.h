/* REQ, COUNT and CLOSE. delivery.c sends what they ask for. */
#pragma once

#include "daemon/feed/state.h"

struct subscription {
    lws_dll2_t of_feed, of_connection;
    struct connection *connection;
    struct filters filters;
    size_t request_size;
    struct text name;   /* in `bytes` */
    struct text prefix; /* ["EVENT","name", */

    struct interest *interests;
    size_t interest_count;
    int64_t last_tried; /* the live event that it was last matched against */

    struct feed_query *query; /* until the stored events are through */
    bool counting;
    uint64_t count;

    /* Live events that wait for the query or for the socket: int64_t, from `backlog_start` on. */
    struct buffer backlog;
    size_t backlog_start;

    int64_t announced;     /* the feed's, when the subscription opened */
    struct id_map overlap; /* events that both the query and live delivery may meet */

    struct buffer bytes;
};

/* Takes the message's filters. `size` is that of its text. */
void subscriptions_open(struct connection *connection, struct client_message *message, size_t size);
void subscriptions_close(struct connection *connection, struct text name);
void subscriptions_close_all(struct connection *connection);

/* Sends CLOSED, and ends any subscription of that name. */
void subscriptions_refuse(struct connection *connection, struct text name, const char *reason);

/* Gives the connection a turn soon, if it has events to fetch and room for them. */
void subscriptions_resume(struct connection *connection);

static inline size_t subscription_backlog(const struct subscription *subscription)
{
    return subscription->backlog.size / sizeof(int64_t) - subscription->backlog_start;
}
