/*
 * Sends subscriptions their events: the stored ones in short turns, as the socket drains, and the
 * live ones at once, or from a backlog of numbers when the subscription is behind.
 *
 * A query can see a commit before that is announced, so both may meet one event. The query notes
 * in `overlap` each such event that it sends, and live delivery leaves those out.
 */
#include "base/log.h"
#include "daemon/feed/connection.h"
#include "daemon/feed/interests.h"
#include "storage/feed_query.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Look-ups, of a few microseconds each, for one connection and between two polls. */
    SLICE_EFFORT = 128,
    TURN_EFFORT = 512
};

enum overlap {
    OVERLAP_IN_BACKLOG = 1,
    OVERLAP_SENT
};

static struct id key_of(int64_t no)
{
    struct id key = {{0}};
    memcpy(key.bytes, &no, sizeof no);
    return key;
}

static uint64_t overlap_of(const struct subscription *subscription, int64_t no)
{
    struct id key = key_of(no);
    return id_map_get(&subscription->overlap, &key);
}

static void note_overlap(struct subscription *subscription, int64_t no, enum overlap overlap)
{
    struct id key = key_of(no);
    if (!id_map_put(&subscription->overlap, &key, overlap))
        connection_drop(subscription->connection);
}

static bool has_room(const struct connection *connection)
{
    return connection_open(connection) && connection_unsent(connection) < UNSENT_COMFORT;
}

/* Sends feed->event, whose text is feed->json unless that is empty. */
static void send_event(struct subscription *subscription)
{
    struct feed *feed = subscription->connection->feed;
    if (feed->json.size == 0)
        event_write(&feed->event, &feed->json);
    if (feed->json.failed)
        connection_drop(subscription->connection);
    struct text parts[] = {subscription->prefix, buffer_text(&feed->json), text_of("]")};
    connection_send(subscription->connection, parts, COUNT_OF(parts));
}

static bool load_event(struct feed *feed, int64_t no)
{
    buffer_clear(&feed->json);
    return store_load_served(feed->parts.store, no, &feed->event);
}

/* True when the query has ended. */
static bool send_stored(struct subscription *subscription, int *effort)
{
    struct feed *feed = subscription->connection->feed;
    while (has_room(subscription->connection)) {
        int64_t no = 0;
        enum query_step step =
            feed_query_next(subscription->query, feed->parts.store, effort, &feed->event, &no);
        if (step != QUERY_FOUND)
            return step == QUERY_ENDED;
        subscription->count++;
        if (subscription->counting)
            continue;
        /* An event that was held unserved has an old number, but comes through the admission. */
        if (no > subscription->announced ||
            admission_has_in_flight(feed->parts.admission, &feed->event.id) ||
            overlap_of(subscription, no))
            note_overlap(subscription, no, OVERLAP_SENT);
        buffer_clear(&feed->json);
        send_event(subscription);
    }
    return false;
}

static void end_stored(struct subscription *subscription)
{
    /* NIP-67's hint, which a limit that was reached leaves open. */
    const char *hint = feed_query_reached_limit(subscription->query) ? NULL : "[\"finish\"]";
    feed_query_destroy(subscription->query);
    subscription->query = NULL;
    if (!subscription->counting) {
        connection_reply(subscription->connection, "EOSE", subscription->name, hint, NULL);
        return;
    }
    char count[40];
    snprintf(count, sizeof count, "{\"count\":%" PRIu64 "}", subscription->count);
    connection_reply(subscription->connection, "COUNT", subscription->name, count, NULL);
    subscriptions_close(subscription->connection, subscription->name);
}

static void send_backlog(struct subscription *subscription, int *effort)
{
    struct connection *connection = subscription->connection;
    const int64_t *numbers = (const int64_t *)subscription->backlog.bytes;
    for (; *effort > 0 && subscription_backlog(subscription) > 0 && has_room(connection);
         --*effort) {
        int64_t no = numbers[subscription->backlog_start++];
        connection->backlog--;
        connection->feed->backlog--;
        if (overlap_of(subscription, no) != OVERLAP_SENT && load_event(connection->feed, no))
            send_event(subscription);
    }
    if (subscription->backlog_start >= subscription_backlog(subscription)) {
        buffer_consume(&subscription->backlog, subscription->backlog_start * sizeof *numbers);
        subscription->backlog_start = 0;
    }
    if (subscription->backlog.size == 0)
        buffer_finish(&subscription->backlog);
}

static bool is_behind(const struct subscription *subscription)
{
    return subscription->query || subscription_backlog(subscription) > 0;
}

