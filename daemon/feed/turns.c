#include "daemon/feed/turns.h"

#include "daemon/feed/connection.h"
#include "daemon/feed/delivery.h"
#include "daemon/feed/http.h"
#include "daemon/feed/listener.h"
#include "daemon/feed/messages.h"
#include "daemon/feed/sockets.h"
#include "daemon/feed/spectators.h"

#include <time.h>

enum {
    /* How far ahead of the busy an idle connection starts. */
    LEAD_US = 10000,
    /* What a slice is expected to cost, so that the cheap go first. */
    WRITE_US = 10,
    MESSAGE_US = 20,
    BYTES_A_US = 2048
};

void turns_wake(struct feed *feed)
{
    if (!feed->awake && !feed->stopping)
        lws_cancel_service(feed->parts.lws);
    feed->awake = true;
}

static struct fair_queue *queue_of(const struct connection *connection)
{
    return &connection->feed->turns[connection->plays ? LINE_PLAYERS : LINE_OTHERS];
}

static void ask(struct turn *turn, size_t expected_us)
{
    struct connection *connection = turn->connection;
    if (connection->feed->stopping || connection->being_served)
        return;
    if (!fair_queue_add(queue_of(connection), &turn->share, LEAD_US, (int64_t)expected_us))
        connection_drop(connection);
    turns_wake(connection->feed);
}

void turns_ask_live(struct connection *connection)
{
    if (!connection_open(connection))
        return;
    if (numbers_count(&connection->announced) > 0)
        ask(&connection->live, WRITE_US + connection->request_bytes / BYTES_A_US);
    else if (connection->write_due && connection->writable)
        ask(&connection->live, WRITE_US);
}

void turns_ask_requests(struct connection *connection)
{
    size_t size = messages_next_size(connection);
    if (size > 0 || connection->http_waits)
        ask(&connection->requests, MESSAGE_US + size / 32);
    else if (connection->socket >= 0 ? delivery_has_stored_work(connection)
                                     : connection->subscriptions.count > 0)
        ask(&connection->requests, SLICE_US);
}

void turns_leave(struct connection *connection)
{
    fair_queue_remove(queue_of(connection), &connection->live.share);
    fair_queue_remove(queue_of(connection), &connection->requests.share);
    connection->live.share.used = connection->requests.share.used = 0;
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
    } else if (connection->socket >= 0) {
        delivery_send_stored(connection);
    } else {
        subscriptions_close_all(connection);
    }
}

static void write_what_waits(struct connection *connection)
{
    if (!connection->write_due || !connection->writable || !connection_open(connection))
        return;
    connection_flush(connection);
    if (connection_is_websocket(connection))
        spectator_resume(connection->spectator);
    else if (connection_open(connection) && connection_unsent(connection) == 0)
        http_written(connection);
}

static void run_slice(struct turn *turn)
{
    struct connection *connection = turn->connection;
    /* A query must know which events were announced to its subscription: see delivery.c. */
    if (numbers_count(&connection->announced) > 0)
        delivery_send_announced(connection);
    else if (turn == &connection->requests)
        work_on_requests(connection);
    write_what_waits(connection);
}

static void run_slices(struct fair_queue *queue)
{
    if (!fair_queue_first(queue))
        return;
    int64_t before = processor_us();
    for (int64_t end = before + PART_US; before < end && fair_queue_first(queue);) {
        struct turn *turn = (struct turn *)fair_queue_take(queue);
        struct connection *connection = turn->connection;
        connection->being_served = true;
        run_slice(turn);
        connection->being_served = false;
        int64_t after = processor_us();
        fair_queue_charge(queue, &turn->share, after - before + 1);
        before = after;
        connection_settle(connection);
    }
}

static bool has_work(const struct feed *feed)
{
    bool has = feed->newcomers_wait || feed->doomed.head;
    for (enum feed_line line = 0; line < LINE_COUNT; line++)
        has |= feed->to_read[line].head || fair_queue_first(&feed->turns[line]);
    return has;
}

/* Timers may run just before the loop waits. */
static void end_wait(lws_sorted_usec_list_t *timer)
{
    turns_wake(lws_container_of(timer, struct feed, next_turn));
}

void feed_take_turn(struct feed *feed)
{
    feed->awake = true;
    sockets_poll(feed);
    sockets_read(feed, LINE_PLAYERS);
    run_slices(&feed->turns[LINE_PLAYERS]);
    connection_close_some(feed);
    listener_accept(feed);
    sockets_read(feed, LINE_OTHERS);
    run_slices(&feed->turns[LINE_OTHERS]);
    int64_t wait_ms = admission_advance(feed->parts.admission, feed->websockets.count);
    feed->awake = false;
    if (has_work(feed))
        turns_wake(feed);
    else if (wait_ms >= 0)
        lws_sul_schedule(feed->parts.lws, 0, &feed->next_turn, end_wait, wait_ms * LWS_US_PER_MS);
}
