#include "daemon/feed/pings.h"

#include "daemon/feed/connection.h"

enum {
    VISIT_SECONDS = 15,
    VISITS_A_TURN = 64
};

_Static_assert(PING_SECONDS % VISIT_SECONDS == 0, "a visit falls on the time for a ping");

static struct connection *next_to_visit(const struct feed *feed)
{
    lws_dll2_t *link = feed->pinged.head;
    return link ? lws_container_of(link, struct connection, ping_link) : NULL;
}

static void put_last(struct connection *connection)
{
    connection->visit_at = lws_now_usecs() + VISIT_SECONDS * LWS_US_PER_SEC;
    lws_dll2_remove(&connection->ping_link);
    lws_dll2_add_tail(&connection->ping_link, &connection->feed->pinged);
}

static void visit(struct connection *connection)
{
    put_last(connection);
    connection->quiet_seconds += VISIT_SECONDS;
    if (connection->quiet_seconds == PING_SECONDS)
        connection_ping(connection);
    else if (connection->quiet_seconds >= PING_SECONDS + PONG_SECONDS)
        connection_drop(connection);
}

static void visit_those_due(lws_sorted_usec_list_t *timer)
{
    struct feed *feed = lws_container_of(timer, struct feed, next_visit);
    lws_usec_t now = lws_now_usecs();
    struct connection *next = next_to_visit(feed);
    for (int i = 0; next && next->visit_at <= now && i < VISITS_A_TURN; i++) {
        visit(next);
        next = next_to_visit(feed);
    }
    if (next && !feed->stopping)
        lws_sul_schedule(feed->parts.lws, 0, timer, visit_those_due,
                         later(next->visit_at - now, LWS_US_PER_MS));
}

void pings_add(struct connection *connection)
{
    struct feed *feed = connection->feed;
    put_last(connection);
    if (feed->pinged.count == 1)
        visit_those_due(&feed->next_visit);
}
