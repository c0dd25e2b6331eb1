/*
 * A spectator's whole state in a story is how many of its bytes he has. A move changes only the
 * story's end, so it costs him that; and one who reads slowly skips versions, and holds no memory.
 */
#include "daemon/feed/spectators.h"

#include "base/utf8.h"
#include "daemon/feed/stories.h"
#include "daemon/feed/watch_request.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PIECE_SIZE = 16 << 10,
    PULSE_US = 2 * 1000 * 1000,
    /* What one turn of the loop queues, so that writing it holds up no move. */
    TURN_SPECTATORS = 32,
    WRITER_DELAYED_MS = 3000
};

struct viewing {
    lws_dll2_t in_audience;
    struct spectator *spectator;
    struct story *story;
    size_t sent;
    bool complete;
};

struct spectator {
    lws_dll2_t in_all, in_ready;
    struct spectators *spectators;
    struct connection *connection;
    struct viewing viewings[WATCHED_MAX]; /* those with a story are in use */
    bool owed_pulse, waits_for_room;
};

struct spectators {
    const struct feed_parts *parts;
    struct stories *stories;
    bool stopping;
    lws_dll2_owner_t all, ready;
    lws_sorted_usec_list_t turn, pulse;
    bool pulsing;
    struct buffer condition; /* the members of a pulse that take some work */
    uint64_t revision;
};

static void send_pulse(struct spectator *spectator)
{
    const struct spectators *spectators = spectator->spectators;
    char head[80];
    snprintf(head, sizeof head, "PULSE\n{\"now_ms\":%" PRId64 ",\"revision\":%" PRIu64 ",",
             clock_now().wall_ms, spectators->revision);
    struct text parts[] = {text_of(head), buffer_text(&spectators->condition), text_of("}")};
    if (!spectators->condition.failed)
        connection_send(spectator->connection, parts, COUNT_OF(parts));
    spectator->owed_pulse = false;
}

static void send_piece(struct viewing *viewing)
{
    struct text text = buffer_text(&viewing->story->text);
    struct text rest = {text.bytes + viewing->sent, text.size - viewing->sent};
    char head[120];
    snprintf(head, sizeof head, "STORY %s %zu %zu\n", id_hex(&viewing->story->id).text,
             viewing->sent, text.size);
    struct text parts[] = {text_of(head), text_whole_characters(rest, PIECE_SIZE)};
    connection_send(viewing->spectator->connection, parts, COUNT_OF(parts));
    viewing->sent += parts[1].size;
    viewing->complete = viewing->sent == text.size;
}

static bool has_room(struct spectator *spectator)
{
    spectator->waits_for_room = connection_unsent(spectator->connection) >= PIECE_SIZE;
    return !spectator->waits_for_room;
}

static void serve(struct spectator *spectator)
{
    if (spectator->owed_pulse && has_room(spectator))
        send_pulse(spectator);
    for (size_t i = 0; i < WATCHED_MAX; i++) {
        struct viewing *viewing = &spectator->viewings[i];
        if (!viewing->story || viewing->complete)
            continue;
        if (viewing->story->text.size == 0)
            story_request(viewing->story);
        else
            while (!viewing->complete && has_room(spectator))
                send_piece(viewing);
    }
}

static void take_turn(lws_sorted_usec_list_t *turn)
{
    struct spectators *spectators = lws_container_of(turn, struct spectators, turn);
    for (int served = 0; served < TURN_SPECTATORS && spectators->ready.head; served++) {
        struct spectator *next =
            lws_container_of(spectators->ready.head, struct spectator, in_ready);
        lws_dll2_remove(&next->in_ready);
        serve(next);
    }
    if (spectators->ready.head)
        lws_sul_schedule(spectators->parts->lws, 0, turn, take_turn, 1);
}

static void make_ready(struct spectator *spectator)
{
    struct spectators *spectators = spectator->spectators;
    if (spectator->in_ready.owner || spectator->waits_for_room || spectators->stopping)
        return;
    if (!spectators->ready.head)
        lws_sul_schedule(spectators->parts->lws, 0, &spectators->turn, take_turn, 1);
    lws_dll2_add_tail(&spectator->in_ready, &spectators->ready);
}

static void on_told(struct story *story, size_t kept)
{
    for (lws_dll2_t *each = story->audience.head; each; each = each->next) {
        struct viewing *viewing = lws_container_of(each, struct viewing, in_audience);
        viewing->sent = viewing->sent < kept ? viewing->sent : kept;
        viewing->complete = false;
        make_ready(viewing->spectator);
    }
}

