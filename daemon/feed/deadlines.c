#include "daemon/feed/deadlines.h"

#include "daemon/feed/connection.h"

enum {
    VISIT_SECONDS = 15,
    /* Small enough that three late visits still ping within a proxy's usual minute. */
    SPREAD_US = 4000000,
    DEADLINES_A_TURN = 64
};

_Static_assert(PING_SECONDS % VISIT_SECONDS == 0, "a visit falls on the time for a ping");

static const int64_t wait_ms[WAIT_COUNT] = {[WAIT_FOR_REQUEST] = REQUEST_SECONDS * INT64_C(1000),
                                            [WAIT_FOR_READER] = RESPONSE_SECONDS * INT64_C(1000),
                                            [WAIT_FOR_VISIT] = VISIT_SECONDS * INT64_C(1000)};

static struct connection *first_in(const struct feed *feed, enum wait wait)
{
    lws_dll2_t *link = feed->waits[wait].head;
    return link ? lws_container_of(link, struct connection, wait_link) : NULL;
}

struct connection *deadlines_longest(const struct feed *feed, enum wait wait, int64_t ms)
{
    struct connection *first = first_in(feed, wait);
    return first && lws_now_usecs() - first->wait_began >= ms * LWS_US_PER_MS ? first : NULL;
}

/*
 * Clients who came together, as after a restart, are visited apart. One who has just answered a
 * ping delays his TCP acknowledgements, so the kernel would hold a whole broadcast for them all.
 */
static lws_usec_t first_due(const struct feed *feed, enum wait wait)
{
    if (!first_in(feed, wait))
        return INT64_MAX;
    lws_usec_t due = first_in(feed, wait)->wait_began + wait_ms[wait] * LWS_US_PER_MS;
    return wait == WAIT_FOR_VISIT ? earlier(later(due, feed->next_visit), due + SPREAD_US) : due;
}

static void visit(struct connection *connection)
{
    struct feed *feed = connection->feed;
    feed->next_visit =
        first_due(feed, WAIT_FOR_VISIT) + SPREAD_US / feed->waits[WAIT_FOR_VISIT].count;
    deadlines_set(connection, WAIT_FOR_VISIT);
    connection->quiet_seconds += VISIT_SECONDS;
    if (connection->quiet_seconds == PING_SECONDS)
        connection_send_frame(connection, OPCODE_PING, NULL, 0);
    else if (connection->quiet_seconds >= PING_SECONDS + PONG_SECONDS)
        connection_drop(connection);
}

static void await_next(struct feed *feed);

static void end_those_due(lws_sorted_usec_list_t *timer)
{
    struct feed *feed = lws_container_of(timer, struct feed, next_deadline);
    for (enum wait wait = 0; wait < WAIT_COUNT; wait++)
        for (int i = 0; i < DEADLINES_A_TURN && first_due(feed, wait) <= lws_now_usecs(); i++)
            (wait == WAIT_FOR_VISIT ? visit : connection_drop)(first_in(feed, wait));
    await_next(feed);
}

static void await_next(struct feed *feed)
{
    lws_usec_t next = INT64_MAX;
    for (enum wait wait = 0; wait < WAIT_COUNT; wait++)
        next = earlier(next, first_due(feed, wait));
    if (next < INT64_MAX && !feed->stopping)
        lws_sul_schedule(feed->parts.lws, 0, &feed->next_deadline, end_those_due,
                         later(next - lws_now_usecs(), LWS_US_PER_MS));
}

void deadlines_set(struct connection *connection, enum wait wait)
{
    struct feed *feed = connection->feed;
    if (!connection_open(connection))
        return;
    connection->wait_began = lws_now_usecs();
    lws_dll2_remove(&connection->wait_link);
    lws_dll2_add_tail(&connection->wait_link, &feed->waits[wait]);
    if (feed->waits[wait].count == 1)
        await_next(feed);
}
