#include "daemon/follow/outbox.h"

#include "daemon/follow/bounds.h"
#include "daemon/follow/reissue.h"
#include "storage/outbox_delivery.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    /* Milliseconds between events, once the relay has called us too fast. */
    INTERVAL_MIN = 100,
    INTERVAL_MAX = 60000,
    POSTPONEMENT_MIN = 2, /* seconds */
    DIFFICULTY_MAX = 256,
    DIFFICULTY_GUESS = 4, /* bits to add when a refusal names no number */
    FRESH_AGE = 1         /* an event no older than this was not refused for being old */
};

struct flight {
    enum {
        FLIGHT_FREE,
        FLIGHT_SENT,
        FLIGHT_TOO_OLD, /* to be given a new date, unless the relay has it after all */
        FLIGHT_UNMINED, /* to be given proof of work */
        FLIGHT_RECORDING
    } state;
    struct outbox_turn turn;
    struct id id;
    uint64_t created_at;
    unsigned work; /* the difficulty that it commits to */
    uint64_t order, record;
    int64_t answer_by;
};

struct outbox {
    struct upstream *upstream;
    struct timers *timers;
    struct complaints *complaints;
    struct relay_limits *limits;
    struct submitter *submitter;
    struct queries *queries;
    struct store *store;
    const struct signer *signer;

    struct flight flights[DELIVERIES_IN_FLIGHT];
    uint64_t flights_begun, slowed_at; /* in flight.order */
    bool stale;                        /* the store must be read again */
    int64_t next_due;                  /* on our wall clock */
    int64_t send_ms, interval;
    unsigned difficulty; /* that refusals have asked for */
    struct flight *reissuing;
    struct reissue *reissue;
    struct event event;
};

struct outbox *outbox_create(struct upstream *upstream, struct timers *timers,
                             struct complaints *complaints, struct relay_limits *limits,
                             struct submitter *submitter, struct queries *queries,
                             struct store *store, const struct signer *signer)
{
    struct outbox *outbox = malloc(sizeof *outbox);
    if (outbox)
        *outbox = (struct outbox){upstream, timers, complaints, limits,       submitter,
                                  queries,  store,  signer,     .stale = true};
    return outbox;
}

void outbox_destroy(struct outbox *outbox)
{
    if (!outbox)
        return;
    reissue_destroy(outbox->reissue);
    event_finish(&outbox->event);
    free(outbox);
}

void outbox_wake(struct outbox *outbox)
{
    outbox->stale = true;
}

static void free_flight(struct outbox *outbox, struct flight *flight)
{
    flight->state = FLIGHT_FREE;
    outbox->stale = true;
    timers_wake(outbox->timers);
}

/* A reissue is stored before it is sent: a restart then sends the same, and a retraction names it.
 */
static void record(struct outbox *outbox, struct flight *flight, enum outbox_fate fate)
{
    struct timers *timers = outbox->timers;
    struct request request = {REQUEST_OUTBOX,
                              .outbox = {outbox->submitter->relay, flight->turn.event, fate, 0}};
    struct buffer packed = {0};
    if (fate == OUTBOX_REISSUED) {
        event_pack(reissue_event(outbox->reissue), &packed);
        request.outbox.time = (int64_t)reissue_event(outbox->reissue)->created_at;
    } else if (fate != OUTBOX_ACCEPTED) {
        request.outbox.time =
            timers->now.wall_ms / 1000 + timers_backoff(timers, (uint64_t)flight->turn.attempts,
                                                        POSTPONEMENT_MIN, DELIVERY_PAUSE_MAX);
    }
    flight->state = FLIGHT_RECORDING;
    flight->record =
        packed.failed ? 0 : submit_request(outbox->submitter, &request, buffer_text(&packed), true);
    if (!flight->record)
        outbox->send_ms = timers_retry_at(timers, 2);
    buffer_finish(&packed);
    timers_wake(timers);
}

