#include "daemon/feed/connection.h"
#include "daemon/feed/delivery.h"
#include "daemon/feed/documents.h"
#include "daemon/feed/http.h"
#include "daemon/feed/listener.h"
#include "daemon/feed/messages.h"
#include "daemon/feed/reconciliation.h"
#include "daemon/feed/spectators.h"
#include "daemon/feed/turns.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    WRITE_SIZE = 1 << 20,
    MANY_SOCKETS = 128,
    TURN_NS_PER_SOCKET = 1000,
    TURN_SPACING_MAX_US = 1500,
    /* After this much in one turn only players, and those who await a reply, are written to. A
     * write counts as WRITE_COST bytes besides its own. */
    TURN_BYTES = 3 << 20,
    WRITE_COST = 16 << 10
};

static void closed(struct connection *connection)
{
    connection->wsi = NULL;
    lws_dll2_remove(&connection->link);
    lws_dll2_remove(&connection->doomed_link);
    lws_dll2_remove(&connection->ping_link);
    if (turns_have_time(connection->feed))
        subscriptions_close_all(connection);
    delivery_forget(connection);
    messages_end(connection);
    sender_leave(&connection->sender);
    reconciliations_close_all(connection);
    spectator_leave(connection->spectator);
    http_end_response(connection);
    documents_resume(connection);
}

/* A verdict for a thousand subscribers must not hold up a player's move. */
static bool put_off_write(struct connection *connection)
{
    struct feed *feed = connection->feed;
    if (feed->written_this_turn < TURN_BYTES || connection->replied || connection->plays) {
        feed->written_this_turn +=
            WRITE_COST + connection->out.size + (connection->body.size > 0 ? BODY_PIECE : 0);
        connection->replied = false;
        return false;
    }
    feed->writes_put_off = true;
    lws_callback_on_writable(connection->wsi);
    return true;
}

static bool write_frames(struct connection *connection)
{
    /* The library has answered a ping, which it reads without telling us. */
    if (connection_unsent(connection) == 0 && !turns_have_time(connection->feed))
        turns_ration(connection, READ_SIZE);
    if (!connection_flush(connection))
        return false;
    spectator_resume(connection->spectator);
    return true;
}

static int on_connection(struct connection *connection, enum lws_callback_reasons reason, void *in,
                         size_t size)
{
    bool goes_on = true;
    switch (reason) {
    case LWS_CALLBACK_RAW_RX:
        goes_on = http_receive(connection, (struct text){in, size});
        break;
    case LWS_CALLBACK_RAW_WRITEABLE:
        goes_on = put_off_write(connection) || http_write(connection);
        break;
    case LWS_CALLBACK_RECEIVE:
        messages_receive(connection, (struct text){in, size},
                         lws_is_final_fragment(connection->wsi));
        break;
    case LWS_CALLBACK_RECEIVE_PONG:
        connection->quiet_seconds = 0;
        if (!turns_have_time(connection->feed))
            turns_ration(connection, size);
        break;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        goes_on = put_off_write(connection) || write_frames(connection);
        break;
    case LWS_CALLBACK_WSI_DESTROY:
        lws_set_opaque_user_data(connection->wsi, NULL);
        closed(connection);
        break;
    default:
        return 0;
    }
    connection_settle(connection);
    return goes_on ? 0 : -1;
}

static int on_socket(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size)
{
    (void)user;
    if (reason == LWS_CALLBACK_RAW_RX_FILE || reason == LWS_CALLBACK_RAW_CLOSE_FILE) {
        struct feed *feed = lws_vhost_user(lws_get_vhost(wsi));
        if (reason == LWS_CALLBACK_RAW_CLOSE_FILE)
            feed->listener = NULL;
        else if (feed->stopping)
            return -1;
        else
            listener_accept(feed);
        return 0;
    }
    struct connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    return connection ? on_connection(connection, reason, in, size) : 0;
}

/* Takes the descriptor. */
static bool serve(struct feed *feed, int listener)
{
    static const struct lws_protocols protocols[2] = {{.name = FEED_PROTOCOL,
                                                       .callback = on_socket,
                                                       .rx_buffer_size = READ_SIZE,
                                                       .tx_packet_size = WRITE_SIZE}};
    static const lws_retry_bo_t no_pings; /* see pings.h */
    struct lws_context_creation_info settings = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                 .vhost_name = "feed",
                                                 .protocols = protocols,
                                                 .retry_and_idle_policy = &no_pings,
                                                 .user = feed};
    feed->vhost = lws_create_vhost(feed->parts.lws, &settings);
    if (!feed->vhost || listener < 0) {
        close(listener);
        return false;
    }
    feed->listener = lws_adopt_descriptor_vhost(feed->vhost, LWS_ADOPT_RAW_FILE_DESC,
                                                (lws_sock_file_fd_type){.filefd = listener},
                                                FEED_PROTOCOL, NULL);
    if (!feed->listener)
        lws_vhost_destroy(feed->vhost);
    return feed->listener;
}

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

    if (!serve(feed, fcntl(feed->parts.socket, F_DUPFD_CLOEXEC, 0)))
        buffer_add_string(error, "cannot start the feed: out of memory");
    return feed->listener;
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

/* Timers may run just before the loop waits. */
static void end_wait(lws_sorted_usec_list_t *timer)
{
    lws_cancel_service(lws_container_of(timer, struct feed, next_turn)->parts.lws);
}

/*
 * libwebsockets polls every socket on every turn, and waiting in poll costs several times more
 * than finding something ready. So with many sockets a busy loop lets work gather between turns.
 */
static void let_work_gather(const struct feed *feed)
{
    lws_usec_t spacing = (lws_usec_t)feed->websockets.count * TURN_NS_PER_SOCKET / 1000;
    lws_usec_t pause = feed->turn_began +
                       (spacing < TURN_SPACING_MAX_US ? spacing : TURN_SPACING_MAX_US) -
                       lws_now_usecs();
    if (feed->websockets.count >= MANY_SOCKETS && pause > 0)
        usleep((useconds_t)pause);
}

void feed_begin_turn(struct feed *feed)
{
    bool idle = !fair_queue_first(&feed->turns) && !feed->writes_put_off;
    turns_take(feed);
    int64_t wait_ms = admission_advance(feed->parts.admission, feed->websockets.count);
    if (connection_close_some(feed) || fair_queue_first(&feed->turns))
        lws_cancel_service(feed->parts.lws);
    else if (wait_ms >= 0)
        lws_sul_schedule(feed->parts.lws, 0, &feed->next_turn, end_wait, wait_ms * LWS_US_PER_MS);
    if (idle)
        let_work_gather(feed);
    feed->turn_began = lws_now_usecs();
    feed->written_this_turn = 0;
    feed->writes_put_off = false;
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
    lws_sul_cancel(&feed->next_visit);
    /* Those that have closed were kept only for their turns. */
    while (fair_queue_first(&feed->turns))
        connection_settle(((struct turn *)fair_queue_take(&feed->turns))->connection);
}

void feed_destroy(struct feed *feed)
{
    if (!feed)
        return;
    verifier_destroy(feed->verifier);
    fair_queue_finish(&feed->turns);
    recent_finish(&feed->recent);
    spectators_destroy(feed->spectators);
    client_message_finish(&feed->message);
    event_finish(&feed->event);
    buffer_finish(&feed->json);
    buffer_finish(&feed->reply);
    free(feed);
}
