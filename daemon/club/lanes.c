#include "daemon/club/lanes.h"

#include "daemon/club/bounds.h"
#include "daemon/club/club.h"
#include "daemon/club/rate.h"
#include "validator/admission.h"
#include "validator/kinds.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/random.h>

/* An item's `index`. */
enum lane {
    LANE_MOVES,
    LANE_OTHERS
};

static const struct rate budget = {BUDGET_BURST, BUDGET_MS};
static const struct rate wide_tags = {WIDE_TAGS_BURST, WIDE_TAG_MS};
static const struct rate leisure = {PACE_BURST, LEISURE_MS};
static const struct rate waste = {WASTE_BURST, WASTE_MS};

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
    [OUTCOME_NO_FOUNDING] = {false, "blocked: this relay does not hold the session's founding"},
    [OUTCOME_FAR_DEADLINE] =
        {false,
         "rate-limited: too many challenges are open; give this one a deadline within an hour"},
    [OUTCOME_FAILED] = {false, "error: the database cannot be written"},
};

bool lanes_init(struct lanes *lanes, struct store *store)
{
    uint64_t seed = 0;
    bool seeded = getrandom(&seed, sizeof seed, 0) == sizeof seed;
    *lanes =
        (struct lanes){.quotas = {store, {.seed = seed}, {.seed = seed}}, .arriving.seed = seed};
    return seeded;
}

void lanes_finish(struct lanes *lanes)
{
    assert(lanes->in_flight == 0 && lanes->waiting == 0);
    quotas_finish(&lanes->quotas);
    fair_queue_finish(&lanes->movers);
    fair_queue_finish(&lanes->prompt);
    fair_queue_finish(&lanes->senders);
    id_map_finish(&lanes->arriving);
}

static int64_t now_ms(void)
{
    return clock_now().monotonic_ms;
}

static void tell(struct sender *sender, const struct id *id, struct answer answer)
{
    sender->answer(sender, id, answer.accepted, answer.reason);
}

/* Takes the item. */
static void refuse(struct sender *sender, struct item *item, const char *reason)
{
    sender->answer(sender, &item->id, false, reason);
    free(item);
}

static struct contribution contribution_of(const struct item *item)
{
    const struct packed_head *head = (const struct packed_head *)item->row.packed.bytes;
    return (struct contribution){item->id, head->pubkey, item->row.subject, item->row.kind,
                                 (int64_t)item->weight};
}

static bool people_play(const struct lanes *lanes)
{
    return now_ms() < lanes->people_play_until_ms;
}

static void count_in_flight(const struct item *item, int sign)
{
    struct sender *sender = item->owner;
    size_t weight = (size_t)sign * item->weight;
    sender->in_flight += weight;
    sender->lanes->in_flight += weight;
    sender->lanes->ahead += weight * item->ahead;
    if (item->index == LANE_OTHERS)
        sender->lanes->others_in_flight += weight;
}

static void submit(struct sender *sender, struct item *item, void (*done)(struct item *))
{
    item->done = done;
    item->owner = sender;
    item->urgent = item->impatient = true;
    item->in_bulk = sender->lanes->in_flight >= BULK_IN_FLIGHT && !people_play(sender->lanes);
    count_in_flight(item, 1);
    pipeline_submit(sender->lanes->pipeline, item);
}

static void landed(struct item *item)
{
    struct sender *sender = item->owner;
    count_in_flight(item, -1);
    sender->landed_ms = now_ms();
    bool late = sender->landed_ms - item->submitted_ms > MOVE_DELAY_MAX_MS;
    if (item->index == LANE_MOVES && (late || item->outcome == OUTCOME_FAILED) &&
        sender->lanes->club)
        club_delayed(sender->lanes->club, item->submitted_ms);
    sender->relieved(sender);
}

static void charge_waste(struct sender *sender)
{
    sender->waste = rate_charge(waste, sender->waste, 1, now_ms());
}

static void account_for_stored(struct sender *sender, const struct item *item)
{
    struct lanes *lanes = sender->lanes;
    struct contribution event = contribution_of(item);
    int64_t now = now_ms();
    enum move_pace move = quotas_classify(&lanes->quotas, &event, now);
    quotas_charge(&lanes->quotas, &event, now);
    /* It was sent on the heels of its Game Session. */
    if (move != NO_MOVE && item->index == LANE_OTHERS)
        lanes->budget = rate_charge(budget, lanes->budget, -event.weight, now);
    if (move == PACED_MOVE || kind_sets_up(event.kind))
        sender->played(sender);
}