static struct subscription *first_behind(const struct connection *connection)
{
    for (lws_dll2_t *link = connection->subscriptions.head; link; link = link->next) {
        struct subscription *subscription =
            lws_container_of(link, struct subscription, of_connection);
        if (is_behind(subscription))
            return subscription;
    }
    return NULL;
}

/* Returns the effort spent. */
static int run_slice(struct subscription *subscription)
{
    struct connection *connection = subscription->connection;
    struct store *store = connection->feed->parts.store;
    lws_dll2_remove(&subscription->of_connection);
    lws_dll2_add_tail(&subscription->of_connection, &connection->subscriptions);

    int effort = SLICE_EFFORT;
    bool ended = false;
    store_begin_reading(store);
    if (subscription->query)
        ended = send_stored(subscription, &effort);
    else
        send_backlog(subscription, &effort);
    if (!store_commit(store)) {
        log_line(LOG_ERR, "the feed cannot read the database: %s", store_error(store));
        subscriptions_refuse(connection, subscription->name, "error: " DATABASE_UNREADABLE);
    } else if (ended) {
        end_stored(subscription);
    }
    return SLICE_EFFORT - effort;
}

static void take_turn(lws_sorted_usec_list_t *timer);

static void schedule_turn(struct feed *feed)
{
    if (feed->ready.count > 0 && !feed->stopping && lws_dll2_is_detached(&feed->next_turn.list))
        lws_sul_schedule(feed->parts.lws, 0, &feed->next_turn, take_turn, 1);
}

/* However many clients query, the loop gets back to its sockets within milliseconds. */
static void take_turn(lws_sorted_usec_list_t *timer)
{
    struct feed *feed = lws_container_of(timer, struct feed, next_turn);
    for (int spent = 0; spent < TURN_EFFORT && feed->ready.head; spent++) {
        struct connection *connection =
            lws_container_of(feed->ready.head, struct connection, ready);
        lws_dll2_remove(&connection->ready);
        struct subscription *subscription = first_behind(connection);
        if (subscription)
            spent += run_slice(subscription);
        subscriptions_resume(connection);
    }
    schedule_turn(feed);
}

void subscriptions_resume(struct connection *connection)
{
    if (!lws_dll2_is_detached(&connection->ready) || !has_room(connection) ||
        !first_behind(connection))
        return;
    lws_dll2_add_tail(&connection->ready, &connection->feed->ready);
    schedule_turn(connection->feed);
}

static void put_off(struct subscription *subscription, int64_t no)
{
    struct connection *connection = subscription->connection;
    struct feed *feed = connection->feed;
    size_t allowed = feed->backlog < BACKLOG_TOTAL_MAX ? BACKLOG_MAX : BACKLOG_ASSURED;
    if (connection->backlog >= allowed || !buffer_room(&subscription->backlog, sizeof no)) {
        connection_drop(connection);
        return;
    }
    buffer_add(&subscription->backlog, &no, sizeof no);
    connection->backlog++;
    feed->backlog++;
    if (subscription->query && no <= subscription->announced)
        note_overlap(subscription, no, OVERLAP_IN_BACKLOG);
    subscriptions_resume(connection);
}

static void offer(struct subscription *subscription, int64_t no)
{
    if (overlap_of(subscription, no) == OVERLAP_SENT)
        return;
    if (is_behind(subscription) || !has_room(subscription->connection))
        put_off(subscription, no);
    else
        send_event(subscription);
}

static void announce(struct feed *feed, const int64_t *events, size_t count)
{
    struct store *store = feed->parts.store;
    store_begin_reading(store);
    for (size_t i = 0; i < count; i++)
        if (load_event(feed, events[i]))
            interests_visit(feed, offer, events[i]);
    if (store_commit(store))
        return;

    /* Anyone may have missed an event, and must not go on believing otherwise. */
    log_line(LOG_ERR, "the feed cannot read the database: %s", store_error(store));
    while (feed->subscriptions.head) {
        struct subscription *subscription =
            lws_container_of(feed->subscriptions.head, struct subscription, of_feed);
        subscriptions_refuse(subscription->connection, subscription->name,
                             "error: " DATABASE_UNREADABLE);
    }
}

void feed_announce(struct feed *feed, const int64_t *events, size_t count)
{
    if (count > 0 && feed->subscriptions.count > 0)
        announce(feed, events, count);
    for (size_t i = 0; i < count; i++)
        if (events[i] > feed->announced)
            feed->announced = events[i];
}
