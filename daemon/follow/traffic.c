/* What leaves the follower: messages to the relay, items to the pipeline, lines to the log. */
#include "base/log.h"
#include "daemon/follow/state.h"

#include <stdio.h>

enum {
    QUOTE_MAX = 120,
    COMPLAINT_INTERVAL = 10000,
    REPEATED_COMPLAINT_INTERVAL = 600000
};

struct buffer *follower_begin_message(struct follower *follower, const char *verb)
{
    buffer_clear(&follower->out);
    buffer_printf(&follower->out, "[\"%s\",", verb);
    return &follower->out;
}

void follower_send(struct follower *follower)
{
    buffer_add_char(&follower->out, ']');
    if (follower->link != LINK_UP || follower->broken)
        return;
    if (follower->out.failed ||
        !follower->hooks.send(follower->hooks.context, buffer_text(&follower->out))) {
        follower->broken = true;
        follower_due(follower, 0);
    }
}

void follower_send_close(struct follower *follower, const char *verb, const char *name)
{
    buffer_printf(follower_begin_message(follower, verb), "\"%s\"", name);
    follower_send(follower);
}

bool follower_submit(struct follower *follower, struct item *item)
{
    if (!item)
        return false;
    item->owner = follower;
    if (!item->done)
        item->done = follower_release;
    follower->items_in_flight++;
    follower->bytes_in_flight += item->size;
    if (!follower->paused && (follower->items_in_flight >= ITEMS_IN_FLIGHT_MAX ||
                              follower->bytes_in_flight >= BYTES_IN_FLIGHT_MAX)) {
        follower->paused = follower->backlogged = true;
        follower->pinged_since_pause = false;
        follower->hooks.pause(follower->hooks.context, true);
    }
    follower->hooks.submit(follower->hooks.context, item);
    return true;
}

void follower_release(struct item *item)
{
    struct follower *follower = item->owner;
    follower->items_in_flight--;
    follower->sweeps.unstored -= follower->sweeps.unstored > 0;
    follower->bytes_in_flight -= item->size;
    if (follower->paused && follower_has_room(follower))
        follower_due(follower, 0);
}

bool follower_has_room(const struct follower *follower)
{
    return follower->items_in_flight <= ITEMS_IN_FLIGHT_MAX / 8 * 7 &&
           follower->bytes_in_flight <= BYTES_IN_FLIGHT_MAX / 8 * 7;
}

enum intake follower_take(struct follower *follower, const struct relay_message *message,
                          int64_t asked_at)
{
    struct item *item = message->verb == RELAY_EVENT
                            ? item_of_event(&follower->event, message->event_size)
                            : item_of_refusal(OUTCOME_MALFORMED);
    if (!item)
        return INTAKE_LOST;
    bool sound = item->outcome == OUTCOME_UNDECIDED;
    item->row.arrival =
        (struct arrival){follower->relay, asked_at ? WAY_FETCHED : WAY_PUSHED,
                         follower_time(follower), asked_at ? asked_at : follower->read_to};
    item->urgent = asked_at == 0;
    follower_submit(follower, item);
    return sound ? INTAKE_SOUND : INTAKE_REFUSED;
}

/* At most QUOTE_MAX bytes, and no part of a character. */
static int quotable(struct text said)
{
    size_t size = said.size < QUOTE_MAX ? said.size : QUOTE_MAX;
    while (size > 0 && size < said.size && ((uint8_t)said.bytes[size] & 0xc0) == 0x80)
        size--;
    return (int)size;
}

void follower_complain(struct follower *follower, const char *what, struct text said)
{
    char error[sizeof follower->last_error];
    snprintf(error, sizeof error, "%s%s%.*s", what, said.size ? ": " : "", quotable(said),
             said.bytes);
    int64_t quiet =
        strcmp(error, follower->last_error) == 0 ? REPEATED_COMPLAINT_INTERVAL : COMPLAINT_INTERVAL;
    if (!follower->last_error[0] || follower->now.monotonic_ms - follower->complained_ms >= quiet) {
        log_line(LOG_WARNING, "%s: %s", follower->url.name, error);
        follower->complained_ms = follower->now.monotonic_ms;
    }
    memcpy(follower->last_error, error, sizeof error);
}
