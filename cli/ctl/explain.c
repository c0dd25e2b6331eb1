/* A judgement, and the game behind it, from the story JSON of docs/story.md. */
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

enum {
    BOARD_MAX = 26
};

static const char *const seats[] = {"first", "second"};

static bool has_state(const cJSON *judgement, const char *state)
{
    return strcmp(string_at(judgement, "state"), state) == 0;
}

static void print_judgement(const cJSON *judgement)
{
    say_field("conclusion", "%s", string_at(judgement, "conclusion"));
    say_field("judgement", "%s (%s)", string_at(judgement, "state"),
              string_at(judgement, "reason"));
    say_field(has_state(judgement, "pending") ? "waits for" : "", "%s",
              string_at(judgement, "message"));
    if (has_state(judgement, "invalid"))
        say_field("at fault", "%s",
                  cJSON_IsTrue(item_at(judgement, "at_fault"))
                      ? "yes: the signer made a false claim"
                      : "no: the claim does not count, but nobody is accused");
    say_field("signer", "%s", string_at(judgement, "signer"));
    say_field("claimed", "%s", spell_verdict(item_at(judgement, "claimed")).text);
    if (item_at(judgement, "expected"))
        say_field("expected", "%s", spell_verdict(item_at(judgement, "expected")).text);
    say_field("cutoff", "%s", spell_time(number_at(judgement, "cutoff")).text);
}

static void print_terms(const cJSON *story)
{
    for (size_t i = 0; i < COUNT_OF(seats); i++) {
        const cJSON *player = item_at(item_at(story, "players"), seats[i]);
        if (player)
            say_field(seats[i], "%s  %s", string_at(player, "pubkey"),
                      string_at(player, "variant"));
    }
    const cJSON *terms = item_at(story, "terms");
    if (!terms)
        return;
    say_field("rules", "%s", string_at(terms, "rules"));
    say_field("timed by", "%s%s", string_at(terms, "timing_relay"),
              string_at(terms, "timestamper"));
    const cJSON *period;
    cJSON_ArrayForEach(period, item_at(terms, "time_control"))
    {
        char quota[48] = "";
        if (item_at(period, "plies"))
            snprintf(quota, sizeof quota, ", for %lld moves", number_at(period, "plies"));
        long long increment = number_at(period, "increment");
        say_field("time", "%lld s, plus %lld s a move%s", number_at(period, "duration"),
                  increment > 0 ? increment : 0, quota);
    }
    say_field("started", "%s", spell_time(number_at(story, "t0")).text);
}

/* Upper case is first's, and lower case second's. */
static char letter_of(const cJSON *piece)
{
    int letter = (uint8_t)string_at(piece, "letter")[0];
    return (char)(!letter                                     ? '?'
                  : strcmp(string_at(piece, "side"), "first") ? tolower(letter)
                                                              : letter);
}

static void print_board(const cJSON *position)
{
    char squares[BOARD_MAX][BOARD_MAX];
    long files = 8;
    long ranks = 8;
    memset(squares, '.', sizeof squares);
    const cJSON *piece;
    cJSON_ArrayForEach(piece, item_at(position, "board"))
    {
        const char *square = string_at(piece, "square");
        long file = square[0] - 'a';
        long rank = square[0] ? strtol(square + 1, NULL, 10) - 1 : -1;
        if (file < 0 || file >= BOARD_MAX || rank < 0 || rank >= BOARD_MAX)
            continue;
        squares[rank][file] = letter_of(piece);
        files = file < files ? files : file + 1;
        ranks = rank < ranks ? ranks : rank + 1;
    }
    for (long rank = ranks - 1; rank >= -1; rank--) {
        char row[2 * BOARD_MAX + 1] = "";
        for (long file = 0; file < files; file++) {
            row[2 * file] = (char)(rank < 0 ? 'a' + file : squares[rank][file]);
            row[2 * file + 1] = ' ';
        }
        say(stdout, "%4.0ld  %s", rank + 1, row);
    }
    putchar('\n');
}

static void print_flag(const cJSON *clock, const char *waited_for, long long until)
{
    say_field("flag", "%s had %s for move %lld, from %s; the flag fell at %s",
              string_at(clock, "seat"), spell_duration(number_at(clock, "allowed")).text,
              number_at(clock, "step"), spell_time(number_at(clock, "since")).text,
              spell_time(number_at(clock, "deadline")).text);
    say_field("", "%s %s", waited_for, spell_duration(until - number_at(clock, "since")).text);
}

