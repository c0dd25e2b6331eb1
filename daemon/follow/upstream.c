#include "daemon/follow/upstream.h"

#include "base/log.h"
#include "daemon/follow/bounds.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* Milliseconds. A connection that lasted this long was no failed attempt. */
    STEADY_CONNECTION = 10000,
    /* A pong that comes sooner had no backlog before it. */
    PROMPT_PONG = 1000,
    /* A relay that leaves a ping unanswered for this long, and sends nothing else, has stalled. */
    STALL_MIN = 1500,
    /* Bytes since the last pong, which may be the start of a backlog. */
    BURST = 256 << 10
};

struct upstream {
    const struct follower_hooks *hooks;
    struct timers *timers;
    struct complaints *complaints;

    enum upstream_state state;
    int64_t entered_ms, connect_ms;
    int64_t count;
    unsigned failures;
    struct buffer out;
    bool broken; /* a message could not be sent */

    bool pinging;
    int64_t pinged_ms, pinged_at, pong_by;

    bool behind;
    int64_t behind_ms; /* only a ping sent later can show that we have caught up */
    size_t burst;
    int64_t read_to;

    bool watching_closely;
    int64_t heard_at;
    bool fell_silent; /* that is why the last connection ended */
    struct span stall;
};

struct upstream *upstream_create(const struct follower_hooks *hooks, struct timers *timers,
                                 struct complaints *complaints)
{
    struct upstream *upstream = malloc(sizeof *upstream);
    if (upstream)
        *upstream = (struct upstream){hooks, timers, complaints, .state = UPSTREAM_DOWN,
                                      .stall.from = NEVER};
    return upstream;
}

void upstream_destroy(struct upstream *upstream)
{
    if (upstream)
        buffer_finish(&upstream->out);
    free(upstream);
}

enum upstream_state upstream_state(const struct upstream *upstream)
{
    return upstream->state;
}

int64_t upstream_reconnections(const struct upstream *upstream)
{
    return upstream->count > 0 ? upstream->count - 1 : 0;
}

static void enter(struct upstream *upstream, enum upstream_state state)
{
    upstream->state = state;
    upstream->entered_ms = upstream->timers->now.monotonic_ms;
}

static const char *keep_alive(struct upstream *upstream)
{
    struct timers *timers = upstream->timers;
    if (!upstream->behind)
        upstream->read_to = timers_relay_time(timers);
    int64_t interval = (upstream->behind || upstream->watching_closely) && !timers->paused
                           ? PROMPT_PONG
                           : PING_INTERVAL;
    if (!upstream->pinging && timers_reached(timers, upstream->pinged_ms + interval)) {
        upstream->pinging = true;
        upstream->pinged_ms = timers->now.monotonic_ms;
        upstream->pinged_at = timers_relay_time(timers);
        upstream->pong_by = timers_attentive_ms(timers) + PING_DEADLINE;
        upstream->hooks->ping(upstream->hooks->context);
    }
    upstream->fell_silent = upstream->pinging && timers_overdue(timers, upstream->pong_by);
    if (upstream->fell_silent)
        return "it did not answer a ping";
    return upstream->broken ? "a message could not be sent" : NULL;
}

const char *upstream_tick(struct upstream *upstream)
{
    struct timers *timers = upstream->timers;
    if (upstream->state == UPSTREAM_UP)
        return keep_alive(upstream);
    if (upstream->state == UPSTREAM_DOWN && timers_reached(timers, upstream->connect_ms)) {
        enter(upstream, UPSTREAM_OPENING);
        upstream->hooks->connect(upstream->hooks->context);
    }
    bool late = upstream->state == UPSTREAM_OPENING &&
                timers_reached(timers, upstream->entered_ms + CONNECT_TIMEOUT);
    return late ? "timed out" : NULL;
}

static void note_life(struct upstream *upstream)
{
    int64_t now = timers_relay_time(upstream->timers);
    int64_t silence = timers_attentive_ms(upstream->timers) - (upstream->pong_by - PING_DEADLINE);
    if (upstream->watching_closely &&
        (upstream->fell_silent || (upstream->pinging && silence >= STALL_MIN)))
        upstream->stall = (struct span){earlier(upstream->stall.from, upstream->heard_at), now};
    upstream->fell_silent = false;
    upstream->heard_at = now;
}

void upstream_watch_closely(struct upstream *upstream, bool closely)
{
    if (closely != upstream->watching_closely)
        timers_wake(upstream->timers);
    upstream->watching_closely = closely;
}

struct span upstream_take_stall(struct upstream *upstream)
{
    struct span stall = upstream->stall;
    upstream->stall.from = NEVER;
    return stall;
}

