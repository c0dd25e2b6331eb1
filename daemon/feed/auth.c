#include "daemon/feed/auth.h"

#include "daemon/feed/connection.h"
#include "validator/kinds.h"

#include <stdlib.h>
#include <sys/random.h>

enum {
    FRESH_SECONDS = 600
};

struct credentials {
    struct id challenge;
    struct id keys[KEYS_AUTHENTICATED_MAX];
    size_t count; /* ever accepted */
};

static bool is_authenticated(const struct credentials *credentials, const struct id *pubkey)
{
    for (size_t i = 0; credentials && i < credentials->count && i < KEYS_AUTHENTICATED_MAX; i++)
        if (id_equal(&credentials->keys[i], pubkey))
            return true;
    return false;
}

static bool challenge(struct connection *connection)
{
    struct id random;
    if (connection->credentials)
        return true;
    if (getrandom(&random, sizeof random, 0) != sizeof random ||
        !(connection->credentials = calloc(1, sizeof *connection->credentials)))
        return false;
    connection->credentials->challenge = random;
    connection_reply(connection, "AUTH", text_of(id_hex(&random).text), NULL, NULL);
    return true;
}

bool auth_permits(struct connection *connection, const struct event *event)
{
    if (!event_tag(event, "-") || is_authenticated(connection->credentials, &event->pubkey))
        return true;
    connection->sender.answer(&connection->sender, &event->id, false,
                              challenge(connection)
                                  ? "auth-required: only its author may publish this event"
                                  : "error: out of memory");
    return false;
}

static struct text value_of(const struct event *event, const char *name)
{
    const struct tag *tag = event_tag(event, name);
    return tag ? tag_item(tag, 1) : text_of("");
}

static const char *fault_of(const struct connection *connection, struct event *event)
{
    const struct feed *feed = connection->feed;
    uint64_t now = (uint64_t)clock_now().wall_ms / 1000;
    struct relay_url url;
    struct id id;
    if (event->kind != KIND_AUTHENTICATION)
        return "invalid: AUTH takes an event of kind 22242";
    if (!connection->credentials ||
        !text_is(value_of(event, "challenge"), id_hex(&connection->credentials->challenge).text))
        return "invalid: that is not this connection's challenge";
    if (!relay_url_parse(&url, value_of(event, "relay")) ||
        strcmp(url.name, feed->parts.config->public_url.name) != 0)
        return "invalid: the relay tag is not this relay's public URL";
    if (event->created_at > now + FRESH_SECONDS || event->created_at + FRESH_SECONDS < now)
        return "invalid: created_at is not within ten minutes of now";
    if (!event_hash(event, &id) || !id_equal(&id, &event->id) ||
        !verifier_check(feed->verifier, &id, &event->pubkey, event->sig))
        return "invalid: the id or the signature is wrong";
    return NULL;
}

void auth_receive(struct connection *connection, struct event *event)
{
    struct credentials *credentials = connection->credentials;
    const char *fault = fault_of(connection, event);
    if (!fault && !is_authenticated(credentials, &event->pubkey))
        credentials->keys[credentials->count++ % KEYS_AUTHENTICATED_MAX] = event->pubkey;
    connection->sender.answer(&connection->sender, &event->id, !fault, fault ? fault : "");
}
