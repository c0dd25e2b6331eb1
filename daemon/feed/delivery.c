/*
 * A live event is announced, by number, to each connection that may want it. In that connection's
 * own time it is matched, and sent at once or put in the backlog of a subscription that is behind.
 * Stored events and backlogs are sent as the socket drains.
 *
 * A query can see a commit before that is announced, so both may meet one event. The query notes
 * in `overlap` each such event that it sends, and live delivery leaves those out.
 */
#include "daemon/feed/delivery.h"

#include "base/log.h"
#include "daemon/feed/connection.h"
#include "daemon/feed/interests.h"
#include "daemon/feed/origins.h"
#include "daemon/feed/turns.h"
#include "storage/feed_query.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SLICE_EFFORT = 128 /* look-ups, of a few microseconds each */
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

/* `json` is the event's text, or empty if that is not yet written. */
static void send_event(struct subscription *subscription, const struct event *event,
                       struct buffer *json)
{
    if (json->size == 0)
        event_write(event, json);
    if (json->failed) {
        connection_drop(subscription->connection);
        buffer_clear(json);
    }
    struct text parts[] = {subscription->prefix, buffer_text(json), text_of("]")};
    connection_send(subscription->connection, parts, COUNT_OF(parts));
}

static struct recent_event *load_event(struct feed *feed, int64_t no)
{
    return recent_load(&feed->recent, feed->parts.store, no);
}

static int64_t take_number(struct connection *connection, struct numbers *numbers)
{
    connection->backlog--;
    connection->feed->backlog--;
    return numbers_pop(numbers);
}

static void keep_number(struct connection *connection, struct numbers *numbers, int64_t no)
{
    struct feed *feed = connection->feed;
    size_t company = origins_company(connection);
    size_t total =
        company > 0 && company <= SMALL_ORIGIN_MAX ? 2 * BACKLOG_TOTAL_MAX : BACKLOG_TOTAL_MAX;
    size_t allowed = feed->backlog < total ? BACKLOG_MAX : BACKLOG_ASSURED;
    if (!connection_open(connection) || connection->backlog >= allowed ||
        !numbers_push(numbers, no)) {
        connection_drop(connection);
        return;
    }
    connection->backlog++;
    feed->backlog++;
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
        send_event(subscription, &feed->event, &feed->json);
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
        subscriptions_recount(subscription);
        return;
    }
    char count[40];
    snprintf(count, sizeof count, "{\"count\":%" PRIu64 "}", subscription->count);
    connection_reply(subscription->connection, "COUNT", subscription->name, count, NULL);
    subscriptions_close(subscription->connection, subscription->name);
}

static void send_backlog(struct subscription *subscription, int effort)
{
    struct connection *connection = subscription->connection;
    for (; effort > 0 && numbers_count(&subscription->backlog) > 0 && has_room(connection);
         effort--) {
        int64_t no = take_number(connection, &subscription->backlog);
        struct recent_event *live =
            overlap_of(subscription, no) == OVERLAP_SENT ? NULL : load_event(connection->feed, no);
        if (live)
            send_event(subscription, &live->event, &live->json);
    }
}

static bool is_behind(const struct subscription *subscription)
{
    return subscription->query || numbers_count(&subscription->backlog) > 0;
}

static struct subscription *subscription_at(lws_dll2_t *link)
{
    return lws_container_of(link, struct subscription, of_connection);
}

static struct subscription *first_behind(const struct connection *connection)
{
    for (lws_dll2_t *link = connection->subscriptions.head; link; link = link->next)
        if (is_behind(subscription_at(link)))
            return subscription_at(link);
    return NULL;
}

bool delivery_has_stored_work(const struct connection *connection)
{
    return has_room(connection) && first_behind(connection);
}

static bool end_reading(struct store *store)
{
    if (store_commit(store))
        return true;
    log_line(LOG_ERR, "the feed cannot read the database: %s", store_error(store));
    return false;
}