/* With no cutoff, the clock of the player on move is still running. */
static void print_clocks(const cJSON *story)
{
    const cJSON *clock = item_at(story, "clock");
    const cJSON *moves = item_at(story, "half_moves");
    const cJSON *last = cJSON_GetArrayItem(moves, cJSON_GetArraySize(moves) - 1);
    bool late = cJSON_IsTrue(item_at(last, "late"));
    bool running = clock && !late && !item_at(story, "cutoff");
    long long until = late      ? number_at(last, "timing")
                      : running ? time(NULL)
                                : number_at(story, "cutoff");
    long long to_go = number_at(clock, "deadline") - until;
    long long left[COUNT_OF(seats)];
    for (size_t i = 0; i < COUNT_OF(seats); i++) {
        left[i] = number_at(item_at(story, "clocks_at_cutoff"), seats[i]);
        if (running && strcmp(string_at(clock, "seat"), seats[i]) == 0 && to_go < left[i])
            left[i] = to_go > 0 ? to_go : 0;
    }
    say_field("clocks", "first %s, second %s", spell_duration(left[0]).text,
              spell_duration(left[1]).text);
    if (clock && to_go < 0)
        print_flag(clock,
                   late      ? "the move came too late, after"
                   : running ? "no move has come, after"
                             : "no move had come by the claim, after",
                   until);
}

static void print_position(const cJSON *story, const cJSON *position)
{
    print_board(position);
    for (size_t i = 0; i < COUNT_OF(seats); i++) {
        struct buffer hand = {0};
        const cJSON *piece;
        cJSON_ArrayForEach(piece, item_at(item_at(position, "hands"), seats[i]))
            buffer_printf(&hand, " %lld%c", number_at(piece, "count"), letter_of(piece));
        if (hand.size > 0)
            say_field("in hand", "%s:%s", seats[i], buffer_string(&hand));
        buffer_finish(&hand);
    }
    say_field("position", "%s", string_at(position, "feen"));
    print_clocks(story);
    if (item_at(story, "verdict"))
        say_field("verdict", "%s, on the evidence held",
                  spell_verdict(item_at(story, "verdict")).text);
}

static void print_game(const cJSON *story)
{
    const cJSON *position = item_at(story, "start");
    const cJSON *ply;
    if (cJSON_GetArraySize(item_at(story, "half_moves")) > 0)
        printf("\n%4s  %-6s  %-10s  %-20s  %9s  %9s  %s\n", "STEP", "SEAT", "MOVE", "TIME", "FIRST",
               "SECOND", "PLY");
    cJSON_ArrayForEach(ply, item_at(story, "half_moves"))
    {
        position = item_at(ply, "position");
        say(stdout, "%4lld  %-6s  %-10s  %-20s  %9s  %9s  %.12s%s%s%s", number_at(ply, "step"),
            string_at(ply, "seat"), string_at(ply, "notation"),
            spell_time(number_at(ply, "timing")).text,
            spell_duration(number_at(position, "clocks.first")).text,
            spell_duration(number_at(position, "clocks.second")).text, string_at(ply, "ply"),
            cJSON_IsTrue(item_at(ply, "premove")) ? "  premove" : "",
            cJSON_IsTrue(item_at(ply, "late")) ? "  too late" : "",
            cJSON_IsTrue(item_at(ply, "draw")) ? "  offers a draw" : "");
    }
    putchar('\n');
    if (position)
        print_position(story, position);
    else
        say(stdout, "The game cannot be shown: %s", string_at(story, "obstacle"));
}

static void print_skipped(const cJSON *story)
{
    const cJSON *ply;
    if (cJSON_GetArraySize(item_at(story, "skipped")) > 0)
        printf("\n%4s  %-6s  %-12s  %-20s  %-12s  %s\n", "STEP", "SEAT", "SKIPPED AS", "TIME",
               "PLY", "MOVE");
    cJSON_ArrayForEach(ply, item_at(story, "skipped"))
    {
        long long step = number_at(ply, "step");
        say(stdout, "%4.0lld  %-6s  %-12s  %-20s  %.12s  %-10s  %s", step > 0 ? step : 0,
            string_at(ply, "seat"), string_at(ply, "why"),
            spell_time(number_at(ply, "timing")).text, string_at(ply, "ply"),
            string_at(ply, item_at(ply, "notation") ? "notation" : "content"),
            string_at(ply, "detail"));
    }
    if (number_at(story, "skipped_left_out") > 0)
        printf("and %lld more\n", number_at(story, "skipped_left_out"));
}

