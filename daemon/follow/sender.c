/* Sends the outbox to the relay, at the pace that it allows, until each event has its OK. */
#include "daemon/follow/state.h"

#include <ctype.h>

enum {
    /* Milliseconds between events, once the relay has called us too fast. */
    INTERVAL_MIN = 100,
    INTERVAL_MAX = 60000,
    POSTPONEMENT_MIN = 2, /* seconds */
    DIFFICULTY_MAX = 256,
    DIFFICULTY_GUESS = 4, /* bits to add when a refusal names no number */
    FRESH_AGE = 1         /* an event no older than this was not refused for being old */
};

static void free_flight(struct follower *follower, struct flight *flight)
{
    flight->state = FLIGHT_FREE;
    follower->sender.stale = true;
    follower_due(follower, 0);
}

static void take_commit(struct item *item)
{
    struct follower *follower = item->owner;
    free_flight(follower, &follower->sender.flights[item->index]);
    follower_release(item);
}

void sender_record(struct follower *follower, struct flight *flight, enum outbox_fate end)
{
    struct sender *sender = &follower->sender;
    struct request request = {REQUEST_OUTBOX, .outbox = {follower->relay, flight->turn.event, end,
                                                         (int64_t)sender->draft.created_at}};
    if (end == OUTBOX_POSTPONED)
        request.outbox.time = follower->now.wall_ms / 1000 +
                              follower_backoff(follower, (uint64_t)flight->turn.attempts,
                                               POSTPONEMENT_MIN, DELIVERY_PAUSE_MAX);
    struct buffer *data = &follower->out;
    buffer_clear(data);
    if (end == OUTBOX_REISSUED)
        event_pack(&sender->draft, data);
    struct item *item = data->failed ? NULL : item_of_long_request(&request, buffer_text(data));
    if (!item) {
        sender->send_ms = follower_retry_at(follower, 2);
        free_flight(follower, flight);
        return;
    }
    flight->state = FLIGHT_RECORDING;
    item->urgent = true;
    item->done = take_commit;
    item->index = (size_t)(flight - sender->flights);
    follower_submit(follower, item);
}

unsigned sender_difficulty(const struct follower *follower)
{
    unsigned said = follower->terms.difficulty;
    unsigned wanted = said > follower->sender.difficulty ? said : follower->sender.difficulty;
    return wanted <= WORK_DIFFICULTY_MAX ? wanted : 0;
}

/* Relays word it freely, but the difficulty that they want is the largest that they name. */
static unsigned largest_number(struct text text)
{
    unsigned largest = 0;
    unsigned number = 0; /* above DIFFICULTY_MAX in a word that is none, such as an id */
    for (size_t i = 0; i <= text.size; i++) {
        int c = i < text.size ? (uint8_t)text.bytes[i] : ' ';
        if (isdigit(c) && number <= DIFFICULTY_MAX) {
            number = number * 10 + (unsigned)(c - '0');
        } else if (isalnum(c)) {
            number = DIFFICULTY_MAX + 1;
        } else {
            largest = number <= DIFFICULTY_MAX && number > largest ? number : largest;
            number = 0;
        }
    }
    return largest;
}

static bool raise_difficulty(struct follower *follower, const struct flight *flight,
                             struct text reason)
{
    struct sender *sender = &follower->sender;
    unsigned wanted = largest_number(reason);
    if (wanted <= flight->work)
        wanted = flight->work + DIFFICULTY_GUESS;
    if (wanted > sender->difficulty)
        sender->difficulty = wanted;
    return sender_difficulty(follower) > flight->work;
}

