#include "daemon/follow/auth.h"

#include "daemon/follow/bounds.h"
#include "validator/kinds.h"

#include <stdlib.h>

enum {
    /* A relay that challenges every request must not keep us starting over. */
    CHANGES_MAX = 5,
    CHANGES_FORGOTTEN_AFTER = 600000
};

struct auth {
    struct upstream *upstream;
    struct timers *timers;
    struct complaints *complaints;
    const struct signer *signer;
    const struct relay_url *url, *public_url;

    char challenge[CHALLENGE_MAX + 1];
    bool by_url;
    bool unanswered;
    struct id answer;
    int64_t answer_by;

    bool changing;
    unsigned changes;
    int64_t challenged_ms, resume_ms;
};

struct auth *auth_create(struct upstream *upstream, struct timers *timers,
                         struct complaints *complaints, const struct signer *signer,
                         const struct relay_url *url, const struct relay_url *public_url)
{
    struct auth *auth = malloc(sizeof *auth);
    if (auth)
        *auth = (struct auth){upstream, timers, complaints, signer, url, .public_url = public_url};
    return auth;
}

void auth_destroy(struct auth *auth)
{
    free(auth);
}

void auth_reset(struct auth *auth)
{
    auth->changing = auth->unanswered = false;
    auth->changes = 0;
}

static void answer(struct auth *auth)
{
    struct event event = {.kind = KIND_AUTHENTICATION,
                          .created_at = (uint64_t)timers_relay_time(auth->timers)};
    event_begin(&event);
    event_add_tag(&event, "relay", (auth->by_url ? auth->url : auth->public_url)->name, NULL);
    event_add_tag(&event, "challenge", auth->challenge, NULL);
    auth->answer = upstream_send_signed(auth->upstream, "AUTH", &event, "", auth->signer);
    auth->unanswered = true;
}

static void begin_change(struct auth *auth)
{
    if (auth->changing || auth->changes == CHANGES_MAX)
        return;
    auth->changing = true;
    auth->answer_by = timers_attentive_ms(auth->timers) + AUTH_TIMEOUT;
    auth->resume_ms = auth->changes > 0 ? timers_retry_at(auth->timers, auth->changes - 1) : 0;
    auth->changes++;
}

void auth_take_challenge(struct auth *auth, const struct relay_message *message)
{
    if (message->text.raw.size > CHALLENGE_MAX) {
        complain(auth->complaints, HINDERS_NOTHING, "its NIP-42 challenge is too long",
                 text_of(""));
        return;
    }
    if (auth->timers->now.monotonic_ms - auth->challenged_ms > CHANGES_FORGOTTEN_AFTER)
        auth->changes = 0;
    auth->challenged_ms = auth->timers->now.monotonic_ms;
    auth->challenge[json_unescape(auth->challenge, message->text)] = '\0';
    auth->by_url = false;
    begin_change(auth);
    answer(auth);
}

bool auth_take_ok(struct auth *auth, const struct id *id, const struct relay_message *message)
{
    if (!auth->unanswered || !id_equal(id, &auth->answer))
        return false;
    auth->unanswered = false;
    if (message->accepted) {
        begin_change(auth); /* again, if we had given up waiting */
    } else if (!auth->by_url && strcmp(auth->url->name, auth->public_url->name) != 0) {
        /* It may know itself only by the address at which we reach it. */
        auth->by_url = true;
        answer(auth);
    } else {
        complain(auth->complaints, HINDERS_NOTHING, "it refused our key (NIP-42)",
                 message->text.raw);
    }
    timers_wake(auth->timers);
    return true;
}

enum access auth_tick(struct auth *auth)
{
    if (!auth->changing)
        return ACCESS_STEADY;
    if ((auth->unanswered && !timers_overdue(auth->timers, auth->answer_by)) ||
        !timers_reached(auth->timers, auth->resume_ms))
        return ACCESS_CHANGING;
    auth->changing = false;
    return ACCESS_CHANGED;
}