static void print_conclusions(const cJSON *story)
{
    const cJSON *each;
    if (cJSON_GetArraySize(item_at(story, "conclusions")) < 2)
        return;
    printf("\n%-12s  %-12s  %-12s  %s\n", "CONCLUSION", "SIGNER", "STATE", "REASON");
    cJSON_ArrayForEach(each, item_at(story, "conclusions")) say(
        stdout, "%.12s  %.12s  %-12s  %s%s", string_at(each, "conclusion"),
        string_at(each, "signer"), string_at(each, "state"), string_at(each, "reason"),
        has_state(each, "invalid") && !cJSON_IsTrue(item_at(each, "at_fault")) ? ", not at fault"
                                                                               : "");
    if (number_at(story, "conclusions_left_out") > 0)
        printf("and %lld more\n", number_at(story, "conclusions_left_out"));
}

/* Says nothing when the claim that is explained is the one that ends the game. */
static void print_progress(const cJSON *game, const cJSON *judgement)
{
    const char *ending = string_at(game, "conclusion");
    const char *seat = string_at(game, "clock.seat");
    long long deadline = number_at(game, "clock.deadline");
    if (*ending &&
        (has_state(judgement, "valid") || strcmp(ending, string_at(judgement, "conclusion")) == 0))
        return;
    if (judgement)
        say_field("effect", "%s",
                  has_state(judgement, "invalid") ? "none" : "none, on the evidence held");
    if (*ending)
        say_field("game", "ended by the Conclusion %s: %s", ending,
                  spell_verdict(item_at(game, "verdict")).text);
    else if (item_at(game, "verdict"))
        say_field("game", "over, and not yet claimed: %s",
                  spell_verdict(item_at(game, "verdict")).text);
    else if (time(NULL) > deadline)
        say_field("game", "%s ran out of time at %s, which is not yet claimed", seat,
                  spell_time(deadline).text);
    else
        say_field("game", "goes on: %s must move by %s", seat, spell_time(deadline).text);
}

static void print_explanation(const cJSON *answer)
{
    const cJSON *story = item_at(answer, "story");
    if (item_at(answer, "judgement"))
        print_judgement(item_at(answer, "judgement"));
    else
        say_field("judgement", "none: no player has concluded this session");
    if (item_at(story, "game"))
        print_progress(item_at(story, "game"), item_at(story, "judgement"));
    say_field("session", "%s", string_at(answer, "session"));
    if (!story) {
        puts("\nThe game cannot be shown: its evidence was pruned.");
        return;
    }
    print_terms(story);
    print_game(story);
    print_skipped(story);
    print_conclusions(story);
}

static void print_json(struct link *link, const cJSON *answer)
{
    const cJSON *judgement = item_at(answer, "judgement");
    char *printed = judgement ? cJSON_PrintUnformatted(judgement) : NULL;
    if (printed)
        print_line(stdout, text_of(printed));
    else
        link_fail(link, EXIT_ERROR, "%s",
                  judgement
                      ? "out of memory"
                      : "no player has concluded this session; --story gives the game so far");
    free(printed);
}

int verb_explain(const struct command *command)
{
    struct link link = link_of(command);
    bool story = !link.json;
    const struct word_option options[] = {{"--story", NULL, &story}, {0}};
    int count = words_read(&link, command, options, 1, 1);
    link_begin(&link, "explain");
    words_add_id(&link, "target", NIP19_EVENT, count ? command->words[0] : NULL);
    buffer_add_string(&link.request, story ? ",\"story\":true" : "");
    buffer_add_string(&link.request, link.json ? "" : ",\"brief\":true");
    const cJSON *answer = story ? link_ask_for_people(&link) : link_ask(&link);
    if (answer && story)
        print_explanation(answer);
    else if (answer)
        print_json(&link, answer);
    return link_finish(&link);
}
