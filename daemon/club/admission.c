#include "daemon/club/admission.h"

#include "daemon/club/bounds.h"
#include "daemon/club/club.h"
#include "daemon/club/quota.h"
#include "storage/lookup.h"
#include "validator/admission.h"

#include <stdlib.h>
#include <sys/random.h>

struct admission {
    struct store *store;
    const struct config *config;
    struct pipeline *pipeline;
    struct club *club; /* NULL while closed */

    size_t in_flight;
    struct id_map arriving; /* how many copies of each event are in flight */
    struct id_map quotas;
};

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

struct admission *admission_create(struct store *store, const struct config *config)
{
    uint64_t seed = 0;
    struct admission *admission =
        getrandom(&seed, sizeof seed, 0) == sizeof seed ? malloc(sizeof *admission) : NULL;
    if (admission)
        *admission = (struct admission){
            .store = store, .config = config, .arriving.seed = seed, .quotas.seed = seed};
    return admission;
}

void admission_destroy(struct admission *admission)
{
    if (!admission)
        return;
    id_map_finish(&admission->arriving);
    id_map_finish(&admission->quotas);
    free(admission);
}

void admission_open(struct admission *admission, struct pipeline *pipeline, struct club *club)
{
    admission->pipeline = pipeline;
    admission->club = club;
}

void admission_close(struct admission *admission)
{
    admission->club = NULL;
}

bool admission_is_open(const struct admission *admission)
{
    return admission->club;
}

static void tell(struct sender *sender, const struct id *id, struct answer answer)
{
    sender->answer(sender, id, answer.accepted, answer.reason);
}

static void refuse(struct sender *sender, const struct id *id, const char *reason)
{
    sender->answer(sender, id, false, reason);
}

static void submit(struct sender *sender, struct item *item, void (*done)(struct item *))
{
    item->done = done;
    item->owner = sender;
    item->weight++;
    item->urgent = item->impatient = true;
    sender->in_flight += item->weight;
    sender->admission->in_flight += item->weight;
    pipeline_submit(sender->admission->pipeline, item);
}

static void landed(struct item *item)
{
    struct sender *sender = item->owner;
    sender->in_flight -= item->weight;
    sender->admission->in_flight -= item->weight;
    sender->relieved(sender);
}

static const struct id *author_of(const struct item *item)
{
    return &((const struct packed_head *)item->row.packed.bytes)->pubkey;
}

static void charge(struct admission *admission, const struct item *item)
{
    const struct id *subject = &item->row.subject;
    int64_t now = clock_now().monotonic_ms;
    quota_charge(&admission->quotas, quota_of_key(author_of(item), item->row.kind, subject),
                 item->weight, now);
    if (kind_is_play(item->row.kind))
        quota_charge(&admission->quotas, quota_of_session(subject), item->weight, now);
}

static bool is_within_quota(struct admission *admission, const struct item *item)
{
    const struct id *subject = &item->row.subject;
    const struct id_map *quotas = &admission->quotas;
    int64_t now = clock_now().monotonic_ms;
    if (!quota_allows(quotas, quota_of_key(author_of(item), item->row.kind, subject), now))
        return false;
    if (!kind_is_play(item->row.kind) || quota_allows(quotas, quota_of_session(subject), now))
        return true;
    store_begin_reading(admission->store);
    bool stranger = store_is_stranger(admission->store, subject, author_of(item));
    return !store_commit(admission->store) || !stranger;
}

static void event_landed(struct item *item)
{
    struct sender *sender = item->owner;
    struct admission *admission = sender->admission;
    uint64_t copies = id_map_get(&admission->arriving, &item->id);
    if (copies > 1)
        id_map_put(&admission->arriving, &item->id, copies - 1);
    else
        id_map_remove(&admission->arriving, &item->id);

    if (item->outcome == OUTCOME_STORED)
        charge(admission, item);
    tell(sender, &item->id, answers[item->outcome]);
    landed(item);
}