static bool is_too_old(const struct follower *follower, const struct flight *flight,
                       struct text reason)
{
    static const char *const signs[] = {"created_at", "creation date", "timestamp", "too old"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (memmem(reason.bytes, reason.size, signs[i], strlen(signs[i])))
            return (int64_t)flight->created_at + FRESH_AGE < follower_time(follower);
    return false;
}

static void slow_down(struct follower *follower, const struct flight *flight)
{
    struct sender *sender = &follower->sender;
    /* What was sent before we last slowed down says nothing of the present pace. */
    if (flight->order > sender->slowed_at) {
        sender->slowed_at = sender->flights_begun;
        sender->interval = sender->interval < INTERVAL_MIN       ? INTERVAL_MIN
                           : sender->interval < INTERVAL_MAX / 2 ? 2 * sender->interval
                                                                 : INTERVAL_MAX;
    }
    sender->send_ms =
        follower->now.monotonic_ms + follower_backoff(follower, 0, 2 * sender->interval, NEVER);
}

static void take_refusal(struct follower *follower, struct flight *flight,
                         const struct relay_message *message)
{
    struct text reason = message->text.raw;
    if (relay_reason_is(message, "pow:") && raise_difficulty(follower, flight, reason)) {
        free_flight(follower, flight);
        return;
    }
    follower_complain(follower, "it refused our event", reason);
    if (relay_reason_is(message, "rate-limited:") || relay_reason_is(message, "auth-required:")) {
        slow_down(follower, flight);
        free_flight(follower, flight);
    } else if (is_too_old(follower, flight, reason)) {
        flight->state = FLIGHT_STALE;
        follower_due(follower, 0);
    } else {
        sender_record(follower, flight, OUTBOX_POSTPONED);
    }
}

void sender_take_ok(struct follower *follower, const struct id *id,
                    const struct relay_message *message)
{
    struct sender *sender = &follower->sender;
    for (struct flight *flight = sender->flights; flight < sender->flights + DELIVERIES_IN_FLIGHT;
         flight++) {
        if (flight->state != FLIGHT_SENT || !id_equal(&flight->id, id))
            continue;
        if (message->accepted || relay_reason_is(message, "duplicate:")) {
            sender->interval = sender->interval * 7 / 8;
            sender_record(follower, flight, OUTBOX_ACCEPTED);
        } else {
            take_refusal(follower, flight, message);
        }
    }
}

static void launch(struct follower *follower, struct flight *flight, struct outbox_turn turn)
{
    struct sender *sender = &follower->sender;
    const struct event *event = &follower->event;
    const struct tag *nonce = event_tag(event, "nonce");
    *flight = (struct flight){
        .state = FLIGHT_UNMINED,
        .turn = turn,
        .id = event->id,
        .created_at = event->created_at,
        .work = nonce ? largest_number(tag_item(nonce, 2)) : 0,
        .order = ++sender->flights_begun,
        .answer_by = follower_attentive_ms(follower) + ANSWER_TIMEOUT,
    };
    if (flight->work < sender_difficulty(follower))
        return;
    flight->state = FLIGHT_SENT;
    sender->send_ms = follower->now.monotonic_ms + sender->interval;
    event_write(event, follower_begin_message(follower, "EVENT"));
    follower_send(follower);
}

/* A free flight, or NULL if there is none or that event has one already. */
static struct flight *flight_for(struct sender *sender, int64_t event, bool *full)
{
    struct flight *vacant = NULL;
    bool flying = false;
    for (size_t i = 0; i < DELIVERIES_IN_FLIGHT; i++) {
        if (sender->flights[i].state == FLIGHT_FREE)
            vacant = &sender->flights[i];
        else
            flying |= sender->flights[i].turn.event == event;
    }
    *full = !vacant;
    return flying ? NULL : vacant;
}

static void launch_due(struct follower *follower)
{
    struct sender *sender = &follower->sender;
    struct store *store = follower->store;
    struct outbox_turn turns[DELIVERIES_IN_FLIGHT];
    int64_t now = follower->now.wall_ms / 1000;
    bool full = false;
    store_begin_reading(store);
    size_t count = store_due_deliveries(store, follower->relay, now, turns, COUNT_OF(turns));
    if (count < COUNT_OF(turns))
        sender->next_due = store_next_delivery(store, follower->relay, now);
    sender->stale = false;
    for (size_t i = 0; i < count && !full && !sender->stale; i++) {
        struct flight *flight = flight_for(sender, turns[i].event, &full);
        if (flight && !follower_reached(follower, sender->send_ms))
            sender->stale = true;
        else if (flight &&
                 store_load_delivery(store, follower->relay, turns[i].event, &follower->event))
            launch(follower, flight, turns[i]);
    }
    if (!store_commit(store)) {
        sender->stale = true;
        sender->send_ms = follower_retry_at(follower, 2);
        follower_due(follower, sender->send_ms);
    }
}

void sender_tick(struct follower *follower)
{
    struct sender *sender = &follower->sender;
    if (sender->next_due >= 0 && sender->next_due <= follower->now.wall_ms / 1000) {
        sender->next_due = -1;
        sender->stale = true;
    }
    if (sender->stale && follower_reached(follower, sender->send_ms))
        launch_due(follower);
    if (sender->next_due >= 0)
        follower_due(follower,
                     follower->now.monotonic_ms + sender->next_due * 1000 - follower->now.wall_ms);
    for (struct flight *flight = sender->flights; flight < sender->flights + DELIVERIES_IN_FLIGHT;
         flight++) {
        if (flight->state == FLIGHT_SENT && follower_overdue(follower, flight->answer_by)) {
            follower_complain(follower, "it did not acknowledge our event", text_of(""));
            sender_record(follower, flight, OUTBOX_POSTPONED);
        }
    }
    reissue_tick(follower);
}

void sender_close(struct follower *follower)
{
    struct sender *sender = &follower->sender;
    reissue_close(follower);
    sender->difficulty = 0;
    for (size_t i = 0; i < DELIVERIES_IN_FLIGHT; i++)
        if (sender->flights[i].state != FLIGHT_RECORDING)
            free_flight(follower, &sender->flights[i]);
}
