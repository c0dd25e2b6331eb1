#include "daemon/feed/messages.h"

#include "daemon/feed/auth.h"
#include "daemon/feed/connection.h"
#include "daemon/feed/spectators.h"
#include "daemon/feed/subscriptions.h"

#include <stdio.h>

/* Answers in the form that the sender waits for, if the message says enough for that. */
static void refuse(struct connection *connection, const struct client_message *message,
                   const char *fault, enum outcome outcome)
{
    char reason[200];
    bool ours = fault == event_out_of_memory;
    snprintf(reason, sizeof reason, "%s: %s", ours ? "error" : "invalid", fault);
    if (message->verb == CLIENT_EVENT && !ours)
        admission_count_refusal(connection->sender.admission, outcome);

    if (!message->name.bytes || message->verb == CLIENT_CLOSE)
        connection_reply(connection, "NOTICE", text_of(reason), NULL, NULL);
    else if (message->verb == CLIENT_EVENT || message->verb == CLIENT_AUTH)
        connection_reply(connection, "OK", message->name, "false", reason);
    else
        subscriptions_refuse(connection, message->name, reason);
}

static void take_event(struct connection *connection, struct client_message *message)
{
    if (!admission_is_open(connection->sender.admission) ||
        auth_permits(connection, &message->event))
        admission_receive(&connection->sender, &message->event, message->event_size);
}

static void answer(struct connection *connection, struct text text)
{
    struct client_message *message = &connection->feed->message;
    if (spectators_receive(connection->feed->spectators, connection, text))
        return;
    if (!client_message_read(message, text))
        refuse(connection, message, message->error, OUTCOME_MALFORMED);
    else if (message->verb == CLIENT_EVENT)
        take_event(connection, message);
    else if (message->verb == CLIENT_AUTH)
        auth_receive(connection, &message->event);
    else if (message->verb == CLIENT_CLOSE)
        subscriptions_close(connection, message->name);
    else
        subscriptions_open(connection, message, text.size);
}

static void refuse_too_long(struct connection *connection)
{
    struct client_message *message = &connection->feed->message;
    char fault[64];
    snprintf(fault, sizeof fault, "the message is longer than %d bytes", MESSAGE_SIZE_MAX);
    /* Its beginning is read only to learn what to name in the refusal. */
    client_message_read(message, buffer_text(&connection->in));
    refuse(connection, message, fault, OUTCOME_OVERSIZED);
}

void messages_receive(struct connection *connection, struct text piece, bool last)
{
    struct buffer *in = &connection->in;
    if (connection->discarding || connection->doomed) {
        connection->discarding = !last;
        return;
    }
    if (last && in->size == 0) {
        answer(connection, piece);
        return;
    }
    buffer_add(in, piece.bytes, piece.size);
    if (in->failed) {
        connection_drop(connection);
    } else if (in->size > MESSAGE_SIZE_MAX) {
        refuse_too_long(connection);
        connection->discarding = !last;
    } else if (last) {
        answer(connection, buffer_text(in));
    } else {
        return;
    }
    buffer_finish(in);
}
