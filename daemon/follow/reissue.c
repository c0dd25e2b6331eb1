/*
 * Signs one of our events again, with proof of work or today's date. The reissue is stored before
 * it is sent, so that a restart sends the same event and a retraction can name it.
 */
#include "daemon/follow/state.h"

#include <stdio.h>

enum {
    HASHES_A_TICK = 256 /* about a millisecond */
};

void reissue_close(struct follower *follower)
{
    struct sender *sender = &follower->sender;
    query_finish(follower, &sender->query);
    event_finish(&sender->draft);
    sender->reissuing = NULL;
    sender->mining = false;
}

static void end(struct follower *follower, enum outbox_fate how)
{
    sender_record(follower, follower->sender.reissuing, how);
    reissue_close(follower);
    follower_due(follower, 0);
}

static void copy_tags_but_nonce(struct event *draft, const struct event *event)
{
    for (const struct tag *tag = event->tags; tag < event->tags + event->tag_count; tag++) {
        if (tag_is(tag, "nonce"))
            continue;
        event_open_tag(draft);
        for (size_t i = 0; i < tag->count; i++)
            event_add_item(draft, tag->items[i]);
    }
}

static bool make_draft(struct follower *follower)
{
    struct flight *flight = follower->sender.reissuing;
    struct event *draft = &follower->sender.draft;
    struct event *event = &follower->event;
    store_begin_reading(follower->store);
    bool found = store_load_delivery(follower->store, follower->relay, flight->turn.event, event);
    if (!store_commit(follower->store) || !found)
        return false;

    event_begin(draft);
    draft->kind = event->kind;
    draft->pubkey = *signer_pubkey(follower->signer);
    draft->created_at = event->created_at;
    /* Our reading of its clock is up to a second behind. */
    uint64_t fresh = (uint64_t)follower_time(follower) + 1;
    if (flight->state == FLIGHT_STALE && fresh > draft->created_at)
        draft->created_at = fresh;
    copy_tags_but_nonce(draft, event);
    char target[12];
    flight->work = sender_difficulty(follower);
    snprintf(target, sizeof target, "%u", flight->work);
    if (flight->work > 0)
        event_add_tag(draft, "nonce", "1000000000", target, NULL);
    return event_end(draft, event->content);
}

/* Counts in place. Ten digits outlast any difficulty that we take on. */
static void next_nonce(struct event *draft)
{
    struct text counter = draft->tags[draft->tag_count - 1].items[1];
    char *digits = draft->strings.bytes + (counter.bytes - draft->strings.bytes);
    for (size_t i = counter.size; i-- > 0 && ++digits[i] > '9';)
        digits[i] = '0';
}

static void mine(struct follower *follower)
{
    struct event *draft = &follower->sender.draft;
    follower_due(follower, 0);
    for (int turn = 0; turn < HASHES_A_TICK; turn++) {
        if (!event_hash(draft, &draft->id)) {
            end(follower, OUTBOX_POSTPONED);
            return;
        }
        if (id_leading_zero_bits(&draft->id) >= follower->sender.reissuing->work) {
            end(follower,
                signer_sign(follower->signer, draft) ? OUTBOX_REISSUED : OUTBOX_POSTPONED);
            return;
        }
        next_nonce(draft);
    }
}

/* An earlier try may have been stored with its OK lost, and a second date would publish twice. */
static void ask_whether_held(struct follower *follower)
{
    struct query *query = &follower->sender.query;
    struct part part = {.selection.until = FOREVER};
    query_begin(follower, query, follower_time(follower));
    query->collects = query->only_looks = true;
    buffer_add(&query->pool, &follower->sender.reissuing->id, sizeof(struct id));
    part.selection.lists[LIST_IDS] = slice_close(&query->pool, 0);
    query_add(query, part);
    query_resume(follower, query);
}

static struct flight *next_flight(struct sender *sender)
{
    struct flight *first = NULL;
    for (struct flight *flight = sender->flights; flight < sender->flights + DELIVERIES_IN_FLIGHT;
         flight++)
        if ((flight->state == FLIGHT_STALE || flight->state == FLIGHT_UNMINED) &&
            (!first || flight->order < first->order))
            first = flight;
    return first;
}

void reissue_tick(struct follower *follower)
{
    struct sender *sender = &follower->sender;
    const struct query *query = &sender->query;
    if (!sender->reissuing) {
        if (!(sender->reissuing = next_flight(sender)))
            return;
        if (sender->reissuing->state == FLIGHT_STALE)
            ask_whether_held(follower);
    }
    if (query->state == QUERY_READY || query_waits(query))
        return;
    if (query->found.size > 0)
        end(follower, OUTBOX_ACCEPTED);
    else if (sender->mining ||
             (sender->mining = query->state != QUERY_FAILED && !query->cut && make_draft(follower)))
        mine(follower);
    else
        end(follower, OUTBOX_POSTPONED);
}
