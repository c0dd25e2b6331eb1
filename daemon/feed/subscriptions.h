/* REQ, COUNT and CLOSE. delivery.c sends what they ask for. */
#pragma once

#include "daemon/feed/state.h"

struct subscription {
    lws_dll2_t of_feed, of_connection;
    struct connection *connection;
    struct filters filters;
    size_t request_size, query_size;
    struct text name;   /* in `bytes` */
    struct text prefix; /* ["EVENT","name", */

    struct buffer keys; /* int32_t: its interests */
    uint64_t live_from; /* the connection's announced_count, when it opened */

    struct feed_query *query; /* until the stored events are through */
    bool counting;
    uint64_t count;

    struct numbers backlog; /* live events that wait for the query or for the socket */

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

/* Counts what its query has come to take. If that is too much, it is refused, and ends. */
void subscriptions_recount(struct subscription *subscription);
