#include "daemon/feed/intake.h"

#include "daemon/club/club.h"
#include "daemon/feed/connection.h"
#include "daemon/feed/quota.h"
#include "storage/lookup.h"
#include "validator/admission.h"

#include <stdlib.h>

static const char held_already[] = "duplicate: already have this event";
static const char no_memory[] = "error: out of memory";

/* Worded for Sashité's bot, which sends an event again after `error:` but not after `blocked:`. */
static const struct answer {
    bool accepted;
    const char *reason;
} answers[OUTCOME_COUNT] = {
    [OUTCOME_UNDECIDED] = {false, "error: the event was not stored"},
    [OUTCOME_STORED] = {true, ""},
    [OUTCOME_DUPLICATE] = {true, held_already},
    [OUTCOME_MALFORMED] = {false, "invalid: not an event"},
    [OUTCOME_FORGED] = {false, "invalid: the id or the signature is wrong"},
    [OUTCOME_OVERSIZED] = {false, "invalid: the event is too large"},
    [OUTCOME_BANNED] = {false, "blocked: this key may not start games here"},
    [OUTCOME_NO_SPACE] = {false, "error: short of disk space, so no new game can start"},
    [OUTCOME_FAILED] = {false, "error: the database cannot be written"},
};

/*
 * Kind 5 is passed on, since matchmakers learn from it that a challenge is withdrawn; it deletes
 * nothing. The others are what bots publish about themselves.
 */
static bool is_kept(unsigned kind)
{
    return kind_is_sanki(kind) || kind == KIND_DELETION || kind == 0 || kind == 3 ||
           kind == 10000 || kind == 30420;
}

static void send_ok(struct connection *connection, const struct id *id, struct answer answer)
{
    connection_reply(connection, "OK", text_of(id_hex(id).text), answer.accepted ? "true" : "false",
                     answer.reason);
}

static void refuse(struct connection *connection, const struct id *id, const char *reason)
{
    send_ok(connection, id, (struct answer){false, reason});
}

static void submit(struct connection *connection, struct item *item, void (*done)(struct item *))
{
    item->done = done;
    item->owner = connection;
    item->weight++;
    item->urgent = item->impatient = true;
    connection->in_flight += item->weight;
    connection->feed->in_flight += item->weight;
    pipeline_submit(connection->feed->daemon->pipeline, item);
}

static void landed(struct item *item)
{
    struct connection *connection = item->owner;
    connection->in_flight -= item->weight;
    connection->feed->in_flight -= item->weight;
    connection_pace(connection);
    connection_release(connection);
}

static const struct id *author_of(const struct item *item)
{
    return &((const struct packed_head *)item->row.packed.bytes)->pubkey;
}

static void charge(struct feed *feed, const struct item *item)
{
    const struct id *subject = &item->row.subject;
    int64_t now = clock_now().monotonic_ms;
    quota_charge(&feed->quotas, quota_of_key(author_of(item), item->row.kind, subject),
                 item->weight, now);
    if (kind_is_play(item->row.kind))
        quota_charge(&feed->quotas, quota_of_session(subject), item->weight, now);
}

static bool is_within_quota(struct feed *feed, const struct item *item)
{
    const struct id *subject = &item->row.subject;
    int64_t now = clock_now().monotonic_ms;
    if (!quota_allows(&feed->quotas, quota_of_key(author_of(item), item->row.kind, subject), now))
        return false;
    if (!kind_is_play(item->row.kind) ||
        quota_allows(&feed->quotas, quota_of_session(subject), now))
        return true;
    store_begin_reading(feed->daemon->store);
    bool stranger = store_is_stranger(feed->daemon->store, subject, author_of(item));
    return !store_commit(feed->daemon->store) || !stranger;
}

