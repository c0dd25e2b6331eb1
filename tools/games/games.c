#include "tools/games/games.h"

#include "tools/games/stage.h"

#include <stdlib.h>
#include <time.h>

/* When a game's next act is due. Games that are due in the same second take turns. */
struct cue {
    uint64_t time;
    uint64_t turn;
    struct game *game;
};

struct games {
    struct games_options options;
    struct stage stage;
    struct dice dice;
    struct game *tables;
    size_t table_count;
    struct cue *cues; /* a heap, the earliest first */
    size_t cue_count;
    uint64_t started;
    uint64_t turns;
    struct generated last;
    struct expectation expected;
    bool attestation_due;
    bool failed;
};

struct games_options games_defaults(void)
{
    return (struct games_options){.seed = 1,
                                  .games = 100,
                                  .players = 5000,
                                  .interleaved = 1000,
                                  .plies = 80,
                                  .start = 1700000000,
                                  .pace = 5,
                                  .live_bank = 86400,
                                  .relay = "wss://relay.example.org",
                                  .paired = 50};
}

static uint64_t total(const struct games *games)
{
    return games->options.games + (games->options.marathon > 0);
}

static bool earlier(const struct cue *a, const struct cue *b)
{
    return a->time != b->time ? a->time < b->time : a->turn < b->turn;
}

static void sink(struct games *games, size_t at, struct cue cue)
{
    for (size_t child; (child = 2 * at + 1) < games->cue_count; at = child) {
        if (child + 1 < games->cue_count && earlier(&games->cues[child + 1], &games->cues[child]))
            child++;
        if (!earlier(&games->cues[child], &cue))
            break;
        games->cues[at] = games->cues[child];
    }
    games->cues[at] = cue;
}

static struct cue cue_for(struct games *games, struct game *game)
{
    return (struct cue){script_act(&game->script, game->next_act)->time, games->turns++, game};
}

static bool start_game(struct games *games, struct game *game, uint64_t time)
{
    game->next_act = 0;
    return script_write(&game->script, &games->options, games->started++, time, &games->dice);
}

static bool options_fit(const struct games_options *options)
{
    const uint64_t shares[] = {options->paired,       options->attested,  options->rivals,
                               options->false_claims, options->redundant, options->premoves,
                               options->retries,      options->illegal};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        if (shares[i] > 100)
            return false;
    return options->players >= 2 && options->interleaved >= 1 &&
           options->plies <= GAMES_PLIES_MAX && options->pace <= GAMES_PACE_MAX &&
           options->start < SANKI_TIME_LIMIT / 2 && options->relay[0] != '\0';
}

static bool open_tables(struct games *games)
{
    const struct games_options *options = &games->options;
    size_t count = total(games) < options->interleaved ? total(games) : options->interleaved;
    games->tables = calloc(count + 1, sizeof *games->tables);
    games->cues = calloc(count + 1, sizeof *games->cues);
    if (!games->tables || !games->cues)
        return false;
    games->table_count = games->cue_count = count;
    /* Starts are spread over a few moves, in rising order: a sorted array is a heap. */
    for (size_t i = 0; i < count; i++) {
        if (!start_game(games, &games->tables[i], options->start + 4 * options->pace * i / count))
            return false;
        games->cues[i] = cue_for(games, &games->tables[i]);
    }
    return true;
}

struct games *games_create(const struct games_options *options)
{
    struct games *games = options_fit(options) ? calloc(1, sizeof *games) : NULL;
    if (!games)
        return NULL;
    games->options = *options;
    if (options->live)
        games->options.pace = 0;
    games->dice.state = options->seed;
    if (stage_init(&games->stage, &games->options) && open_tables(games))
        return games;
    games_destroy(games);
    return NULL;
}

void games_destroy(struct games *games)
{
    if (!games)
        return;
    for (size_t i = 0; i < games->table_count; i++)
        buffer_finish(&games->tables[i].script.acts);
    free(games->tables);
    free(games->cues);
    stage_finish(&games->stage);
    free(games);
}

static struct expectation expectation_of(const struct game *game, const struct act *act)
{
    switch (act->deed) {
    case DEED_FALSE_CLAIM:
        return (struct expectation){game->session, "invalid", "wrong_verdict", act->verdict};
    case DEED_RIVAL_CLAIM:
        return (struct expectation){game->rival, "invalid", "void_session", {SANKI_ONGOING, {0}}};
    case DEED_TRUE_CLAIM:
        return (struct expectation){game->session, "valid", "canonical", act->verdict};
    case DEED_REDUNDANT_CLAIM:
        return (struct expectation){game->session, "valid", "redundant", act->verdict};
    default:
        return (struct expectation){0};
    }
}

static uint64_t stamp(const struct games *games, const struct act *act)
{
    if (!games->options.live)
        return act->time;
    uint64_t now = (uint64_t)time(NULL);
    return now > games->stage.event.created_at ? now : games->stage.event.created_at;
}

static bool perform_next(struct games *games)
{
    struct game *game = games->cues[0].game;
    const struct script *script = &game->script;
    struct act act = *script_act(script, game->next_act++);
    if (!stage_perform(&games->stage, game, &act, stamp(games, &act)))
        return false;
    games->expected = expectation_of(game, &act);
    games->last = (struct generated){&games->stage.event,
                                     games->expected.state ? &games->expected : NULL,
                                     script->number,
                                     {script->variants[0], script->variants[1]}};
    games->attestation_due = script->attested && act.deed >= DEED_GAME_SESSION;

    bool over = game->next_act == script_length(script);
    if (over && games->started == total(games)) {
        games->cue_count--;
        sink(games, 0, games->cues[games->cue_count]);
        return true;
    }
    if (over && !start_game(games, game, act.time))
        return false;
    sink(games, 0, cue_for(games, game));
    return true;
}

bool games_next(struct games *games, struct generated *next)
{
    if (games->failed || (games->cue_count == 0 && !games->attestation_due))
        return false;
    if (games->attestation_due) {
        games->attestation_due = false;
        games->last.expected = NULL;
        games->failed = !stage_attest(&games->stage);
    } else {
        games->failed = !perform_next(games);
    }
    *next = games->last;
    return !games->failed;
}

bool games_failed(const struct games *games)
{
    return games->failed;
}

const struct id *games_timestamper(const struct games *games)
{
    return signer_pubkey(games->stage.timestamper);
}

void expectation_write(const struct generated *conclusion, struct buffer *out)
{
    const struct expectation *expected = conclusion->expected;
    const struct sanki_verdict *verdict = &expected->verdict;
    buffer_printf(out, "{\"conclusion\":\"%s\",", id_hex(&conclusion->event->id).text);
    if (verdict->status != SANKI_ONGOING)
        buffer_printf(out,
                      "\"expected\":{\"result\":{\"first\":%d,\"second\":%d},\"status\":\"%s\"},",
                      verdict->result[0], verdict->result[1], sanki_status_name(verdict->status));
    buffer_printf(out, "\"reason\":\"%s\",\"session\":\"%s\",\"state\":\"%s\"}", expected->reason,
                  id_hex(&expected->session).text, expected->state);
}
