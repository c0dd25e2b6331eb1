#include "daemon/feed/turns.h"

#include "daemon/feed/connection.h"
#include "daemon/feed/delivery.h"
#include "daemon/feed/http.h"
#include "daemon/feed/messages.h"

#include <sys/ioctl.h>
#include <time.h>

enum {
    READING_US = 700,
    WORKING_US = 700,
    /* How far ahead of the busy an idle connection starts. A player's starts ahead of those. */
    LEAD_US = 10000,
    PLAYER_LEAD_US = 2 * LEAD_US,
    /* What a slice leaves for the loop's next turn to do. */
    WRITE_US = 10,
    READ_US = 20,
    PIECE_US = 1, /* one read can hold hundreds */
    FULL_READ_US = 200,
    BYTES_A_US = 2048,
    /* After a turn this long we search for its cause, but not more often than that. */
    SLOW_TURN_US = 5000,
    SEARCH_INTERVAL_US = 50000
};

bool turns_have_time(struct feed *feed)
{
    lws_usec_t now = lws_now_usecs();
    if (!feed->reading_since)
        feed->reading_since = now;
    return now - feed->reading_since < READING_US;
}

static void ask(struct turn *turn, size_t expected_us)
{
    struct connection *connection = turn->connection;
    if (!connection->feed->stopping &&
        !fair_queue_add(&connection->feed->turns, &turn->share,
                        connection->plays ? PLAYER_LEAD_US : LEAD_US, (int64_t)expected_us))
        connection_drop(connection);
}

void turns_ask_live(struct connection *connection)
{
    if (connection_open(connection) &&
        (connection->rationed || numbers_count(&connection->announced) > 0))
        ask(&connection->live, WRITE_US + connection->request_bytes / BYTES_A_US);
}

void turns_ask_requests(struct connection *connection)
{
    size_t size = messages_next_size(connection);
    if (size > 0 || connection->http_waits)
        ask(&connection->requests, READ_US + size / 32);
    else if (connection->wsi ? delivery_has_stored_work(connection)
                             : connection->subscriptions.count > 0)
        ask(&connection->requests, SLICE_US);
}

void turns_ration(struct connection *connection, size_t size)
{
    connection->rationed = later(connection->rationed + PIECE_US, READ_US);
    connection->live.share.used += READ_US + (int64_t)size / BYTES_A_US;
    turns_ask_live(connection);
}

/* Not the wall's time, which would charge a client for our being preempted. */
static int64_t processor_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void work_on_requests(struct connection *connection)
{
    lws_usec_t end = lws_now_usecs() + SLICE_US / 4;
    if (connection->http_waits) {
        http_take_request(connection);
    } else if (messages_next_size(connection) > 0) {
        do
            messages_answer_next(connection);
        while (messages_next_size(connection) > 0 && lws_now_usecs() < end);
    } else if (connection->wsi) {
        delivery_send_stored(connection);
    } else {
        subscriptions_close_all(connection);
    }
}

/* Returns what the slice will yet cost. */
static int64_t run_slice(struct turn *turn)
{
    struct connection *connection = turn->connection;
    size_t unsent = connection->out.size;
    int64_t later_us = 0;
    connection->in_slice = true;
    if (turn == &connection->live) {
        later_us += connection->rationed;
        connection->rationed = 0;
    }
    /* A query must know which events were announced to its subscription: see delivery.c. */
    if (turn == &connection->live || numbers_count(&connection->announced) > 0)
        delivery_send_announced(connection);
    else
        work_on_requests(connection);
    connection->in_slice = false;
    if (connection->out.size > unsent)
        later_us += WRITE_US + (int64_t)(connection->out.size - unsent) / BYTES_A_US;
    return later_us;
}

/*
 * The library reads empty frames without telling us, so a flood of them shows only in its socket.
 * True if it searched, which is no client's cost.
 */
static bool ration_unseen_floods(struct feed *feed, int64_t turn_us)
{
    lws_usec_t now = lws_now_usecs();
    if (turn_us < SLOW_TURN_US || now - feed->searched_at < SEARCH_INTERVAL_US)
        return false;
    feed->searched_at = now;
    for (lws_dll2_t *link = feed->websockets.head; link; link = link->next) {
        struct connection *connection = lws_container_of(link, struct connection, link);
        int unread = 0;
        if (connection->paused ||
            ioctl(lws_get_socket_fd(connection->wsi), FIONREAD, &unread) < 0 || unread < READ_SIZE)
            continue;
        connection->rationed = FULL_READ_US;
        connection_settle(connection);
    }
    return true;
}

void turns_take(struct feed *feed)
{
    feed->reading_since = 0;
    int64_t before = processor_us();
    if (ration_unseen_floods(feed, before - feed->turns_ended_us))
        before = processor_us();
    for (int64_t spent = 0; spent < WORKING_US && fair_queue_first(&feed->turns);) {
        struct turn *turn = (struct turn *)fair_queue_take(&feed->turns);
        struct connection *connection = turn->connection;
        int64_t cost = run_slice(turn);
        int64_t after = processor_us();
        cost += after - before + 1;
        before = after;
        fair_queue_charge(&feed->turns, &turn->share, cost);
        spent += cost;
        connection_settle(connection);
    }
    feed->turns_ended_us = before;
}