static void event_landed(struct item *item)
{
    struct connection *connection = item->owner;
    struct feed *feed = connection->feed;
    uint64_t copies = id_map_get(&feed->arriving, &item->id);
    if (copies > 1)
        id_map_put(&feed->arriving, &item->id, copies - 1);
    else
        id_map_remove(&feed->arriving, &item->id);

    if (item->outcome == OUTCOME_STORED)
        charge(feed, item);
    send_ok(connection, &item->id, answers[item->outcome]);
    landed(item);
}

static void looked_again(struct item *item)
{
    const struct id *id = &item->request->look_up.head.id;
    bool held = item->request->look_up.served;
    if (item->outcome != OUTCOME_STORED)
        send_ok(item->owner, id, answers[item->outcome]);
    else
        send_ok(item->owner, id,
                (struct answer){held, held ? held_already : item_tail(item).bytes});
    landed(item);
}

/* Takes the item. One that is sent again may be held, or be in flight, so the writer is asked. */
static void refuse_unless_held(struct connection *connection, struct item *item,
                               const struct refusal *refusal)
{
    struct request request = {REQUEST_LOOK_UP, .look_up.subject = item->row.subject};
    memcpy(&request.look_up.head, item->row.packed.bytes, sizeof request.look_up.head);
    free(item);
    struct item *look =
        item_of_long_request(&request, (struct text){refusal->text, sizeof refusal->text});
    if (look)
        submit(connection, look, looked_again);
    else
        refuse(connection, &request.look_up.head.id, no_memory);
}

/* Takes the item. From reading the clock to submitting, nothing else may run. */
static void admit(struct connection *connection, struct item *item, const struct event *event)
{
    static const struct refusal too_fast = {"rate-limited: too many events; slow down"};
    struct feed *feed = connection->feed;
    struct refusal refusal;
    item->row.arrival = club_arrival(feed->daemon->club);
    item->row.served = true;
    item->weight = item->size / WEIGHT_BYTES + event->tag_count / WEIGHT_TAGS;

    if (!admit_timing(event, STRICT_WINDOW, item->row.arrival.received_at, &refusal)) {
        refuse_unless_held(connection, item, &refusal);
    } else if (!is_within_quota(feed, item)) {
        refuse_unless_held(connection, item, &too_fast);
    } else if (id_map_put(&feed->arriving, &event->id,
                          id_map_get(&feed->arriving, &event->id) + 1)) {
        submit(connection, item, event_landed);
    } else {
        refuse(connection, &event->id, no_memory);
        free(item);
    }
}

static const char *objection(const struct feed *feed, const struct event *event,
                             struct refusal *refusal)
{
    if (!feed->daemon->club)
        return "restricted: this feed is read-only; publish to the game's timing relay";
    if (feed->stopping)
        return "error: the relay is stopping";
    if (!is_kept(event->kind))
        return "blocked: this relay keeps only Sanki's kinds";
    if (event->tag_count > EVENT_TAGS_MAX)
        return "invalid: the event has too many tags";
    return admit_form(event, refusal) ? NULL : refusal->text;
}

void intake_receive(struct connection *connection, struct event *event, size_t json_size)
{
    struct refusal refusal;
    const char *reason = objection(connection->feed, event, &refusal);
    if (reason) {
        refuse(connection, &event->id, reason);
        if (reason == refusal.text)
            intake_count_refusal(connection, OUTCOME_MALFORMED);
        return;
    }
    struct item *item = item_of_event(event, json_size);
    if (!item) {
        refuse(connection, &event->id, no_memory);
    } else if (item->outcome != OUTCOME_UNDECIDED) {
        send_ok(connection, &event->id, answers[item->outcome]);
        submit(connection, item, landed);
    } else {
        admit(connection, item, event);
    }
}

void intake_count_refusal(struct connection *connection, enum outcome outcome)
{
    if (!connection->feed->daemon->club || connection->feed->stopping)
        return;
    struct item *item = item_of_refusal(outcome);
    if (item)
        submit(connection, item, landed);
}
