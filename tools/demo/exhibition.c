#include "tools/demo/exhibition.h"

#include "base/clock.h"
#include "nostr/relay_message.h"
#include "validator/kinds.h"

#include <cJSON.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BANK_SECONDS = 600,
    WATCHED_SEED = 3,
    WATCHED_MOVES = 6,
    WATCHED_MOVE_MS = 600,
    ENDLESS_SEED = 5,
    ENDLESS_GAMES = 10000,
    ENDLESS_AT_ONCE = 3,
    ENDLESS_PLAYERS = 8,
    ENDLESS_MOVE_MS = 700
};

bool exhibition_init(struct exhibition *exhibition, const char *relay, bool watched)
{
    struct games_options options = games_defaults();
    options.seed = watched ? WATCHED_SEED : ENDLESS_SEED;
    options.games = watched ? 1 : ENDLESS_GAMES;
    options.interleaved = ENDLESS_AT_ONCE;
    options.players = ENDLESS_PLAYERS;
    options.live = true;
    options.live_bank = BANK_SECONDS;
    options.relay = relay;
    *exhibition = (struct exhibition){.games = games_create(&options), .watched = watched};
    return exhibition->games;
}

void exhibition_finish(struct exhibition *exhibition)
{
    games_destroy(exhibition->games);
    buffer_finish(&exhibition->story);
}

static bool speak(void *context, struct buffer *out)
{
    struct exhibition *exhibition = context;
    struct generated next;
    if (exhibition->owes_watch) {
        buffer_printf(out, "[\"WATCH\",\"%s\"]", id_hex(&exhibition->session).text);
        exhibition->owes_watch = false;
        return true;
    }
    int64_t now = clock_now().monotonic_ms;
    if (exhibition->awaits_ok || now < exhibition->next_move_ms ||
        (exhibition->watched && exhibition->moves_sent == WATCHED_MOVES) ||
        !games_next(exhibition->games, &next))
        return false;
    if (next.event->kind == KIND_PLY) {
        exhibition->moves_sent++;
        exhibition->next_move_ms = now + (exhibition->watched ? WATCHED_MOVE_MS : ENDLESS_MOVE_MS);
    } else if (next.event->kind == KIND_GAME_SESSION && exhibition->watched) {
        exhibition->session = next.event->id;
        exhibition->owes_watch = true;
        printf("\nNow a game of %s v %s is played. A spectator sees each move, and the clocks:\n\n",
               next.variants[0], next.variants[1]);
    }
    buffer_add_string(out, "[\"EVENT\",");
    event_write(next.event, out);
    buffer_add_char(out, ']');
    return exhibition->awaits_ok = true;
}

static void print_new_moves(struct exhibition *exhibition)
{
    cJSON *story = cJSON_Parse(buffer_string(&exhibition->story));
    const cJSON *moves = cJSON_GetObjectItem(story, "half_moves");
    for (const cJSON *move; (move = cJSON_GetArrayItem(moves, exhibition->moves_seen));) {
        const cJSON *clocks = cJSON_GetObjectItem(cJSON_GetObjectItem(move, "position"), "clocks");
        int first = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(clocks, "first"));
        int second = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(clocks, "second"));
        int slot = exhibition->moves_seen++;
        printf("  %d%-3s %-8s  %2d:%02d  %2d:%02d\n", slot / 2 + 1, slot % 2 ? "..." : ".",
               cJSON_GetStringValue(cJSON_GetObjectItem(move, "notation")), first / 60, first % 60,
               second / 60, second % 60);
    }
    cJSON_Delete(story);
}

/* "STORY id offset size", and on the next line the story from that offset on. */
static void take_piece(struct exhibition *exhibition, struct text message)
{
    const char *line_end = memchr(message.bytes, '\n', message.size);
    if (!line_end)
        return;
    char *number_end;
    size_t offset =
        strtoul(message.bytes + strlen("STORY ") + 2 * sizeof(struct id), &number_end, 10);
    size_t size = strtoul(number_end, NULL, 10);
    if (offset < exhibition->story.size)
        exhibition->story.size = offset;
    buffer_add(&exhibition->story, line_end + 1,
               (size_t)(message.bytes + message.size - line_end - 1));
    if (exhibition->story.size == size)
        print_new_moves(exhibition);
}

static void hear(void *context, struct text text)
{
    struct exhibition *exhibition = context;
    struct event unused = {0};
    if (text_starts(text, "STORY ")) {
        take_piece(exhibition, text);
    } else if (!text_starts(text, "PULSE")) {
        struct relay_message message = relay_message_read(text, &unused);
        exhibition->awaits_ok = false;
        exhibition->failed = message.verb != RELAY_OK || !message.accepted;
        if (exhibition->failed)
            warnx("sankid answered %.*s", (int)text.size, text.bytes);
    }
    event_finish(&unused);
}

static bool is_over(const void *context)
{
    const struct exhibition *exhibition = context;
    return exhibition->failed || exhibition->moves_seen == WATCHED_MOVES;
}

struct talker exhibition_talker(struct exhibition *exhibition)
{
    return (struct talker){exhibition, speak, hear, is_over};
}
