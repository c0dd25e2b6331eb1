/* Prints seeded ABI requests: generate positions|setups|sessions|games|largest SEED COUNT */
#include "base/buffer.h"
#include "tests/optional/differential/player.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    START = 1800000000,
    HALF_MOVES_MAX = 600
};

/* The two players come first, by seat. */
enum key {
    STRANGER = 2,
    TIMESTAMPER,
    SESSION,
    KEYS
};

struct script {
    struct player player;
    struct id keys[KEYS];
    bool attested;
    unsigned noise; /* in a hundred half-moves, how many get rivals */
    struct buffer plies, attestations, line;
};

static void print_line(struct buffer *line)
{
    buffer_add_string(line, "}\n");
    fwrite(line->bytes, 1, line->size, stdout);
    buffer_clear(line);
}

static void print_apply(struct buffer *line, const char *feen, const char *content)
{
    buffer_printf(line, "{\"op\":\"apply\",\"position\":\"%s\",\"move\":", feen);
    buffer_add_json_string(line, text_of(content));
    print_line(line);
}

/* `apply` might admit what `legal_moves` doesn't list, so try each piece on every square. */
static void print_sweep(struct script *script, const char *feen)
{
    struct player *player = &script->player;
    struct sanki_piece pieces[SANKI_PIECES_MAX];
    char content[SANKI_MOVE_SIZE];
    for (size_t i = sanki_position_pieces(&player->position, pieces); i-- > 0;) {
        unsigned from = pieces[i].square;
        for (unsigned to = 0; to < 64 && pieces[i].holder == sanki_position_turn(&player->position);
             to++) {
            player_spell(player, from, to, from == SANKI_HAND || roll(player, 5) == 0, content);
            print_apply(&script->line, feen, content);
        }
    }
}

static unsigned print_game_positions(struct script *script, bool scattered, unsigned most)
{
    struct player *player = &script->player;
    char feen[SANKI_FEEN_SIZE];
    char guess[SANKI_MOVE_SIZE];
    struct sanki_move move;
    unsigned count = 0;
    player_start(player, roll(player, 3) ? TACTICIAN : BRAWLER, feen);
    if (scattered)
        player_scatter(player);
    for (unsigned length = scattered         ? 4
                           : roll(player, 3) ? 60
                                             : 400;
         count < length && count < most;) {
        count++;
        sanki_position_write(&player->position, feen);
        buffer_printf(&script->line, "{\"op\":\"legal_moves\",\"position\":\"%s\"", feen);
        print_line(&script->line);
        player_guess(player, guess);
        if (roll(player, 8) == 0)
            print_apply(&script->line, feen, guess);
        if (sanki_classify(&player->position) != SANKI_ONGOING || !player_choose(player, &move))
            break;
        print_apply(&script->line, feen, move.content);
        player_spell(player, move.from, move.to, roll(player, 8), guess);
        if (player->chose_rarity || roll(player, 16) == 0)
            print_apply(&script->line, feen, guess);
        if (roll(player, player->chose_rarity ? 1000 : 10000) == 0)
            print_sweep(script, feen);
        player_play(player, &move);
    }
    return count;
}

static struct id random_id(struct script *script)
{
    struct id id;
    for (size_t i = 0; i < sizeof id.bytes; i++)
        id.bytes[i] = (uint8_t)roll(&script->player, 256);
    return id;
}

static bool mishap(struct script *script)
{
    return roll(&script->player, 4000) < script->noise;
}

/* Opens the next object of a list, up to its signer. */
static struct id open_event(struct script *script, struct buffer *out, unsigned signer)
{
    struct id id = random_id(script);
    buffer_printf(out, "%s{\"id\":\"%s\",\"signer\":\"%s\"", out->size ? "," : "", id_hex(&id).text,
                  id_hex(&script->keys[mishap(script) ? STRANGER : signer]).text);
    return id;
}

static void attest(struct script *script, const struct id *id, unsigned timing)
{
    open_event(script, &script->attestations, TIMESTAMPER);
    buffer_printf(&script->attestations, ",\"attests\":\"%s\",\"created_at\":%u}", id_hex(id).text,
                  timing);
}

static void open_timed(struct script *script, struct buffer *out, unsigned seat, unsigned timing)
{
    struct id id = open_event(script, out, seat);
    if (mishap(script))
        attest(script, &id, timing + roll(&script->player, 9) - 3);
    if (script->attested)
        attest(script, &id, timing);
    buffer_printf(out, ",\"session\":\"%s\",\"created_at\":%u",
                  id_hex(&script->keys[mishap(script) ? STRANGER : SESSION]).text,
                  script->attested ? START + roll(&script->player, 999) : timing);
}

