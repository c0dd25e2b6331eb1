#include "daemon/feed/messages.h"

#include "daemon/feed/auth.h"
#include "daemon/feed/connection.h"
#include "daemon/feed/reconciliation.h"
#include "daemon/feed/spectators.h"
#include "daemon/feed/subscriptions.h"

#include <stdio.h>

enum {
    /* A Ply is longer, for its id, key and signature alone. */
    MOVE_SIZE_MIN = 300,
    /* Of one read, so that it is cheap. Further events wait for the connection's turn. */
    EVENTS_LOOKED_AT_MAX = 4,
    /* With more turns waiting, a client that has left has none. */
    FEW_TURNS = 256
};

static const char crowded[] = "too many long messages at once; try again";

/* Answers in the form that the sender waits for, if the message says enough for that. */
static void refuse(struct connection *connection, const struct client_message *message,
                   const char *fault, enum outcome outcome)
{
    char reason[200];
    bool ours = fault == event_out_of_memory || fault == crowded;
    snprintf(reason, sizeof reason, "%s: %s",
             fault == crowded ? "rate-limited"
             : ours           ? "error"
                              : "invalid",
             fault);
    if (message->verb == CLIENT_EVENT && !ours)
        admission_count_refusal(connection->sender.admission, outcome);

    if (!message->name.bytes || message->verb == CLIENT_CLOSE)
        connection_reply(connection, "NOTICE", text_of(reason), NULL, NULL);
    else if (message->verb == CLIENT_EVENT || message->verb == CLIENT_AUTH)
        connection_reply(connection, "OK", message->name, "false", reason);
    else if (client_verb_reconciles(message->verb))
        reconciliation_refuse(connection, message->name, reason);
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
    if (connection_open(connection) &&
        spectators_receive(connection->feed->spectators, connection, text))
        return;
    if (!client_message_read(message, text))
        refuse(connection, message, message->error, OUTCOME_MALFORMED);
    else if (message->verb == CLIENT_EVENT)
        take_event(connection, message);
    else if (!connection_open(connection))
        return;
    else if (message->verb == CLIENT_AUTH)
        auth_receive(connection, &message->event);
    else if (message->verb == CLIENT_CLOSE)
        subscriptions_close(connection, message->name);
    else if (client_verb_reconciles(message->verb))
        reconciliation_receive(connection, message);
    else
        subscriptions_open(connection, message, text.size);
}

static bool may_be_move(struct text text)
{
    return text.size >= MOVE_SIZE_MIN && text.size <= SHORT_MESSAGE_MAX &&
           memmem(text.bytes, 16, "EVENT", 5);
}

/* A move passes the connection's own waiting messages, unless it may need an AUTH among them. */
static bool answer_move(struct connection *connection, struct text text)
{
    struct client_message *message = &connection->feed->message;
    if (!client_message_read(message, text) || message->verb != CLIENT_EVENT ||
        (connection->messages.size > 0 && event_tag(&message->event, "-")) ||
        !admission_takes_as_move(&connection->sender, &message->event, message->event_size))
        return false;
    take_event(connection, message);
    return true;
}

static void recount(struct connection *connection)
{
    size_t bytes = connection->in.capacity + connection->messages.capacity;
    connection->feed->message_bytes += bytes - connection->message_bytes;
    connection->message_bytes = bytes;
}

static void end_unfinished(struct connection *connection)
{
    buffer_finish(&connection->in);
    lws_dll2_remove(&connection->unfinished);
    recount(connection);
}

static void refuse_unfinished(struct connection *connection, const char *fault)
{
    struct client_message *message = &connection->feed->message;
    /* It is read only to learn what to name in the refusal. */
    struct id_hex id;
    if (client_message_read(message, buffer_text(&connection->in)) && !message->name.bytes) {
        id = id_hex(&message->event.id);
        message->name = text_of(id.text);
    }
    refuse(connection, message, fault, OUTCOME_OVERSIZED);
    end_unfinished(connection);
}