/* The proof of work to give each event; 0 also when the relay wants more than we will do. */
static unsigned difficulty(const struct outbox *outbox)
{
    unsigned said = outbox->limits->difficulty;
    unsigned wanted = said > outbox->difficulty ? said : outbox->difficulty;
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

static bool raise_difficulty(struct outbox *outbox, const struct flight *flight, struct text reason)
{
    unsigned wanted = largest_number(reason);
    if (wanted <= flight->work)
        wanted = flight->work + DIFFICULTY_GUESS;
    if (wanted > outbox->difficulty)
        outbox->difficulty = wanted;
    return difficulty(outbox) > flight->work;
}

static bool is_about_the_date(struct text reason)
{
    static const char *const signs[] = {"created_at", "creation date", "timestamp", "too old"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (memmem(reason.bytes, reason.size, signs[i], strlen(signs[i])))
            return true;
    return false;
}

static bool is_for_good(const struct relay_message *message)
{
    static const char *const prefixes[] = {"blocked:", "restricted:", "invalid:", "mute:", "pow:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (relay_reason_is(message, prefixes[i]))
            return !is_about_the_date(message->text.raw);
    return false;
}

static void slow_down(struct outbox *outbox, const struct flight *flight)
{
    /* What was sent before we last slowed down says nothing of the present pace. */
    if (flight->order > outbox->slowed_at) {
        outbox->slowed_at = outbox->flights_begun;
        outbox->interval = outbox->interval < INTERVAL_MIN       ? INTERVAL_MIN
                           : outbox->interval < INTERVAL_MAX / 2 ? 2 * outbox->interval
                                                                 : INTERVAL_MAX;
    }
    outbox->send_ms = outbox->timers->now.monotonic_ms +
                      timers_backoff(outbox->timers, 0, 2 * outbox->interval, NEVER);
}

void outbox_slow_down(struct outbox *outbox)
{
    for (size_t i = 0; i < DELIVERIES_IN_FLIGHT; i++)
        if (outbox->flights[i].state == FLIGHT_SENT)
            slow_down(outbox, &outbox->flights[i]);
}

static void take_refusal(struct outbox *outbox, struct flight *flight,
                         const struct relay_message *message)
{
    struct text reason = message->text.raw;
    if (relay_reason_is(message, "pow:") && raise_difficulty(outbox, flight, reason)) {
        free_flight(outbox, flight);
        return;
    }
    complain(outbox->complaints, HINDERS_NOTHING, "it refused our event", reason);
    if (relay_says_slow_down(message) || relay_reason_is(message, "auth-required:")) {
        slow_down(outbox, flight);
        free_flight(outbox, flight);
    } else if (is_about_the_date(reason) &&
               (int64_t)flight->created_at + FRESH_AGE < timers_relay_time(outbox->timers)) {
        flight->state = FLIGHT_TOO_OLD;
        timers_wake(outbox->timers);
    } else {
        record(outbox, flight, is_for_good(message) ? OUTBOX_REFUSED : OUTBOX_POSTPONED);
    }
}

void outbox_take_ok(struct outbox *outbox, const struct id *id, const struct relay_message *message)
{
    for (struct flight *flight = outbox->flights; flight < outbox->flights + DELIVERIES_IN_FLIGHT;
         flight++) {
        if (flight->state != FLIGHT_SENT || !id_equal(&flight->id, id))
            continue;
        if (message->accepted || relay_reason_is(message, "duplicate:")) {
            outbox->interval = outbox->interval * 7 / 8;
            record(outbox, flight, OUTBOX_ACCEPTED);
        } else {
            take_refusal(outbox, flight, message);
        }
    }
}

static void launch(struct outbox *outbox, struct flight *flight, struct outbox_turn turn)
{
    const struct event *event = &outbox->event;
    const struct tag *nonce = event_tag(event, "nonce");
    *flight = (struct flight){
        .state = FLIGHT_UNMINED,
        .turn = turn,
        .id = event->id,
        .created_at = event->created_at,
        .work = nonce ? largest_number(tag_item(nonce, 2)) : 0,
        .order = ++outbox->flights_begun,
        .answer_by = timers_attentive_ms(outbox->timers) + ANSWER_TIMEOUT,
    };
    if (flight->work < difficulty(outbox))
        return;
    flight->state = FLIGHT_SENT;
    outbox->send_ms = outbox->timers->now.monotonic_ms + outbox->interval;
    event_write(event, upstream_begin_message(outbox->upstream, "EVENT"));
    upstream_send(outbox->upstream);
}

/* A free flight, or NULL if there is none or that event has one already. */
static struct flight *flight_for(struct outbox *outbox, int64_t event)
{
    struct flight *vacant = NULL;
    for (size_t i = 0; i < DELIVERIES_IN_FLIGHT; i++) {
        if (outbox->flights[i].state == FLIGHT_FREE)
            vacant = &outbox->flights[i];
        else if (outbox->flights[i].turn.event == event)
            return NULL;
    }
    return vacant;
}

static void launch_due(struct outbox *outbox)
{
    struct store *store = outbox->store;
    struct outbox_turn turns[DELIVERIES_IN_FLIGHT];
    int64_t relay = outbox->submitter->relay;
    int64_t now = outbox->timers->now.wall_ms / 1000;
    store_begin_reading(store);
    size_t count = store_due_deliveries(store, relay, now, turns, COUNT_OF(turns));
    if (count < COUNT_OF(turns))
        outbox->next_due = store_next_delivery(store, relay, now);
    outbox->stale = false;
    for (size_t i = 0; i < count && !outbox->stale; i++) {
        struct flight *flight = flight_for(outbox, turns[i].event);
        if (flight && !timers_reached(outbox->timers, outbox->send_ms))
            outbox->stale = true;
        else if (flight && store_load_delivery(store, relay, turns[i].event, &outbox->event))
            launch(outbox, flight, turns[i]);
    }
    if (!store_commit(store)) {
        outbox->stale = true;
        outbox->send_ms = timers_retry_at(outbox->timers, 2);
    }
}

static void begin_reissue(struct outbox *outbox)
{
    struct flight *first = NULL;
    for (struct flight *flight = outbox->flights; flight < outbox->flights + DELIVERIES_IN_FLIGHT;
         flight++)
        if ((flight->state == FLIGHT_TOO_OLD || flight->state == FLIGHT_UNMINED) &&
            (!first || flight->order < first->order))
            first = flight;
    if (!(outbox->reissuing = first))
        return;
    store_begin_reading(outbox->store);
    bool found = store_load_delivery(outbox->store, outbox->submitter->relay, first->turn.event,
                                     &outbox->event);
    if (store_commit(outbox->store) && found)
        outbox->reissue =
            reissue_create(outbox->timers, outbox->queries, outbox->signer, &outbox->event,
                           difficulty(outbox), first->state == FLIGHT_TOO_OLD);
}

static void end_reissue(struct outbox *outbox)
{
    reissue_destroy(outbox->reissue);
    outbox->reissue = NULL;
    outbox->reissuing = NULL;
}

static void advance_reissue(struct outbox *outbox)
{
    static const enum outbox_fate fates[] = {[REISSUE_NEEDLESS] = OUTBOX_ACCEPTED,
                                             [REISSUE_SIGNED] = OUTBOX_REISSUED,
                                             [REISSUE_FAILED] = OUTBOX_POSTPONED};
    enum reissue_state state = outbox->reissue ? reissue_advance(outbox->reissue) : REISSUE_FAILED;
    if (state == REISSUE_WORKING)
        return;
    record(outbox, outbox->reissuing, fates[state]);
    end_reissue(outbox);
}

void outbox_tick(struct outbox *outbox)
{
    struct timers *timers = outbox->timers;
    for (struct flight *flight = outbox->flights; flight < outbox->flights + DELIVERIES_IN_FLIGHT;
         flight++) {
        if (flight->state == FLIGHT_SENT && timers_overdue(timers, flight->answer_by)) {
            complain(outbox->complaints, HINDERS_NOTHING, "it did not acknowledge our event",
                     text_of(""));
            record(outbox, flight, OUTBOX_POSTPONED);
        }
        if (flight->state == FLIGHT_RECORDING &&
            submitter_has_stored(outbox->submitter, flight->record))
            free_flight(outbox, flight);
    }
    if (outbox->next_due >= 0 && outbox->next_due <= timers->now.wall_ms / 1000) {
        outbox->next_due = -1;
        outbox->stale = true;
    }
    if (outbox->stale && timers_reached(timers, outbox->send_ms) &&
        limits_allow_message(outbox->limits))
        launch_due(outbox);
    if (!outbox->reissuing)
        begin_reissue(outbox);
    if (outbox->reissuing)
        advance_reissue(outbox);
}

void outbox_close(struct outbox *outbox)
{
    end_reissue(outbox);
    outbox->difficulty = 0;
    for (size_t i = 0; i < DELIVERIES_IN_FLIGHT; i++)
        if (outbox->flights[i].state != FLIGHT_RECORDING)
            free_flight(outbox, &outbox->flights[i]);
}