static void event_landed(struct item *item)
{
    struct sender *sender = item->owner;
    struct lanes *lanes = sender->lanes;
    uint64_t copies = id_map_get(&lanes->arriving, &item->id);
    if (copies > 1)
        id_map_put(&lanes->arriving, &item->id, copies - 1);
    else
        id_map_remove(&lanes->arriving, &item->id);

    if (item->outcome == OUTCOME_STORED)
        account_for_stored(sender, item);
    else if (item->index == LANE_MOVES && item->outcome != OUTCOME_FAILED)
        charge_waste(sender);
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
    struct request request = {REQUEST_LOOK_UP,
                              .look_up = {.subject = item->row.subject, .kind = item->row.kind}};
    memcpy(&request.look_up.head, item->row.packed.bytes, sizeof request.look_up.head);
    struct item *look =
        item_of_long_request(&request, (struct text){refusal->text, sizeof refusal->text});
    if (!look) {
        refuse(sender, item, no_memory);
        return;
    }
    if (item->index == LANE_MOVES)
        charge_waste(sender);
    look->index = item->index;
    look->weight = 1;
    look->submitted_ms = item->submitted_ms;
    free(item);
    submit(sender, look, looked_again);
}

/* Takes the item. From reading the clock to submitting, nothing else may run. */
static void admit(struct sender *sender, struct item *item)
{
    static const struct refusal too_many = {
        "rate-limited: too many events about one game; slow down"};
    struct lanes *lanes = sender->lanes;
    if (!lanes->club) {
        refuse(sender, item, "error: the relay is stopping");
        return;
    }
    struct refusal refusal;
    struct contribution event = contribution_of(item);
    item->row.arrival = club_arrival(lanes->club);
    item->row.served = true;
    int64_t now = now_ms();
    if (!item->submitted_ms || item->submitted_ms > now)
        item->submitted_ms = now;
    if (!admit_timing(&(struct event){.kind = event.kind, .created_at = item->created_at},
                      STRICT_WINDOW, item->row.arrival.received_at, &refusal))
        refuse_unless_held(sender, item, &refusal);
    else if (!quotas_allow(&lanes->quotas, &event, now))
        refuse_unless_held(sender, item, &too_many);
    else if (id_map_put(&lanes->arriving, &item->id, id_map_get(&lanes->arriving, &item->id) + 1))
        submit(sender, item, event_landed);
    else
        refuse(sender, item, no_memory);
}

/* What a commit stores is announced in one go, so the more may be listening, the less is let in. */
static size_t room(const struct lanes *lanes)
{
    size_t most = ANNOUNCEMENTS_MAX / (lanes->connections + 1);
    if (most < CROWDED_BESIDE_PEOPLE || people_play(lanes))
        return CROWDED_BESIDE_PEOPLE;
    return most < CROWDED ? most : CROWDED;
}

static struct sender *sender_of(struct share *share, size_t offset)
{
    return (struct sender *)((char *)share - offset);
}

static bool is_light(const struct item *move)
{
    return move->weight <= LIGHT_MOVE_WEIGHT_MAX;
}

/*
 * For when there are too many prompt moves. Addresses with few connections go first, since a flood
 * needs many. Among equals, those who take their time do, since they can't fill the lane for long;
 * and then games that were under way, before those that brought the crowd.
 */
static int64_t rank_of(const struct sender *sender, int64_t now)
{
    int64_t crowd = sender->company ? *sender->company / COMPANY_STEP : 0;
    bool hurried = rate_left(leisure, sender->leisure, now) < 0;
    return (2 * crowd + hurried) * (INT64_C(1) << 44) + sender->since_ms;
}

/*
 * Moves stand in one line, in the order in which they came, one from each sender at a time. A light
 * one counts toward an outage from then, and only a prompt one can pass it, in a lane of bounded
 * width. So it is late only if all are, and no flood can make an outage of one move, or hold up an
 * honest one without an outage.
 */
