/* NIP-42. We answer every challenge, since a relay may hide events without saying why. */
#include "daemon/follow/state.h"

enum {
    KIND_AUTHENTICATION = 22242
};

static void answer(struct follower *follower)
{
    struct event *event = &follower->event;
    const struct relay_url *url = follower->auth_by_url ? &follower->url : &follower->public_url;
    event_begin(event);
    event->kind = KIND_AUTHENTICATION;
    event->created_at = (uint64_t)follower_time(follower);
    event_add_tag(event, "relay", url->name, NULL);
    event_add_tag(event, "challenge", follower->challenge, NULL);
    bool made = event_end(event, text_of("")) && signer_sign(follower->signer, event);
    struct buffer *out = follower_begin_message(follower, "AUTH");
    if (made)
        event_write(event, out);
    out->failed |= !made;
    follower->auth_id = event->id;
    follower_send(follower);
}

void auth_challenge(struct follower *follower, const struct relay_message *message)
{
    if (message->text.raw.size > CHALLENGE_MAX) {
        follower_complain(follower, "its NIP-42 challenge is too long", text_of(""));
        return;
    }
    follower->challenge[json_unescape(follower->challenge, message->text)] = '\0';
    follower->auth_by_url = false;
    answer(follower);
}

bool auth_take_ok(struct follower *follower, const struct id *id,
                  const struct relay_message *message)
{
    if (!id_equal(id, &follower->auth_id))
        return false;
    follower->auth_id = (struct id){0};
    if (message->accepted) {
        follower->queries_from = follower->live.due_ms = 0;
        follower_due(follower, 0);
    } else if (!follower->auth_by_url &&
               strcmp(follower->url.name, follower->public_url.name) != 0) {
        /* It may know itself only by the address at which we reach it. */
        follower->auth_by_url = true;
        answer(follower);
    } else {
        follower_complain(follower, "it refused our key (NIP-42)", message->text.raw);
    }
    return true;
}