static void add_ply(struct script *script, unsigned slot, const char *content, unsigned timing)
{
    open_timed(script, &script->plies, slot % 2, timing);
    buffer_printf(&script->plies, ",\"step\":%u,\"draw\":%s,\"content\":", slot / 2 + 1,
                  roll(&script->player, 8) ? "false" : "true");
    buffer_add_json_string(&script->plies, text_of(content));
    buffer_add_char(&script->plies, '}');
}

/* Copies, respellings, junk and other moves, on both sides of the boundary and around the cap. */
static void add_rivals(struct script *script, unsigned slot, const char *chosen, unsigned boundary)
{
    struct player *player = &script->player;
    char content[2 * SANKI_MOVE_SIZE] = "junk";
    struct sanki_move other;
    for (unsigned left = 1 + roll(player, roll(player, 3) ? 4 : 30); left > 0; left--) {
        unsigned kind = roll(player, 40);
        if (kind < 22)
            player_guess(player, content);
        else if (kind < 26)
            snprintf(content, sizeof content, "%s%.*s", chosen, (int)roll(player, 3), "  ");
        else if (kind < 30)
            snprintf(content, sizeof content, "%.*s", (int)roll(player, 12), chosen);
        else if (kind == 30 && player_choose(player, &other))
            snprintf(content, sizeof content, "%s", other.content);
        add_ply(script, slot, content, boundary + roll(player, 7) - 3);
    }
}

static void start_session(struct script *script, enum temper temper, const char *time_control)
{
    char feen[SANKI_FEEN_SIZE];
    const struct id *keys = script->keys;
    for (size_t i = 0; i < KEYS; i++)
        script->keys[i] = random_id(script);
    player_start(&script->player, temper, feen);
    buffer_clear(&script->plies);
    buffer_clear(&script->attestations);
    buffer_printf(&script->line,
                  "{\"session\":{\"id\":\"%s\",\"first\":\"%s\",\"second\":\"%s\",\"position\":"
                  "\"%s\",\"start\":%d,\"time_control\":%s,\"timestamper\":",
                  id_hex(&keys[SESSION]).text, id_hex(&keys[0]).text, id_hex(&keys[1]).text, feen,
                  START, time_control);
    if (script->attested)
        buffer_add_json_id(&script->line, &keys[TIMESTAMPER]);
    buffer_add_string(&script->line, script->attested ? "}," : "null},");
}

static void finish_session(struct script *script)
{
    buffer_printf(&script->line, ",\"plies\":[%s],\"attestations\":[%s]",
                  buffer_string(&script->plies), buffer_string(&script->attestations));
    print_line(&script->line);
}

/* Returns the last boundary. */
static unsigned play_session(struct script *script, unsigned length)
{
    struct player *player = &script->player;
    unsigned boundary = START;
    struct sanki_move move;
    for (unsigned slot = 0; slot < length && player_choose(player, &move); slot++) {
        bool premove = slot > 0 && boundary > START + 3 && roll(player, 5) == 0;
        unsigned timing = premove ? boundary - 1 - roll(player, 3) : boundary + roll(player, 7);
        if (roll(player, 100) < script->noise)
            add_rivals(script, slot, move.content, boundary);
        char renamed[SANKI_MOVE_SIZE];
        player_spell(player, move.from, move.to, true, renamed);
        if (script->noise && player->chose_rarity)
            add_ply(script, slot, renamed, timing);
        add_ply(script, slot, move.content, timing);
        boundary = premove ? boundary : timing;
        player_play(player, &move);
    }
    return boundary;
}

static void add_conclusions(struct script *script, unsigned count, unsigned cutoff)
{
    struct player *player = &script->player;
    struct buffer list = {0};
    while (count-- > 0) {
        unsigned first = 50 * roll(player, 3);
        unsigned status = roll(player, 2) ? SANKI_RESIGNATION : roll(player, SANKI_AGREEMENT + 1);
        open_timed(script, &list, roll(player, 2), cutoff + roll(player, 4));
        buffer_printf(&list, ",\"status\":\"%s\",\"result\":{\"first\":%u,\"second\":%u}}",
                      sanki_status_name(status), first, 100 - first);
    }
    buffer_add(&script->line, list.bytes, list.size);
    buffer_finish(&list);
}