static void join_movers(struct sender *sender)
{
    struct lanes *lanes = sender->lanes;
    for (struct item *move; (move = sender->moves.first) && !share_waits(&sender->move_share);) {
        int64_t now = sender->joined_ms = now_ms();
        bool prompt =
            is_light(move) && move->ahead && rate_left(players_pace, sender->pace, now) > 0;
        sender->pace = rate_charge(players_pace, sender->pace, 1, now);
        sender->leisure = rate_charge(leisure, sender->leisure, 1, now);
        move->submitted_ms = now + (is_light(move) ? 0 : HEAVY_DUE_MS);
        if (!fair_queue_add(&lanes->movers, &sender->move_share, 0, move->submitted_ms))
            refuse(sender, queue_pop(&sender->moves), no_memory);
        else if (prompt) /* without memory, it keeps its place in the line */
            fair_queue_add(&lanes->prompt, &sender->prompt_share, 0, rank_of(sender, now));
    }
}

static void leave_movers(struct sender *sender)
{
    fair_queue_remove(&sender->lanes->movers, &sender->move_share);
    fair_queue_remove(&sender->lanes->prompt, &sender->prompt_share);
}

static void admit_first_move(struct sender *sender, bool ahead)
{
    leave_movers(sender);
    /* Waiting earns no pace, or a flood would pass for prompt once it had slowed everyone down. */
    sender->pace += now_ms() - sender->joined_ms;
    sender->moves.first->ahead = ahead;
    admit(sender, queue_pop(&sender->moves));
    join_movers(sender);
    sender->relieved(sender);
}

/* Larger commits get more through, but a prompt move must wait for them. */
static bool has_room_for(const struct lanes *lanes, const struct item *move)
{
    int64_t moving = (int64_t)(lanes->in_flight - lanes->others_in_flight - lanes->ahead);
    int64_t hurry = (now_ms() - move->submitted_ms - HURRY_MS) * HURRIED_ROOM_A_MS;
    return moving < later((int64_t)room(lanes), earlier(hurry, HURRIED_ROOM));
}

static void advance_moves(struct lanes *lanes)
{
    struct share *share;
    while ((share = fair_queue_first(&lanes->prompt)) && lanes->ahead < AHEAD_MAX)
        admit_first_move(sender_of(share, offsetof(struct sender, prompt_share)), true);
    while ((share = fair_queue_first(&lanes->movers))) {
        struct sender *sender = sender_of(share, offsetof(struct sender, move_share));
        const struct item *move = sender->moves.first;
        bool ahead = move->ahead && lanes->ahead < AHEAD_MAX;
        if (!ahead && !has_room_for(lanes, move) && lanes->club)
            return;
        admit_first_move(sender, ahead);
    }
}

/* However many send at once, a tick or a timed move has little ahead of it. */
static void take_move(struct sender *sender, struct item *item)
{
    struct lanes *lanes = sender->lanes;
    struct contribution event = contribution_of(item);
    item->ahead = quotas_classify(&lanes->quotas, &event, now_ms()) == PACED_MOVE;
    queue_push(&sender->moves, item);
    join_movers(sender);
    if (fair_queue_first(&lanes->prompt) == &sender->prompt_share &&
        lanes->ahead < FIRST_AHEAD_MAX) {
        sender->moves.first->prompt = true;
        admit_first_move(sender, true);
    }
    advance_moves(lanes);
}

static struct item *take_other(struct sender *sender)
{
    struct item *item = queue_pop(&sender->others);
    sender->waiting -= item->weight;
    sender->lanes->waiting -= item->weight;
    return item;
}

static void join_queue(struct sender *sender)
{
    while (sender->others.first &&
           !fair_queue_add(&sender->lanes->senders, &sender->share, WAITING_MAX, 0))
        refuse(sender, take_other(sender), no_memory);
}

int64_t lanes_advance(struct lanes *lanes)
{
    advance_moves(lanes);
    for (struct share *share; (share = fair_queue_first(&lanes->senders));) {
        struct sender *sender = sender_of(share, offsetof(struct sender, share));
        int64_t now = now_ms();
        int64_t weight = (int64_t)sender->others.first->weight;
        int64_t lacking = weight - rate_left(budget, lanes->budget, now);
        if (lanes->club && lacking > 0)
            return lacking * BUDGET_MS;
        if (lanes->club && lanes->in_flight >= room(lanes) &&
            lanes->others_in_flight >= room(lanes) / OTHERS_PART)
            break;
        fair_queue_charge(&lanes->senders, fair_queue_take(&lanes->senders), weight);
        lanes->budget = rate_charge(budget, lanes->budget, weight, now);
        admit(sender, take_other(sender));
        join_queue(sender);
        sender->relieved(sender);
    }
    return -1;
}