void upstream_establish(struct upstream *upstream)
{
    assert(upstream->state == UPSTREAM_OPENING);
    log_line(LOG_INFO, "%s: connected", upstream->complaints->url);
    enter(upstream, UPSTREAM_UP);
    upstream->count++;
    upstream->broken = upstream->pinging = false;
    note_life(upstream);
    upstream->behind = upstream->timers->paused;
    upstream->burst = 0;
    upstream->pinged_ms = upstream->entered_ms;
    upstream->read_to = timers_relay_time(upstream->timers);
    if (upstream->timers->paused)
        upstream->hooks->pause(upstream->hooks->context, true);
}

void upstream_lose(struct upstream *upstream, const char *why)
{
    struct timers *timers = upstream->timers;
    bool was_up = upstream->state == UPSTREAM_UP;
    if (was_up && timers->now.monotonic_ms - upstream->entered_ms >= STEADY_CONNECTION)
        upstream->failures = 0;
    enter(upstream, UPSTREAM_DOWN);
    upstream->hooks->drop(upstream->hooks->context);
    complain(upstream->complaints, HINDERS_NOTHING,
             was_up ? "lost the connection" : "cannot connect", text_of(why));
    upstream->connect_ms =
        upstream->entered_ms +
        timers_backoff(timers, upstream->failures++, RECONNECT_PAUSE_MIN, RECONNECT_PAUSE_MAX);
    timers_wake_at(timers, upstream->connect_ms);
}

void upstream_stop(struct upstream *upstream)
{
    enter(upstream, UPSTREAM_STOPPED);
}

void upstream_hurry(struct upstream *upstream)
{
    upstream->connect_ms = 0;
}

struct buffer *upstream_begin_message(struct upstream *upstream, const char *verb)
{
    buffer_clear(&upstream->out);
    buffer_printf(&upstream->out, "[\"%s\",", verb);
    return &upstream->out;
}

void upstream_send(struct upstream *upstream)
{
    buffer_add_char(&upstream->out, ']');
    if (upstream->state != UPSTREAM_UP || upstream->broken)
        return;
    if (upstream->out.failed ||
        !upstream->hooks->send(upstream->hooks->context, buffer_text(&upstream->out))) {
        upstream->broken = true;
        timers_wake(upstream->timers);
    }
}

void upstream_send_close(struct upstream *upstream, const char *verb, const char *name)
{
    buffer_printf(upstream_begin_message(upstream, verb), "\"%s\"", name);
    upstream_send(upstream);
}

struct id upstream_send_signed(struct upstream *upstream, const char *verb, struct event *event,
                               const char *content, const struct signer *signer)
{
    struct buffer *out = upstream_begin_message(upstream, verb);
    if (event_end(event, text_of(content)) && signer_sign(signer, event))
        event_write(event, out);
    else
        out->failed = true;
    upstream_send(upstream);
    struct id id = event->id;
    event_finish(event);
    return id;
}

void upstream_hear(struct upstream *upstream, size_t size)
{
    note_life(upstream);
    upstream->pong_by = timers_attentive_ms(upstream->timers) + PING_DEADLINE;
    upstream->burst += size;
    upstream->behind |= upstream->burst > BURST;
}

int64_t upstream_take_pong(struct upstream *upstream)
{
    if (upstream->state != UPSTREAM_UP || !upstream->pinging)
        return -1;
    note_life(upstream);
    timers_wake_at(upstream->timers,
                   upstream->pinged_ms +
                       (upstream->watching_closely ? PROMPT_PONG : PING_INTERVAL));
    upstream->pinging = false;
    upstream->burst = 0;
    upstream->behind = upstream->timers->paused || upstream->pinged_ms < upstream->behind_ms ||
                       upstream->timers->now.monotonic_ms - upstream->pinged_ms > PROMPT_PONG;
    upstream->read_to = later(upstream->read_to, upstream->pinged_at);
    return upstream->pinged_at;
}

void upstream_pause(struct upstream *upstream, bool paused)
{
    if (paused == upstream->timers->paused)
        return;
    upstream->timers->paused = paused;
    upstream_fall_behind(upstream);
    upstream->hooks->pause(upstream->hooks->context, paused);
}

void upstream_fall_behind(struct upstream *upstream)
{
    upstream->behind = true;
    upstream->behind_ms = upstream->timers->now.monotonic_ms;
}

int64_t upstream_read_to(const struct upstream *upstream)
{
    /* A new reading of the relay's clock may have set it back. */
    return earlier(upstream->read_to, timers_relay_time(upstream->timers));
}
