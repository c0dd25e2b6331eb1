/* Connects, notices when the relay has gone, and connects again. */
#include "base/log.h"
#include "daemon/follow/state.h"

enum {
    /* A connection that lasted this long was no failed attempt. */
    STEADY_CONNECTION = 10000
};

static void go_down(struct follower *follower, const char *what, const char *why)
{
    int64_t now = follower->now.monotonic_ms;
    if (follower->link == LINK_UP && now - follower->link_ms >= STEADY_CONNECTION)
        follower->connect_failures = 0;
    follower->link = LINK_DOWN;
    follower->hooks.drop(follower->hooks.context);
    follower_complain(follower, what, text_of(why));
    live_close(follower);
    follower_close_parts(follower);
    follower->connect_ms = now + follower_backoff(follower, follower->connect_failures++,
                                                  RECONNECT_PAUSE_MIN, RECONNECT_PAUSE_MAX);
    follower_due(follower, follower->connect_ms);
}

void follower_disconnected(struct follower *follower, const char *why, struct moment now)
{
    follower_set_time(follower, now);
    if (follower->link == LINK_UP || follower->link == LINK_CONNECTING)
        go_down(follower, follower->link == LINK_UP ? "lost the connection" : "cannot connect",
                why);
}

void follower_connected(struct follower *follower, struct moment now)
{
    follower_set_time(follower, now);
    if (follower->link != LINK_CONNECTING)
        return;
    log_line(LOG_INFO, "%s: connected", follower->url.name);
    follower->link = LINK_UP;
    follower->link_ms = now.monotonic_ms;
    follower->connections++;
    follower->broken = follower->pinging = false;
    follower->backlogged = follower->paused;
    follower->read_to = follower_time(follower);
    follower->ping_ms = now.monotonic_ms + PING_INTERVAL;
    follower->live.failures = 0;
    follower->terms.largest_page = 0;
    follower->meeting.done = follower->meeting.asking = false;
    follower->meeting.due_ms = 0;
    follower->meeting.failures = 0;
    if (follower->paused)
        follower->hooks.pause(follower->hooks.context, true);
    follower_wake(follower);
}

void connection_hear(struct follower *follower)
{
    follower->pong_by = follower_attentive_ms(follower) + PING_DEADLINE;
}

void follower_pong(struct follower *follower, struct moment now)
{
    follower_set_time(follower, now);
    if (follower->link != LINK_UP || !follower->pinging)
        return;
    follower->pinging = false;
    follower->backlogged &= !follower->pinged_since_pause;
    if (follower->backlogged)
        follower->ping_ms = now.monotonic_ms + HEARTBEAT;
    if (follower->pinged_at > follower->read_to)
        follower->read_to = follower->pinged_at;
    live_confirm(follower, follower->pinged_at);
    connection_hear(follower);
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

void connection_tick(struct follower *follower)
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
