/* The life of the connection, and the way of each message to the part that waits for it. */
#include "daemon/follow/state.h"
#include "daemon/log.h"
#include "storage/relays.h"

#include <stdlib.h>

enum {
    QUERY_COUNT = INQUIRY_BATCHES + 3,
    /* A connection that lasted this long was no failed attempt. */
    STEADY_CONNECTION = 10000
};

static struct query *query_at(struct follower *follower, size_t index)
{
    struct query *const others[] = {&follower->sweeps.deep.query, &follower->sweeps.recent.query,
                                    &follower->sender.query};
    return index < COUNT_OF(others) ? others[index]
                                    : &follower->inquirer.batches[index - COUNT_OF(others)].query;
}

static bool pool_timestampers(struct buffer *pool, const struct relay_config *config)
{
    buffer_add(pool, config->timestampers, config->timestamper_count * sizeof(struct id));
    slice_close(pool, 0);
    return !pool->failed;
}

struct follower *follower_create(const struct relay_config *config, struct store *store,
                                 const struct signer *signer, const struct follower_hooks *hooks,
                                 uint64_t seed)
{
    struct relay_record record;
    store_begin_reading(store);
    bool known = store_relay_named(store, config->public_url.name, &record);
    struct follower *follower = store_commit(store) && known ? calloc(1, sizeof *follower) : NULL;
    if (!follower)
        return NULL;
    follower->hooks = *hooks;
    follower->store = store;
    follower->signer = signer;
    follower->relay = record.no;
    follower->url = config->url;
    follower->public_url = config->public_url;
    follower->random = seed;
    follower->inquirer.busy.seed = follower->inquirer.widths.seed = follower_random(follower);
    follower->meeting.ever = record.met_at >= 0;
    follower->meeting.advertised = record.advertised_tolerance > 0 || record.advertised_keeps;
    sweeps_load(follower, record.position);
    if (pool_timestampers(&follower->timestampers, config))
        return follower;
    follower_destroy(follower);
    return NULL;
}

static void close_parts(struct follower *follower)
{
    sweeps_close(follower);
    inquirer_close(follower);
    sender_close(follower);
}

void follower_destroy(struct follower *follower)
{
    if (!follower)
        return;
    follower->link = LINK_STOPPED;
    follower->ticking = true; /* so that nothing calls a hook */
    close_parts(follower);
    for (size_t i = 0; i < INQUIRY_BATCHES; i++)
        free(follower->inquirer.batches[i].inquiries);
    id_map_finish(&follower->inquirer.busy);
    id_map_finish(&follower->inquirer.widths);
    buffer_finish(&follower->timestampers);
    buffer_finish(&follower->out);
    event_finish(&follower->event);
    free(follower);
}

static void set_time(struct follower *follower, struct moment now)
{
    if (follower->paused)
        follower->paused_ms += now.monotonic_ms - follower->now.monotonic_ms;
    follower->now = now;
    if (relay_clock_stepped(&follower->clock, now)) {
        log_line(LOG_WARNING, "%s: the system clock stepped, so its clock is read again",
                 follower->url.name);
        follower->meeting.due_ms = 0;
        follower_wake(follower);
    }
}

static void go_down(struct follower *follower, const char *what, const char *why)
{
    int64_t now = follower->now.monotonic_ms;
    if (follower->link == LINK_UP && now - follower->link_ms >= STEADY_CONNECTION)
        follower->connect_failures = 0;
    follower->link = LINK_DOWN;
    follower->hooks.drop(follower->hooks.context);
    follower_complain(follower, what, text_of(why));
    live_close(follower);
    close_parts(follower);
    follower->connect_ms = now + follower_backoff(follower, follower->connect_failures++,
                                                  RECONNECT_PAUSE_MIN, RECONNECT_PAUSE_MAX);
    follower_due(follower, follower->connect_ms);
}

void follower_disconnected(struct follower *follower, const char *why, struct moment now)
{
    set_time(follower, now);
    if (follower->link == LINK_UP || follower->link == LINK_CONNECTING)
        go_down(follower, follower->link == LINK_UP ? "lost the connection" : "cannot connect",
                why);
}

