#include "tools/demo/conversation.h"

#include "nostr/relay_message.h"
#include "validator/kinds.h"

#include <err.h>
#include <stdio.h>

enum {
    SEED = 38,     /* gives a variety of endings */
    IN_FLIGHT = 16 /* an event that waited in a queue would miss the time window */
};

bool conversation_init(struct conversation *conversation, const char *relay)
{
    struct games_options options = games_defaults();
    options.seed = SEED;
    options.games = DEMO_GAMES;
    options.false_claims = 100 / DEMO_GAMES;
    options.live = true;
    options.relay = relay;
    *conversation =
        (struct conversation){.games = games_create(&options), .verifier = verifier_create()};
    return conversation->games && conversation->verifier;
}

void conversation_finish(struct conversation *conversation)
{
    games_destroy(conversation->games);
    verifier_destroy(conversation->verifier);
    event_finish(&conversation->received);
}

static void fail(struct conversation *conversation, const char *cause, struct text detail)
{
    warnx("%s%.*s", cause, (int)detail.size, detail.bytes);
    conversation->failed = true;
}

static bool speak(void *context, struct buffer *out)
{
    struct conversation *conversation = context;
    if (!conversation->subscribing) {
        buffer_printf(out, "[\"REQ\",\"demo\",{\"kinds\":[%d,%d]}]", KIND_RESULT, KIND_LABEL);
        return conversation->subscribing = true;
    }
    if (!conversation->subscribed || conversation->all_sent ||
        conversation->sent - conversation->acknowledged >= IN_FLIGHT)
        return false;
    struct generated next;
    if (!games_next(conversation->games, &next)) {
        conversation->all_sent = true;
        if (games_failed(conversation->games))
            fail(conversation, "out of memory", text_of(""));
        return false;
    }
    if (next.expected)
        conversation->claims[conversation->claim_count++] = (struct sent_conclusion){
            next.event->id, next, strcmp(next.expected->state, "valid") == 0,
            next.expected->verdict, false};
    conversation->sent++;
    buffer_add_string(out, "[\"EVENT\",");
    event_write(next.event, out);
    buffer_add_char(out, ']');
    return true;
}

static struct text value_of(const struct event *event, const char *name)
{
    const struct tag *tag = event_tag(event, name);
    return tag ? tag_item(tag, 1) : text_of("");
}

static struct sent_conclusion *claim_named(struct conversation *conversation,
                                           const struct event *event)
{
    for (size_t i = 0; i < event->tag_count; i++) {
        struct id id;
        if (!tag_is(&event->tags[i], "e") || !id_parse(&id, tag_item(&event->tags[i], 1)))
            continue;
        for (size_t j = 0; j < conversation->claim_count; j++)
            if (id_equal(&id, &conversation->claims[j].id))
                return &conversation->claims[j];
    }
    return NULL;
}

static bool is_due(const struct sent_conclusion *claim, const struct event *event)
{
    if (!claim || claim->answered)
        return false;
    if (!claim->honest)
        return event->kind == KIND_LABEL && text_is(value_of(event, "l"), "invalid");
    /* The first `result` tag is the first seat's. */
    const struct tag *result = event_tag(event, "result");
    char share[4];
    snprintf(share, sizeof share, "%d", claim->verdict.result[SANKI_FIRST]);
    return event->kind == KIND_RESULT && result && text_is(tag_item(result, 2), share) &&
           text_is(value_of(event, "s"), sanki_status_name(claim->verdict.status));
}

static void show(struct conversation *conversation)
{
    struct event *event = &conversation->received;
    struct sent_conclusion *claim = claim_named(conversation, event);
    struct text message = value_of(event, "alt");
    struct id id;
    if (!event_hash(event, &id) ||
        !verifier_check(conversation->verifier, &id, &event->pubkey, event->sig) ||
        !is_due(claim, event)) {
        fail(conversation, "sankid published something unexpected: ", event->content);
        return;
    }
    claim->answered = true;
    conversation->answered_count++;
    char pairing[80];
    snprintf(pairing, sizeof pairing, "%s v %s", claim->about.variants[0],
             claim->about.variants[1]);
    printf("  game %d  %-17s  ", (int)claim->about.game + 1, pairing);
    if (claim->honest)
        printf("VALID    %s %d-%d\n", sanki_status_name(claim->verdict.status),
               claim->verdict.result[SANKI_FIRST], claim->verdict.result[SANKI_SECOND]);
    else
        printf("INVALID  %.*s\n", (int)message.size, message.bytes);
}

static void hear(void *context, struct text text)
{
    struct conversation *conversation = context;
    struct relay_message message = relay_message_read(text, &conversation->received);
    if (message.verb == RELAY_EOSE) {
        conversation->subscribed = true;
        printf("Playing %d signed games into it. One player will claim a win falsely.\n"
               "A subscribed client receives these results and notices:\n\n",
               DEMO_GAMES);
    } else if (message.verb == RELAY_OK && message.accepted) {
        conversation->acknowledged++;
    } else if (message.verb == RELAY_EVENT) {
        show(conversation);
    } else {
        fail(conversation, "sankid answered ", text);
    }
}

static bool is_over(const void *context)
{
    const struct conversation *conversation = context;
    return conversation->failed ||
           (conversation->all_sent && conversation->answered_count == conversation->claim_count);
}

struct talker conversation_talker(struct conversation *conversation)
{
    return (struct talker){conversation, speak, hear, is_over};
}