static size_t weight_of(const struct event *event, size_t json_size)
{
    return 1 + json_size / WEIGHT_BYTES + event->tag_count / WEIGHT_TAGS;
}

bool lanes_take_as_move(struct lanes *lanes, const struct sender *sender, const struct event *event,
                        size_t json_size)
{
    int64_t now = now_ms();
    if (!kind_is_play(event->kind) || rate_left(waste, sender->waste, now) <= 0)
        return false;
    struct contribution move = {event->id, event->pubkey, event_subject(event), event->kind,
                                (int64_t)weight_of(event, json_size)};
    return quotas_classify(&lanes->quotas, &move, now) != NO_MOVE;
}

/* Whether an event that is no move may wait for the budget. A wide one is paid for here. */
static bool may_wait(struct sender *sender, size_t weight, size_t tags)
{
    struct lanes *lanes = sender->lanes;
    int64_t now = now_ms();
    int64_t spare = rate_left(budget, lanes->budget, now) - (int64_t)(lanes->waiting + weight);
    if (weight <= LIGHT_WEIGHT_MAX)
        return spare >= 0 || sender->waiting + weight <= WAITING_WHEN_SPENT_MAX;
    if (spare < BUDGET_BURST / 2)
        return false;
    if (tags <= NARROW_TAGS_MAX)
        return true;
    if (rate_left(wide_tags, lanes->wide_tags, now) < (int64_t)tags)
        return false;
    lanes->wide_tags = rate_charge(wide_tags, lanes->wide_tags, (int64_t)tags, now);
    return true;
}

void lanes_receive(struct lanes *lanes, struct sender *sender, struct event *event,
                   size_t json_size)
{
    size_t weight = weight_of(event, json_size);
    bool is_move = lanes_take_as_move(lanes, sender, event, json_size);
    /* Connections are free, so a new one has yet to earn its pace. */
    if (!sender->lanes) {
        sender->since_ms = now_ms();
        sender->pace = rate_charge(players_pace, 0, PACE_BURST, sender->since_ms);
        sender->leisure = rate_charge(leisure, 0, PACE_BURST, sender->since_ms);
    }
    sender->lanes = lanes;
    if (!is_move && !may_wait(sender, weight, event->tag_count)) {
        sender->answer(sender, &event->id, false,
                       "rate-limited: the relay is busy; try again later");
        return;
    }
    struct item *item = item_of_event(event, json_size);
    if (!item) {
        sender->answer(sender, &event->id, false, no_memory);
        return;
    }
    if ((is_move || event->kind == KIND_GAME_SESSION) && sender_is_idle(sender) &&
        now_ms() - sender->landed_ms >= PERSONS_PAUSE_MS)
        lanes->people_play_until_ms = now_ms() + PEOPLE_PLAY_MS;
    item->weight = weight;
    item->index = is_move ? LANE_MOVES : LANE_OTHERS;
    if (item->outcome != OUTCOME_UNDECIDED) {
        if (is_move)
            charge_waste(sender);
        pipeline_count_refusal(lanes->pipeline, item->outcome);
        refuse(sender, item, answers[item->outcome].reason);
    } else if (is_move) {
        take_move(sender, item);
    } else {
        queue_push(&sender->others, item);
        sender->waiting += weight;
        lanes->waiting += weight;
        join_queue(sender);
        lanes_advance(lanes);
    }
}

bool sender_must_wait(const struct sender *sender)
{
    return sender->moves.first || sender->waiting >= WAITING_MAX ||
           sender->in_flight >= IN_FLIGHT_MAX;
}

void sender_leave(struct sender *sender)
{
    if (sender->moves.first && fair_queue_count(&sender->lanes->movers) > FEW_MOVERS) {
        leave_movers(sender);
        while (sender->moves.first)
            free(queue_pop(&sender->moves));
    }
    if (!sender->others.first ||
        rate_left(budget, sender->lanes->budget, now_ms()) >= (int64_t)sender->lanes->waiting)
        return;
    fair_queue_remove(&sender->lanes->senders, &sender->share);
    while (sender->others.first)
        free(take_other(sender));
}
