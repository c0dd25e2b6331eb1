/* Takes each message to the part that waits for it. */
#include "daemon/follow/state.h"

static bool deliver(struct follower *follower, const struct relay_message *message)
{
    if (follower->live.state != LIVE_CLOSED && text_is(message->subject, follower->live.name)) {
        live_receive(follower, message);
        return true;
    }
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        struct query *query = follower_query(follower, i);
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
        struct query *query = follower_query(follower, i);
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
    follower_set_time(follower, now);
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
    connection_hear(follower);
}