void follower_connected(struct follower *follower, struct moment now)
{
    set_time(follower, now);
    if (follower->link != LINK_CONNECTING)
        return;
    log_line(LOG_INFO, "%s: connected", follower->url.name);
    follower->link = LINK_UP;
    follower->link_ms = now.monotonic_ms;
    follower->connections++;
    follower->broken = follower->pinging = false;
    follower->ping_ms = now.monotonic_ms + PING_INTERVAL;
    follower->live.failures = 0;
    follower->terms.largest_page = 0;
    follower->meeting.done = follower->meeting.asking = false;
    follower->meeting.due_ms = 0;
    if (follower->paused)
        follower->hooks.pause(follower->hooks.context, true);
    follower_wake(follower);
}

void follower_described(struct follower *follower, const struct description *description,
                        struct moment now)
{
    set_time(follower, now);
    if (follower->link == LINK_UP && follower->meeting.asking)
        meeting_take(follower, description);
}

/* Behind a backlog, what we read now may have been sent long ago. */
static void hear(struct follower *follower)
{
    follower->pong_by = follower_attentive_ms(follower) + PING_DEADLINE;
    if (!follower->backlogged && !follower->sweeps.deep.running)
        live_confirm(follower, follower_time(follower));
}

void follower_pong(struct follower *follower, struct moment now)
{
    set_time(follower, now);
    if (follower->link != LINK_UP || !follower->pinging)
        return;
    follower->pinging = false;
    follower->backlogged &= !follower->pinged_since_pause;
    live_confirm(follower, follower->pinged_at);
    hear(follower);
    live_report(follower);
}

static void ping_tick(struct follower *follower)
{
    if (follower_reached(follower, follower->ping_ms)) {
        follower->ping_ms = follower->now.monotonic_ms + PING_INTERVAL;
        follower_due(follower, follower->ping_ms);
        if (follower->pinging) {
            live_report(follower);
        } else {
            follower->pinging = true;
            follower->pinged_since_pause = !follower->paused;
            follower->pinged_at = follower_time(follower);
            follower->pong_by = follower_attentive_ms(follower) + PING_DEADLINE;
            follower->hooks.ping(follower->hooks.context);
        }
    }
    if (follower->pinging && follower_overdue(follower, follower->pong_by))
        go_down(follower, "lost the connection", "it did not answer a ping");
    else if (follower->broken)
        go_down(follower, "lost the connection", "a message could not be sent");
}

static bool deliver(struct follower *follower, const struct relay_message *message)
{
    if (follower->live.state != LIVE_CLOSED && text_is(message->subject, follower->live.name)) {
        live_receive(follower, message);
        return true;
    }
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        struct query *query = query_at(follower, i);
        if (query_waits(query) && text_is(message->subject, query->name)) {
            query_receive(follower, query, message);
            return true;
        }
    }
    return false;
}

static void doubt_everything(struct follower *follower, const struct relay_message *message)
{
    /* A notice that refuses NIP-77 says nothing of the live subscription. */
    bool listing = false;
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        struct query *query = query_at(follower, i);
        listing |= query->state == QUERY_LISTING;
        if (query_waits(query))
            query_doubt(follower, query, message);
    }
    if (!listing)
        live_doubt(follower, message);
}

static void take_unreadable(struct follower *follower, const struct relay_message *message,
                            bool whole)
{
    follower_complain(follower, whole ? "it sent an unreadable message" : "a message was too long",
                      text_of(""));
    follower_submit(follower, item_of_refusal(whole ? OUTCOME_MALFORMED : OUTCOME_OVERSIZED));
    if (!deliver(follower, message) && message->subject.size == 0)
        doubt_everything(follower, message);
}

