#include "daemon/feed/connection.h"
#include "daemon/feed/sockets.h"
#include "daemon/feed/spectators.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

static bool prepare(struct feed *feed, struct buffer *error)
{
    struct store *store = feed->parts.store;
    store_begin_reading(store);
    feed->announced = store_last_event(store);
    if (!store_commit(store)) {
        buffer_printf(error, "cannot read the database: %s", store_error(store));
        return false;
    }
    if (getrandom(&feed->interest_seed, sizeof feed->interest_seed, 0) < 0 ||
        !(feed->verifier = verifier_create()) ||
        !(feed->spectators = spectators_create(&feed->parts))) {
        buffer_add_string(error, "out of memory");
        return false;
    }
    feed->origins.seed = feed->interest_seed;
    if (sockets_open(feed))
        return true;
    buffer_printf(error, "cannot start the feed: %s", strerror(errno));
    return false;
}

struct feed *feed_create(const struct feed_parts *parts, struct buffer *error)
{
    struct feed *feed = calloc(1, sizeof *feed);
    if (!feed) {
        buffer_add_string(error, "out of memory");
        return NULL;
    }
    feed->parts = *parts;
    if (prepare(feed, error))
        return feed;
    feed_destroy(feed);
    return NULL;
}

struct feed_status feed_status(const struct feed *feed)
{
    return (struct feed_status){feed->websockets.count, feed->subscriptions.count};
}

void feed_tell_spectators(struct feed *feed, const struct news *news)
{
    spectators_announce(feed->spectators, news);
}

void feed_stop(struct feed *feed)
{
    feed->stopping = true;
    spectators_stop(feed->spectators);
    lws_sul_cancel(&feed->listen_again);
    lws_sul_cancel(&feed->next_turn);
    lws_sul_cancel(&feed->next_deadline);
    /* Those that have closed were kept only for their turns. */
    for (struct fair_queue *turns = feed->turns; turns < feed->turns + LINE_COUNT; turns++)
        while (fair_queue_first(turns))
            connection_settle(((struct turn *)fair_queue_take(turns))->connection);
}

void feed_destroy(struct feed *feed)
{
    if (!feed)
        return;
    connection_close_all(feed);
    verifier_destroy(feed->verifier);
    for (enum feed_line line = 0; line < LINE_COUNT; line++)
        fair_queue_finish(&feed->turns[line]);
    id_map_finish(&feed->origins);
    fair_queue_finish(&feed->crowds);
    recent_finish(&feed->recent);
    spectators_destroy(feed->spectators);
    client_message_finish(&feed->message);
    event_finish(&feed->event);
    buffer_finish(&feed->json);
    buffer_finish(&feed->reply);
    free(feed);
}