static void describe_condition(struct spectators *spectators)
{
    struct buffer *out = &spectators->condition;
    struct status *status = spectators->parts->status.take(spectators->parts->status.context);
    bool delayed = !status || status->unreadable || status->pipeline.failure[0] ||
                   status->pipeline.busy_ms > WRITER_DELAYED_MS ||
                   stories_are_delayed(spectators->stories);
    buffer_clear(out);
    buffer_printf(out, "\"delayed\":%s,\"relays_behind\":[", delayed ? "true" : "false");
    for (size_t i = 0, listed = 0; status && i < status->relay_count; i++) {
        const struct relay_status *relay = &status->relays[i];
        if (relay->connection.state == FOLLOWER_LIVE)
            continue;
        buffer_printf(out, "%s{\"connected\":%s,\"url\":", listed++ > 0 ? "," : "",
                      relay->connection.state == FOLLOWER_CATCHING_UP ? "true" : "false");
        buffer_add_json_string(out, text_of(relay->public_url));
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
    free(status);
}

static void beat(lws_sorted_usec_list_t *pulse)
{
    struct spectators *spectators = lws_container_of(pulse, struct spectators, pulse);
    spectators->pulsing = spectators->all.count > 0 && !spectators->stopping;
    if (!spectators->pulsing)
        return;
    describe_condition(spectators);
    for (lws_dll2_t *each = spectators->all.head; each; each = each->next) {
        struct spectator *spectator = lws_container_of(each, struct spectator, in_all);
        spectator->owed_pulse = true;
        make_ready(spectator);
    }
    lws_sul_schedule(spectators->parts->lws, 0, pulse, beat, PULSE_US);
}

static struct spectator *admit(struct spectators *spectators, struct connection *connection)
{
    struct spectator *spectator = malloc(sizeof *spectator);
    if (!spectator)
        return NULL;
    *spectator =
        (struct spectator){.spectators = spectators, .connection = connection, .owed_pulse = true};
    lws_dll2_add_tail(&spectator->in_all, &spectators->all);
    if (!spectators->pulsing)
        beat(&spectators->pulse);
    return spectator;
}

static void end_viewing(struct viewing *viewing)
{
    if (!viewing->story)
        return;
    lws_dll2_remove(&viewing->in_audience);
    story_release(viewing->story);
    viewing->story = NULL;
}

static bool is_among(const struct id *id, const struct id *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (id_equal(id, &ids[i]))
            return true;
    return false;
}

/* The first id is always watched, so that nobody can keep a game's page from working. */
static void watch(struct spectator *spectator, const struct id *ids, size_t count)
{
    struct id held[WATCHED_MAX];
    size_t held_count = 0;
    for (size_t i = 0; i < WATCHED_MAX; i++) {
        struct viewing *viewing = &spectator->viewings[i];
        if (viewing->story && is_among(&viewing->story->id, ids, count))
            held[held_count++] = viewing->story->id;
        else
            end_viewing(viewing);
    }
    struct viewing *vacant = spectator->viewings;
    for (size_t i = 0; i < count; i++) {
        struct story *story = is_among(&ids[i], held, held_count)
                                  ? NULL
                                  : stories_open(spectator->spectators->stories, &ids[i], i == 0);
        if (!story)
            continue;
        while (vacant->story)
            vacant++;
        *vacant = (struct viewing){.spectator = spectator, .story = story};
        lws_dll2_add_tail(&vacant->in_audience, &story->audience);
        held[held_count++] = ids[i];
    }
    make_ready(spectator);
}

bool spectators_receive(struct spectators *spectators, struct connection *connection,
                        struct text message)
{
    struct watch_request request;
    if (!watch_request_read(&request, message))
        return false;
    if (request.fault)
        connection_reply(connection, "NOTICE", text_of(request.fault), NULL, NULL);
    else if (connection->spectator || (connection->spectator = admit(spectators, connection)))
        watch(connection->spectator, request.ids, request.count);
    else
        connection_drop(connection);
    return true;
}

void spectators_announce(struct spectators *spectators, const struct news *news)
{
    const struct id *ids = (const struct id *)news->changed.bytes;
    spectators->revision += news->judged.size > 0 || news->game_began;
    for (size_t i = 0; spectators->all.count > 0 && i < news->changed.size / sizeof *ids; i++)
        stories_touch(spectators->stories, &ids[i]);
}

void spectator_resume(struct spectator *spectator)
{
    if (spectator && spectator->waits_for_room && has_room(spectator))
        make_ready(spectator);
}

void spectator_leave(struct spectator *spectator)
{
    if (!spectator)
        return;
    for (size_t i = 0; i < WATCHED_MAX; i++)
        end_viewing(&spectator->viewings[i]);
    lws_dll2_remove(&spectator->in_all);
    lws_dll2_remove(&spectator->in_ready);
    free(spectator);
}

struct spectators *spectators_create(const struct feed_parts *parts)
{
    struct spectators *spectators = calloc(1, sizeof *spectators);
    if (!spectators || !(spectators->stories = stories_create(parts, on_told))) {
        free(spectators);
        return NULL;
    }
    spectators->parts = parts;
    return spectators;
}

void spectators_stop(struct spectators *spectators)
{
    spectators->stopping = true;
    lws_sul_cancel(&spectators->turn);
    lws_sul_cancel(&spectators->pulse);
    stories_stop(spectators->stories);
}

void spectators_destroy(struct spectators *spectators)
{
    if (!spectators)
        return;
    stories_destroy(spectators->stories);
    buffer_finish(&spectators->condition);
    free(spectators);
}