static void random_time_control(struct player *player, struct buffer *out)
{
    for (unsigned left = 1 + roll(player, 3); left > 0; left--) {
        buffer_add_char(out, out->size ? ',' : '[');
        unsigned duration = roll(player, 60);
        unsigned increment = roll(player, 6);
        if (roll(player, 3) == 0)
            buffer_printf(out, "[%u,%u,%u]", duration, increment, 1 + roll(player, 12));
        else
            buffer_printf(out, increment ? "[%u,%u,null]" : "[%u,null,null]", duration + 1,
                          increment);
    }
    buffer_add_char(out, ']');
}

static void print_session(struct script *script)
{
    struct player *player = &script->player;
    struct buffer control = {0};
    enum temper temper = roll(player, 25) ? roll(player, MARATHON) : MARATHON;
    unsigned length = temper == MARATHON ? HALF_MOVES_MAX + 4 : roll(player, 150);
    script->attested = roll(player, 3) == 0;
    script->noise = temper == MARATHON || roll(player, 2) ? 0 : roll(player, 25);
    if (roll(player, 2))
        random_time_control(player, &control);
    start_session(script, temper, control.size ? buffer_string(&control) : "[[86400,2,null]]");
    buffer_finish(&control);
    unsigned end = play_session(script, length);
    unsigned cutoff =
        roll(player, 4) ? end + roll(player, 40) : START - 3 + roll(player, end - START + 6);
    unsigned op = roll(player, 10);
    if (op < 5) {
        buffer_printf(&script->line, "\"op\":\"natural_state\",\"cutoff\":%u", cutoff);
    } else if (op < 8) {
        buffer_printf(&script->line, "\"op\":\"verdict_at\",\"cutoff\":%u,\"invoker\":\"%s\"",
                      cutoff, roll(player, 2) ? "first" : "second");
    } else if (op < 9) {
        buffer_add_string(&script->line, "\"op\":\"check\",\"conclusion\":");
        add_conclusions(script, 1, cutoff);
    } else {
        buffer_add_string(&script->line, "\"op\":\"select_conclusion\",\"conclusions\":[");
        add_conclusions(script, roll(player, 8), cutoff);
        buffer_add_char(&script->line, ']');
    }
    finish_session(script);
}

static void ask_final_verdict(struct script *script)
{
    buffer_printf(&script->line, "\"op\":\"verdict_at\",\"cutoff\":%d,\"invoker\":\"first\"",
                  START + 10000);
    finish_session(script);
}

/* An ordinary self-timed game, one Ply a slot. */
static void print_game(struct script *script)
{
    start_session(script, TACTICIAN, "[[86400,2,null]]");
    play_session(script, 40 + roll(&script->player, 100));
    ask_final_verdict(script);
}

/* 600 half-moves, attested, with 32 candidates a slot; selection tries 16 and takes the last. */
static void print_largest(struct script *script)
{
    struct player *player = &script->player;
    struct sanki_move move;
    unsigned slot = 0;
    script->attested = true;
    start_session(script, MARATHON, "[[86400,2,null]]");
    for (; slot < HALF_MOVES_MAX && player_choose(player, &move); slot++) {
        unsigned boundary = START + 10 * slot;
        for (unsigned rival = 0; rival < 31;) {
            char guess[SANKI_MOVE_SIZE];
            struct sanki_position trial = player->position;
            player_guess(player, guess);
            if (sanki_apply(&trial, guess, strlen(guess), NULL) == SANKI_LEGAL)
                continue;
            add_ply(script, slot, guess,
                    rival < 16 ? boundary - 1 : boundary + (rival < 23 ? 1 : 11));
            rival++;
        }
        add_ply(script, slot, move.content, boundary + 10);
        player_play(player, &move);
    }
    ask_final_verdict(script);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    struct script script = {.player.dice = strtoull(argv[2], NULL, 10) * 0x9e3779b97f4a7c15};
    unsigned count = (unsigned)strtoul(argv[3], NULL, 10);
    void (*print)(struct script *) = strcmp(argv[1], "sessions") == 0  ? print_session
                                     : strcmp(argv[1], "games") == 0   ? print_game
                                     : strcmp(argv[1], "largest") == 0 ? print_largest
                                                                       : NULL;
    for (; print && count > 0; count--)
        print(&script);
    while (count > 0)
        count -= print_game_positions(&script, strcmp(argv[1], "setups") == 0, count);
    const unsigned long *met = script.player.met;
    fprintf(stderr, "castling %lu en_passant %lu drop %lu promotion %lu nifu %lu uchifuzume %lu\n",
            met[CASTLING], met[EN_PASSANT], met[DROP], met[PROMOTION], met[NIFU], met[UCHIFUZUME]);
    buffer_finish(&script.plies);
    buffer_finish(&script.attestations);
    buffer_finish(&script.line);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