void follower_receive(struct follower *follower, struct text text, bool whole, struct moment now)
{
    struct id id;
    set_time(follower, now);
    if (follower->link != LINK_UP)
        return;
    struct relay_message message = relay_message_read(text, &follower->event);
    if (!whole)
        message.verb = RELAY_UNREADABLE;
    if (message.verb == RELAY_UNREADABLE) {
        take_unreadable(follower, &message, whole);
    } else if (message.verb == RELAY_NOTICE) {
        doubt_everything(follower, &message);
    } else if (message.verb == RELAY_AUTH) {
        auth_challenge(follower, &message);
    } else if (message.verb == RELAY_OK) {
        if (hex_decode_any_case(id.bytes, sizeof id, message.subject) &&
            !auth_take_ok(follower, &id, &message))
            sender_take_ok(follower, &id, &message);
    } else {
        deliver(follower, &message);
    }
    hear(follower);
}

static void connection_tick(struct follower *follower)
{
    if (follower->link == LINK_UP)
        ping_tick(follower);
    if (follower->link == LINK_CONNECTING &&
        follower_reached(follower, follower->link_ms + CONNECT_TIMEOUT))
        go_down(follower, "cannot connect", "timed out");
    if (follower->link == LINK_DOWN && follower_reached(follower, follower->connect_ms)) {
        follower->link = LINK_CONNECTING;
        follower->link_ms = follower->now.monotonic_ms;
        follower_due(follower, follower->link_ms + CONNECT_TIMEOUT);
        follower->hooks.connect(follower->hooks.context);
    }
}

int64_t follower_tick(struct follower *follower, struct moment now)
{
    follower->ticking = true;
    set_time(follower, now);
    follower->due_ms = now.monotonic_ms + DOCUMENT_INTERVAL;
    if (follower->paused && follower_has_room(follower)) {
        follower->paused = false;
        follower->hooks.pause(follower->hooks.context, false);
    }
    connection_tick(follower);
    if (follower->link == LINK_UP)
        meeting_tick(follower);
    if (follower->link == LINK_UP && follower->meeting.done) {
        live_tick(follower);
        for (size_t i = 0; i < QUERY_COUNT; i++)
            query_tick(follower, query_at(follower, i));
        if (meeting_is_current(follower)) {
            sweeps_tick(follower);
            inquirer_tick(follower);
        }
        sender_tick(follower);
    }
    follower->ticking = false;
    if (follower->due_ms < now.monotonic_ms)
        follower->due_ms = now.monotonic_ms;
    return follower->due_ms;
}

void follower_wake(struct follower *follower)
{
    follower->inquirer.stale = follower->sender.stale = true;
    follower_due(follower, 0);
}

bool follower_reconfigure(struct follower *follower, const struct relay_config *config)
{
    struct buffer timestampers = {0};
    bool same = pool_timestampers(&timestampers, config) &&
                text_equal(buffer_text(&timestampers), buffer_text(&follower->timestampers)) &&
                strcmp(config->url.name, follower->url.name) == 0 &&
                strcmp(config->public_url.name, follower->public_url.name) == 0;
    buffer_finish(&timestampers);
    if (same) {
        /* What the operator now vouches for counts from a meeting. */
        follower->meeting.due_ms = follower->connect_ms = 0;
        follower_wake(follower);
    }
    return same;
}

void follower_stop(struct follower *follower)
{
    if (follower->link == LINK_STOPPED)
        return;
    follower->link = LINK_STOPPED;
    follower->hooks.drop(follower->hooks.context);
    live_close(follower);
    close_parts(follower);
}

struct follower_status follower_status(const struct follower *follower)
{
    const struct sweep *deep = &follower->sweeps.deep;
    struct follower_status status = {
        .state = "down",
        .last_error = follower->last_error,
        .clock_lag =
            (follower->now.wall_ms - relay_clock_ms(&follower->clock, follower->now)) / 1000,
        .complete_to = !deep->running ? follower->sweeps.position
                       : deep->floor  ? (int64_t)deep->floor + CATCH_UP_MARGIN
                                      : -1,
        .reconnections = follower->connections > 0 ? follower->connections - 1 : 0,
        .items_in_flight = follower->items_in_flight,
    };
    if (follower->link == LINK_CONNECTING || (follower->link == LINK_UP && !follower->meeting.done))
        status.state = "connecting";
    else if (follower->link == LINK_UP)
        status.state =
            follower->sweeps.planned && !deep->running && follower->live.state == LIVE_OPEN
                ? "live"
                : "catching_up";
    return status;
}