/* False when the message was refused, or lost. */
static bool add_piece(struct connection *connection, struct text piece, bool last)
{
    struct feed *feed = connection->feed;
    struct buffer *in = &connection->in;
    buffer_add(in, piece.bytes, piece.size);
    recount(connection);
    if (in->failed) {
        connection_drop(connection);
        return false;
    }
    /* Of one that is too long, more is kept, to find its id, which many clients put last. */
    if (in->size > MESSAGE_SIZE_MAX &&
        (last || in->size > 2 * MESSAGE_SIZE_MAX - SHORT_MESSAGE_MAX)) {
        char fault[64];
        snprintf(fault, sizeof fault, "the message is longer than %d bytes", MESSAGE_SIZE_MAX);
        refuse_unfinished(connection, fault);
        connection->discarding = !last;
        return false;
    }
    if (in->size <= SHORT_MESSAGE_MAX)
        return true;
    if (lws_dll2_is_detached(&connection->unfinished))
        lws_dll2_add_tail(&connection->unfinished, &feed->unfinished);
    while (feed->message_bytes > MESSAGE_BYTES_TOTAL_MAX && in->size > 0) {
        struct connection *oldest =
            lws_container_of(feed->unfinished.head, struct connection, unfinished);
        refuse_unfinished(oldest, crowded);
        oldest->discarding = oldest != connection || !last;
    }
    return in->size > 0;
}

static void keep_for_later(struct connection *connection, struct text text)
{
    /* An empty message is kept as a space, which is as wrong, since a size of zero means none. */
    text = text.size > 0 ? text : text_of(" ");
    if (!buffer_room(&connection->messages, sizeof text.size + text.size)) {
        connection_drop(connection);
        return;
    }
    buffer_add(&connection->messages, &text.size, sizeof text.size);
    buffer_add(&connection->messages, text.bytes, text.size);
    recount(connection);
}

static void take_message(struct connection *connection, struct text text, int *looked_at)
{
    if (!may_be_move(text) || ++*looked_at > EVENTS_LOOKED_AT_MAX || !answer_move(connection, text))
        keep_for_later(connection, text);
}

static void take_piece(struct connection *connection, struct text piece, bool last, int *looked_at)
{
    if (connection->discarding) {
        connection->discarding = !last;
    } else if (last && connection->in.size == 0) {
        take_message(connection, piece, looked_at);
    } else if (add_piece(connection, piece, last) && last) {
        take_message(connection, buffer_text(&connection->in), looked_at);
        end_unfinished(connection);
    }
}

static void say_goodbye(struct connection *connection, struct text status)
{
    connection_send_frame(connection, OPCODE_CLOSE, &status, 1);
    if (connection_open(connection))
        connection_flush(connection);
    connection_drop(connection);
}

void messages_receive(struct connection *connection, char *bytes, size_t size)
{
    static const struct text normal_closure = {"\x03\xe8", 2}; /* 1000 */
    static const struct text protocol_error = {"\x03\xea", 2}; /* 1002 */
    int looked_at = 0;
    for (const char *end = bytes + size; bytes < end && connection_open(connection);) {
        struct piece piece = frames_read(&connection->frames, &bytes, end);
        if (piece.type == PIECE_BROKEN)
            say_goodbye(connection, protocol_error);
        else if (piece.type == PIECE_OF_MESSAGE || piece.type == PIECE_ENDS_MESSAGE)
            take_piece(connection, piece.text, piece.type == PIECE_ENDS_MESSAGE, &looked_at);
        else if (piece.type == PIECE_NONE)
            return;
        else if (piece.opcode == OPCODE_PING)
            connection_send_frame(connection, OPCODE_PONG, &piece.text, 1);
        else if (piece.opcode == OPCODE_PONG)
            connection->quiet_seconds = 0;
        else
            say_goodbye(connection, normal_closure);
    }
}

size_t messages_next_size(const struct connection *connection)
{
    size_t size = 0;
    if (connection->messages.size > 0)
        memcpy(&size, connection->messages.bytes + connection->messages_taken, sizeof size);
    return size;
}

static void end_waiting(struct connection *connection)
{
    buffer_finish(&connection->messages);
    connection->messages_taken = 0;
    recount(connection);
}

void messages_answer_next(struct connection *connection)
{
    struct buffer *messages = &connection->messages;
    size_t size = messages_next_size(connection);
    const char *bytes = messages->bytes + connection->messages_taken + sizeof size;
    connection->messages_taken += sizeof size + size;
    answer(connection, (struct text){bytes, size});
    if (connection->messages_taken == messages->size)
        end_waiting(connection);
}

void messages_end(struct connection *connection)
{
    end_unfinished(connection);
    if (fair_queue_count(&connection->feed->turns[LINE_PLAYERS]) +
            fair_queue_count(&connection->feed->turns[LINE_OTHERS]) >
        FEW_TURNS)
        end_waiting(connection);
}
