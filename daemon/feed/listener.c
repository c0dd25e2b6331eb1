#include "daemon/feed/listener.h"

#include "base/log.h"
#include "daemon/feed/connection.h"
#include "daemon/feed/deadlines.h"
#include "daemon/feed/origins.h"
#include "daemon/feed/turns.h"

#include <errno.h>

enum {
    FULL_REST_MS = 10, /* well within the shortest tenure, after which a place is free */
    FAULT_REST_MS = 100
};

static void listen_again(lws_sorted_usec_list_t *timer)
{
    struct feed *feed = lws_container_of(timer, struct feed, listen_again);
    feed->newcomers_wait = true;
    turns_wake(feed);
}

/* Leaves those who wait in the system's queue for a moment. */
static void rest(struct feed *feed, lws_usec_t rest_ms, const char *cause)
{
    if (!feed->starved)
        log_line(LOG_WARNING, "the feed accepts no connections for now: %s", cause);
    feed->starved = true;
    feed->newcomers_wait = false;
    lws_sul_schedule(feed->parts.lws, 0, &feed->listen_again, listen_again,
                     rest_ms * LWS_US_PER_MS);
}

static struct connection *oldest_in(const lws_dll2_owner_t *places, int64_t tenure_ms)
{
    struct connection *oldest =
        places->head ? lws_container_of(places->head, struct connection, place) : NULL;
    return oldest && clock_now().monotonic_ms - oldest->opened_ms >= tenure_ms ? oldest : NULL;
}

static bool evict(struct connection *connection)
{
    if (connection)
        connection_drop(connection);
    return connection;
}

static struct connection *crowding_out(const struct connection *newcomer)
{
    struct connection *other = origins_most_crowded(newcomer->feed);
    size_t company = other ? origins_company(other) : 0;
    return company > ORIGIN_ASSURED && company > origins_company(newcomer) ? other : NULL;
}

bool listener_make_room_for(const struct connection *newcomer)
{
    struct feed *feed = newcomer->feed;
    return feed->websockets.count < (size_t)feed->parts.config->max_connections ||
           (admission_is_open(feed->parts.admission) &&
            (evict(oldest_in(&feed->guest_places, WEBSOCKET_TENURE_MS)) ||
             evict(crowding_out(newcomer))));
}

static struct connection *least_needed_socket(const struct feed *feed)
{
    struct connection *silent = deadlines_longest(feed, WAIT_FOR_REQUEST, SILENT_TENURE_MS);
    return silent && !silent->readable && !silent->http_waits
               ? silent
               : oldest_in(&feed->http_places, HTTP_TENURE_MS);
}

void listener_accept(struct feed *feed)
{
    lws_usec_t end = lws_now_usecs() + PART_US / 2;
    /* Those who are dropped keep their descriptors until they are closed. */
    while (feed->newcomers_wait && feed->doomed.count < DOOMED_MAX && lws_now_usecs() < end) {
        bool full = feed->websockets.count + feed->http_places.count >=
                    (size_t)feed->parts.config->max_connections + HTTP_SPARE_CONNECTIONS;
        struct connection *giving_way = full ? least_needed_socket(feed) : NULL;
        if (full && !giving_way) {
            rest(feed, FULL_REST_MS, "max_connections is reached");
            return;
        }
        int socket = accept4(feed->parts.socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0) {
            evict(giving_way);
            connection_adopt(feed, socket);
        } else if (errno == EAGAIN) {
            feed->starved = feed->newcomers_wait = false;
        } else if (errno != ECONNABORTED && errno != EINTR) {
            rest(feed, FAULT_REST_MS, strerror(errno));
        }
    }
}