void delivery_send_stored(struct connection *connection)
{
    struct subscription *subscription = first_behind(connection);
    struct store *store = connection->feed->parts.store;
    if (!subscription)
        return;
    lws_dll2_remove(&subscription->of_connection);
    lws_dll2_add_tail(&subscription->of_connection, &connection->subscriptions);

    int effort = SLICE_EFFORT;
    bool ended = false;
    store_begin_reading(store);
    if (subscription->query)
        ended = send_stored(subscription, &effort);
    else
        send_backlog(subscription, effort);
    if (!end_reading(store))
        subscriptions_refuse(connection, subscription->name, "error: " DATABASE_UNREADABLE);
    else if (ended)
        end_stored(subscription);
    else
        subscriptions_recount(subscription);
}

static bool wants(const struct subscription *subscription, const struct recent_event *live)
{
    if (subscription->counting || subscription->connection->matched_count < subscription->live_from)
        return false;
    for (size_t i = 0; i < subscription->filters.count; i++)
        if (filter_matches_indexed(&subscription->filters.each[i], &live->event, &live->tags) &&
            (!live->is_foreign_verdict || filter_names_source(&subscription->filters.each[i])))
            return overlap_of(subscription, live->no) != OVERLAP_SENT;
    return false;
}

static void offer(struct subscription *subscription, struct recent_event *live)
{
    if (!is_behind(subscription) && has_room(subscription->connection)) {
        send_event(subscription, &live->event, &live->json);
        return;
    }
    keep_number(subscription->connection, &subscription->backlog, live->no);
    if (subscription->query && live->no <= subscription->announced)
        note_overlap(subscription, live->no, OVERLAP_IN_BACKLOG);
}

/* It may have missed an event, and must not go on believing otherwise. */
static void refuse_all(struct connection *connection)
{
    while (connection->subscriptions.head)
        subscriptions_refuse(connection, subscription_at(connection->subscriptions.head)->name,
                             "error: " DATABASE_UNREADABLE);
}

void delivery_send_announced(struct connection *connection)
{
    struct feed *feed = connection->feed;
    lws_usec_t end = lws_now_usecs() + SLICE_US;
    store_begin_reading(feed->parts.store);
    for (; numbers_count(&connection->announced) > 0 && lws_now_usecs() < end;
         connection->matched_count++) {
        struct recent_event *live =
            load_event(feed, take_number(connection, &connection->announced));
        for (lws_dll2_t *link = connection->subscriptions.head; live && link; link = link->next)
            if (wants(subscription_at(link), live))
                offer(subscription_at(link), live);
    }
    if (!end_reading(feed->parts.store))
        refuse_all(connection);
}

void delivery_forget(struct connection *connection)
{
    connection->backlog -= numbers_count(&connection->announced);
    connection->feed->backlog -= numbers_count(&connection->announced);
    buffer_finish(&connection->announced.all);
    connection->announced.taken = 0;
}

static void announce_to(struct connection *connection, int64_t no)
{
    keep_number(connection, &connection->announced, no);
    connection->announced_count++;
    turns_ask_live(connection);
}

static void announce(struct feed *feed, const int64_t *events, size_t count)
{
    store_begin_reading(feed->parts.store);
    for (size_t i = 0; i < count; i++) {
        const struct recent_event *live = load_event(feed, events[i]);
        if (live)
            interests_visit(feed, &live->event, events[i], announce_to);
    }
    if (!end_reading(feed->parts.store))
        while (feed->subscriptions.head)
            refuse_all(lws_container_of(feed->subscriptions.head, struct subscription, of_feed)
                           ->connection);
}

void feed_announce(struct feed *feed, const int64_t *events, size_t count)
{
    if (count > 0 && feed->subscriptions.count > 0)
        announce(feed, events, count);
    for (size_t i = 0; i < count; i++)
        if (events[i] > feed->announced)
            feed->announced = events[i];
}
