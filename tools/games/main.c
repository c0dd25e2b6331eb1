/* sanki-games: prints seeded games as JSON lines. */
#include "cli/common/exit.h"
#include "tools/games/games.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum {
    CHUNK_SIZE = 1 << 16
};

/* clang-format off */
#define NUMBER(flag, member, help) {flag, offsetof(struct games_options, member), help}
/* clang-format on */
static const struct number {
    const char *flag;
    size_t offset;
    const char *help;
} numbers[] = {
    NUMBER("--seed", seed, "different seeds share players, and no event"),
    NUMBER("--games", games, "how many games"),
    NUMBER("--players", players, "how many players"),
    NUMBER("--interleaved", interleaved, "games in progress at once"),
    NUMBER("--plies", plies, "mean length of a game"),
    NUMBER("--start", start, "the first timestamp, or `now`"),
    NUMBER("--pace", pace, "mean seconds a move; 0 puts everything in one second"),
    NUMBER("--paired", paired, "% of games founded by a matchmaker"),
    NUMBER("--attested", attested, "% of games timed by the timestamper"),
    NUMBER("--rivals", rivals, "% of games with a rival Game Session and a Conclusion of it"),
    NUMBER("--false-claims", false_claims, "% of games with a false Conclusion, evenly spaced"),
    NUMBER("--redundant", redundant, "% of games that both players conclude"),
    NUMBER("--premoves", premoves, "% of moves sent before their turn"),
    NUMBER("--retries", retries, "% of moves sent twice"),
    NUMBER("--illegal", illegal, "% of moves that follow an illegal candidate"),
    NUMBER("--marathon", marathon, "add a game of 600 Plies with N false Conclusions"),
};

struct request {
    struct games_options options;
    const char *judgements;
    bool timestamper;
};

static uint64_t *member_of(struct games_options *options, const struct number *number)
{
    return (uint64_t *)((char *)options + number->offset);
}

static int usage(FILE *out, int status)
{
    struct games_options defaults = games_defaults();
    fputs("usage: sanki-games [OPTION]...\nPrints signed Sanki games, one event a line.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        fprintf(out, "  %-14s N   %s (%" PRIu64 ")\n", numbers[i].flag, numbers[i].help,
                *member_of(&defaults, &numbers[i]));
    fprintf(out,
            "  --relay URL        the timing relay (%s)\n"
            "  --live             stamp each event as it is printed, for a strict time window\n"
            "  --judgements FILE  write there the judgement that each Conclusion deserves\n"
            "  --timestamper      only print the timestamper's public key\n",
            defaults.relay);
    return status;
}

static bool read_value(struct request *request, const char *flag, const char *value)
{
    if (strcmp(flag, "--relay") == 0) {
        request->options.relay = value;
        return true;
    }
    if (strcmp(flag, "--judgements") == 0) {
        request->judgements = value;
        return true;
    }
    if (strcmp(flag, "--start") == 0 && strcmp(value, "now") == 0) {
        request->options.start = (uint64_t)time(NULL);
        return true;
    }
    struct json json = json_of(text_of(value));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (strcmp(flag, numbers[i].flag) == 0)
            return json_uint(&json, member_of(&request->options, &numbers[i])) && json_end(&json);
    return false;
}

static bool drain(struct buffer *lines, FILE *file)
{
    struct text text = buffer_text(lines);
    bool fine = !lines->failed && fwrite(text.bytes, 1, text.size, file) == text.size;
    buffer_clear(lines);
    return fine && fflush(file) == 0;
}

static bool print_games(struct games *games, bool live, FILE *judgements)
{
    struct buffer events = {0};
    struct buffer expected = {0};
    struct generated next;
    bool fine = true;
    while (fine && games_next(games, &next)) {
        event_write(next.event, &events);
        buffer_add_char(&events, '\n');
        if (live || events.size >= CHUNK_SIZE)
            fine = drain(&events, stdout);
        if (fine && next.expected && judgements) {
            expectation_write(&next, &expected);
            buffer_add_char(&expected, '\n');
            fine = drain(&expected, judgements);
        }
    }
    fine = fine && !games_failed(games) && drain(&events, stdout);
    if (!fine)
        warn("cannot print the games");
    buffer_finish(&events);
    buffer_finish(&expected);
    return fine;
}

static bool run(const struct request *request, struct games *games)
{
    if (request->timestamper)
        return puts(id_hex(games_timestamper(games)).text) != EOF;
    FILE *judgements = request->judgements ? fopen(request->judgements, "w") : NULL;
    if (request->judgements && !judgements) {
        warn("%s", request->judgements);
        return false;
    }
    bool fine = print_games(games, request->options.live, judgements);
    return (!judgements || fclose(judgements) == 0) && fine;
}

int main(int argc, char **argv)
{
    struct request request = {.options = games_defaults()};
    for (int at = 1; at < argc; at++) {
        if (strcmp(argv[at], "--help") == 0)
            return usage(stdout, EXIT_FINE);
        if (strcmp(argv[at], "--live") == 0)
            request.options.live = true;
        else if (strcmp(argv[at], "--timestamper") == 0)
            request.timestamper = true;
        else if (at + 1 < argc && read_value(&request, argv[at], argv[at + 1]))
            at++;
        else
            return usage(stderr, EXIT_USAGE);
    }
    struct games *games = games_create(&request.options);
    if (!games) {
        warnx("an option is out of range, or memory ran out");
        return EXIT_USAGE;
    }
    bool fine = run(&request, games);
    games_destroy(games);
    return fine ? EXIT_FINE : EXIT_ERROR;
}