static void looked_again(struct item *item)
{
    const struct id *id = &item->request->look_up.head.id;
    bool held = item->request->look_up.served;
    if (item->outcome != OUTCOME_STORED)
        tell(item->owner, id, answers[item->outcome]);
    else
        tell(item->owner, id, (struct answer){held, held ? held_already : item_tail(item).bytes});
    landed(item);
}

/* Takes the item. One that is sent again may be held, or be in flight, so the writer is asked. */
static void refuse_unless_held(struct sender *sender, struct item *item,
                               const struct refusal *refusal)
{
    struct request request = {REQUEST_LOOK_UP, .look_up.subject = item->row.subject};
    memcpy(&request.look_up.head, item->row.packed.bytes, sizeof request.look_up.head);
    free(item);
    struct item *look =
        item_of_long_request(&request, (struct text){refusal->text, sizeof refusal->text});
    if (look)
        submit(sender, look, looked_again);
    else
        refuse(sender, &request.look_up.head.id, no_memory);
}

/* Takes the item. From reading the clock to submitting, nothing else may run. */
static void admit(struct sender *sender, struct item *item, const struct event *event)
{
    static const struct refusal too_fast = {"rate-limited: too many events; slow down"};
    struct admission *admission = sender->admission;
    struct refusal refusal;
    item->row.arrival = club_arrival(admission->club);
    item->row.served = true;
    item->weight = item->size / WEIGHT_BYTES + event->tag_count / WEIGHT_TAGS;

    if (!admit_timing(event, STRICT_WINDOW, item->row.arrival.received_at, &refusal)) {
        refuse_unless_held(sender, item, &refusal);
    } else if (!is_within_quota(admission, item)) {
        refuse_unless_held(sender, item, &too_fast);
    } else if (id_map_put(&admission->arriving, &event->id,
                          id_map_get(&admission->arriving, &event->id) + 1)) {
        submit(sender, item, event_landed);
    } else {
        refuse(sender, &event->id, no_memory);
        free(item);
    }
}

/* The club's rules about who may send what. NULL, or a refusal, which may be in `refusal`. */
static const char *objection(const struct admission *admission, const struct event *event,
                             struct refusal *refusal)
{
    if (!admission->club)
        return admission->config->club
                   ? "error: the relay is stopping"
                   : "restricted: this feed is read-only; publish to the game's timing relay";
    if (!is_kept(event->kind))
        return "blocked: this relay keeps only Sanki's kinds";
    if (event->tag_count > EVENT_TAGS_MAX)
        return "invalid: the event has too many tags";
    if (admit_form(event, refusal))
        return NULL;
    pipeline_count_refusal(admission->pipeline, OUTCOME_MALFORMED);
    return refusal->text;
}

void admission_receive(struct sender *sender, struct event *event, size_t json_size)
{
    struct refusal refusal;
    const char *reason = objection(sender->admission, event, &refusal);
    struct item *item = reason ? NULL : item_of_event(event, json_size);
    if (!item) {
        refuse(sender, &event->id, reason ? reason : no_memory);
    } else if (item->outcome != OUTCOME_UNDECIDED) {
        tell(sender, &event->id, answers[item->outcome]);
        admission_count_refusal(sender->admission, item->outcome);
        free(item);
    } else {
        admit(sender, item, event);
    }
}

void admission_count_refusal(struct admission *admission, enum outcome outcome)
{
    if (admission->club)
        pipeline_count_refusal(admission->pipeline, outcome);
}

bool admission_has_in_flight(const struct admission *admission, const struct id *id)
{
    return id_map_get(&admission->arriving, id);
}

bool sender_must_wait(const struct sender *sender)
{
    return sender->in_flight >= IN_FLIGHT_MAX ||
           (sender->in_flight > 0 && sender->admission->in_flight >= IN_FLIGHT_TOTAL_MAX);
}
