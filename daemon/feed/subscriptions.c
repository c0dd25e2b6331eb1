#include "daemon/feed/subscriptions.h"

#include "daemon/feed/connection.h"
#include "daemon/feed/interests.h"
#include "storage/feed_query.h"

#include <stdlib.h>

static void destroy(struct subscription *subscription)
{
    struct connection *connection = subscription->connection;
    connection->request_bytes -= subscription->request_size + subscription->query_size;
    connection->feed->request_bytes -= subscription->request_size + subscription->query_size;
    connection->backlog -= numbers_count(&subscription->backlog);
    connection->feed->backlog -= numbers_count(&subscription->backlog);
    lws_dll2_remove(&subscription->of_feed);
    lws_dll2_remove(&subscription->of_connection);
    interests_remove(subscription);
    feed_query_destroy(subscription->query);
    filters_finish(&subscription->filters);
    buffer_finish(&subscription->backlog.all);
    buffer_finish(&subscription->bytes);
    id_map_finish(&subscription->overlap);
    free(subscription);
}

static bool create(struct connection *connection, struct client_message *message, size_t size)
{
    struct subscription *subscription = malloc(sizeof *subscription);
    if (!subscription)
        return false;
    *subscription = (struct subscription){.connection = connection,
                                          .filters = message->filters,
                                          .request_size = size,
                                          .counting = message->verb == CLIENT_COUNT,
                                          .live_from = connection->announced_count,
                                          .announced = connection->feed->announced};
    message->filters = (struct filters){0};
    connection->request_bytes += size;
    connection->feed->request_bytes += size;

    struct buffer *bytes = &subscription->bytes;
    size_t name_size = message->name.size;
    buffer_add(bytes, message->name.bytes, name_size);
    buffer_add_string(bytes, "[\"EVENT\",");
    buffer_add_json_string(bytes, message->name);
    buffer_add_char(bytes, ',');
    for (size_t i = 0; subscription->counting && i < subscription->filters.count; i++)
        subscription->filters.each[i].limit = UINT64_MAX;
    subscription->query = feed_query_create(&subscription->filters);
    if (bytes->failed || !subscription->query ||
        !(subscription->counting || interests_add(subscription))) {
        destroy(subscription);
        return false;
    }
    subscription->name = (struct text){bytes->bytes, name_size};
    subscription->prefix = (struct text){bytes->bytes + name_size, bytes->size - name_size};
    lws_dll2_add_tail(&subscription->of_connection, &connection->subscriptions);
    if (!subscription->counting)
        lws_dll2_add_tail(&subscription->of_feed, &connection->feed->subscriptions);
    return true;
}

static size_t overhead_of(const struct filters *filters)
{
    size_t values = 0;
    for (const struct filter *one = filters->each; one < filters->each + filters->count; one++) {
        values += one->ids.count + one->authors.count + one->kinds.count;
        for (size_t i = 0; i < one->tag_count; i++)
            values += one->tags[i].count;
    }
    return filters->count * FILTER_BYTES + values * VALUE_BYTES;
}

static const char too_long[] = "rate-limited: the open filters are too long in all; close some";

static bool has_room_for(const struct connection *connection, size_t size)
{
    bool crowded = connection->feed->request_bytes >=
                   (connection->plays ? PLAYER_REQUEST_BYTES_TOTAL_MAX : REQUEST_BYTES_TOTAL_MAX);
    return connection->request_bytes + size <=
           (crowded ? REQUEST_BYTES_ASSURED : REQUEST_BYTES_MAX);
}

void subscriptions_open(struct connection *connection, struct client_message *message, size_t size)
{
    struct text name = message->name;
    subscriptions_close(connection, name);
    size += overhead_of(&message->filters);
    if (connection->subscriptions.count >= SUBSCRIPTIONS_MAX)
        subscriptions_refuse(connection, name, "rate-limited: too many subscriptions; close one");
    else if (!has_room_for(connection, size))
        subscriptions_refuse(connection, name, too_long);
    else if (!create(connection, message, size))
        subscriptions_refuse(connection, name, "error: out of memory");
}

void subscriptions_recount(struct subscription *subscription)
{
    struct connection *connection = subscription->connection;
    size_t size = feed_query_memory(subscription->query) +
                  subscription->overlap.capacity * sizeof(struct id_slot);
    if (size > subscription->query_size &&
        !has_room_for(connection, size - subscription->query_size)) {
        subscriptions_refuse(connection, subscription->name, too_long);
        return;
    }
    connection->request_bytes += size - subscription->query_size;
    connection->feed->request_bytes += size - subscription->query_size;
    subscription->query_size = size;
}

void subscriptions_close(struct connection *connection, struct text name)
{
    for (lws_dll2_t *link = connection->subscriptions.head; link; link = link->next) {
        struct subscription *subscription =
            lws_container_of(link, struct subscription, of_connection);
        if (text_equal(subscription->name, name)) {
            destroy(subscription);
            return;
        }
    }
}

void subscriptions_close_all(struct connection *connection)
{
    for (lws_dll2_t *link = connection->subscriptions.head, *next; link; link = next) {
        next = link->next;
        destroy(lws_container_of(link, struct subscription, of_connection));
    }
}

void subscriptions_refuse(struct connection *connection, struct text name, const char *reason)
{
    connection_reply(connection, "CLOSED", name, NULL, reason);
    subscriptions_close(connection, name);
}
