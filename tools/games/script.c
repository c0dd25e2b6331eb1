#include "tools/games/script.h"

#include "tools/games/line.h"

#include <stdlib.h>

enum ending {
    BY_MATE,
    BY_RESIGNATION,
    BY_TIMEOUT,
    BY_AGREEMENT,
    BY_REPETITION
};

enum {
    BANK_SECONDS = 60
};

struct author {
    struct script *script;
    const struct games_options *options;
    struct dice *dice;
    bool marathon;
    enum ending ending;
    uint64_t start; /* t0 */
    struct buffer plies;
    struct sanki_replay *replay;
};

static void add(struct author *author, struct act act)
{
    act.order = (uint32_t)script_length(author->script);
    buffer_add(&author->script->acts, &act, sizeof act);
}

static uint64_t think(struct author *author)
{
    uint64_t pace = author->options->pace;
    return pace > 0 ? 1 + dice_below(author->dice, 2 * pace - 1) : 0;
}

static void choose_terms(struct author *author)
{
    static const enum ending endings[] = {BY_MATE,    BY_MATE,        BY_MATE,      BY_MATE,
                                          BY_TIMEOUT, BY_RESIGNATION, BY_AGREEMENT, BY_REPETITION};
    const struct games_options *options = author->options;
    struct script *script = author->script;
    struct dice *dice = author->dice;
    script->players[0] = dice_below(dice, options->players);
    script->players[1] =
        (script->players[0] + 1 + dice_below(dice, options->players - 1)) % options->players;
    /* Drops keep captures coming, so ōgi against ōgi outlasts the move limit. */
    uint64_t pairing = author->marathon ? 4 : script->number * 4 % 9;
    script->variants[0] = sanki_variant_name(sanki_rules_builtin(), pairing / 3);
    script->variants[1] = sanki_variant_name(sanki_rules_builtin(), pairing % 3);
    sanki_initial_feen(sanki_rules_builtin(), script->variants[0], script->variants[1],
                       script->feen);
    script->period = (struct sanki_period){options->pace > 0 ? BANK_SECONDS + 2 * options->pace
                                                             : options->live_bank,
                                           2 * options->pace, 0};
    script->paired = dice_chance(dice, options->paired);
    script->attested = dice_chance(dice, options->attested);
    author->ending = endings[dice_below(dice, COUNT_OF(endings))];
    if (author->marathon || (author->ending == BY_TIMEOUT && options->pace == 0))
        author->ending = BY_RESIGNATION;
}

static void found(struct author *author, uint64_t time)
{
    uint8_t host = (uint8_t)dice_below(author->dice, 2);
    if (author->script->paired) {
        add(author, (struct act){.time = time, .deed = DEED_OPEN_CHALLENGE, .seat = !host});
        time += think(author);
        add(author, (struct act){.time = time, .deed = DEED_OPEN_CHALLENGE, .seat = host});
        add(author, (struct act){.time = time, .deed = DEED_PAIRING});
    } else {
        add(author, (struct act){.time = time, .deed = DEED_DIRECT_CHALLENGE, .seat = !host});
    }
    author->start = time += think(author);
    add(author, (struct act){.time = time, .deed = DEED_GAME_SESSION, .seat = host});
    if (!dice_chance(author->dice, author->options->rivals))
        return;
    struct act rival = {.time = time + think(author), .deed = DEED_RIVAL_SESSION};
    rival.seat = author->script->paired ? !host : host;
    add(author, rival);
    rival.deed = DEED_RIVAL_CLAIM;
    rival.claimed = (struct sanki_verdict){SANKI_AGREEMENT, {50, 50}};
    add(author, rival);
}

static void add_ply(struct author *author, size_t slot, uint64_t time, const char *content,
                    bool draw)
{
    struct act act = {.time = time, .deed = DEED_PLY, .draw = draw};
    act.seat = slot % 2;
    act.step = (uint16_t)(slot / 2 + 1);
    memcpy(act.content, content, strlen(content) + 1);
    add(author, act);
}

static void move(struct author *author)
{
    static const char *const illegal[] = {"[\"a1\",\"h7\",null]", "[\"e2\",\"e2\",null]", "e4"};
    const struct games_options *options = author->options;
    struct dice *dice = author->dice;
    struct sanki_move line[GAMES_PLIES_MAX];
    size_t length = author->marathon ? GAMES_PLIES_MAX
                                     : options->plies / 2 + dice_below(dice, options->plies + 1);
    enum aim aim = author->ending == BY_MATE         ? AIM_MATE
                   : author->ending == BY_REPETITION ? AIM_REPETITION
                                                     : AIM_NOTHING;
    length = line_play(line, author->script->feen, length, aim, dice);

    uint64_t boundary = author->start;
    bool may_premove = false;
    for (size_t slot = 0; slot < length; slot++) {
        bool premove = may_premove && dice_chance(dice, options->premoves);
        bool draw = author->ending == BY_AGREEMENT && slot + 1 == length;
        uint64_t time = premove ? boundary - 1 : boundary + think(author);
        if (dice_chance(dice, options->illegal))
            add_ply(author, slot, time, illegal[dice_below(dice, COUNT_OF(illegal))], false);
        add_ply(author, slot, time, line[slot].content, draw);
        if (dice_chance(dice, options->retries))
            add_ply(author, slot, time + (options->pace > 0), line[slot].content, draw);
        may_premove = time > boundary;
        boundary = may_premove ? time : boundary;
    }
}

static bool replay(struct author *author)
{
    const struct script *script = author->script;
    buffer_clear(&author->plies);
    for (size_t i = 0; i < script_length(script); i++) {
        const struct act *act = script_act(script, i);
        if (act->deed != DEED_PLY)
            continue;
        struct sanki_ply ply = {.content = act->content,
                                .content_size = strlen(act->content),
                                .timing = act->time,
                                .step = act->step,
                                .seat = act->seat,
                                .draw = act->draw};
        memcpy(ply.id, &i, sizeof i);
        buffer_add(&author->plies, &ply, sizeof ply);
    }
    struct sanki_session session = {.position = script->feen,
                                    .position_size = strlen(script->feen),
                                    .periods = &script->period,
                                    .period_count = 1,
                                    .start = author->start,
                                    .plies = (struct sanki_ply *)author->plies.bytes,
                                    .ply_count = author->plies.size / sizeof(struct sanki_ply)};
    sanki_replay_destroy(author->replay);
    author->replay = NULL;
    return !author->plies.failed && !script->acts.failed &&
           sanki_replay_create(&author->replay, sanki_rules_builtin(), &session) == SANKI_OK;
}

static void claim(struct author *author, enum deed deed, uint8_t seat, uint64_t time)
{
    struct act act = {.time = time, .deed = deed, .seat = seat};
    sanki_replay_verdict(author->replay, seat, time, &act.verdict);
    act.claimed = act.verdict;
    if (deed == DEED_FALSE_CLAIM) {
        act.claimed.status =
            act.verdict.status == SANKI_CHECKMATE ? SANKI_TIMEOUT : SANKI_CHECKMATE;
        act.claimed.result[seat] = 100;
        act.claimed.result[!seat] = 0;
    }
    add(author, act);
}

static uint64_t false_claims_due(const struct author *author)
{
    const struct games_options *options = author->options;
    if (author->marathon)
        return options->marathon;
    uint64_t before = author->script->number - (options->marathon > 0);
    return (before + 1) * options->false_claims / 100 - before * options->false_claims / 100;
}

static void conclude(struct author *author, const struct sanki_state *end)
{
    uint8_t on_move = end->length % 2;
    uint8_t seat = on_move;
    uint64_t time = end->anchor + think(author);
    if (end->end.status != SANKI_ONGOING) {
        seat = !on_move;
    } else if (author->ending == BY_TIMEOUT) {
        seat = !on_move;
        time += end->clocks[on_move].remaining;
    }
    for (uint64_t left = false_claims_due(author); left > 0; left--)
        claim(author, DEED_FALSE_CLAIM, (uint8_t)dice_below(author->dice, 2),
              author->start + dice_below(author->dice, time - author->start + 1));
    claim(author, DEED_TRUE_CLAIM, seat, time);
    if (dice_chance(author->dice, author->options->redundant))
        claim(author, DEED_REDUNDANT_CLAIM, !seat, time + think(author));
}

/* Nobody plays on after a repetition. */
static void drop_plies_from(struct script *script, size_t slot)
{
    size_t kept = 0;
    for (size_t i = 0; i < script_length(script); i++) {
        const struct act *act = script_act(script, i);
        if (act->deed != DEED_PLY || 2 * (act->step - 1U) + act->seat < slot)
            *script_act(script, kept++) = *act;
    }
    script->acts.size = kept * sizeof(struct act);
}

static int by_time(const void *left, const void *right)
{
    const struct act *a = left;
    const struct act *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

bool script_write(struct script *script, const struct games_options *options, uint64_t number,
                  uint64_t start, struct dice *dice)
{
    struct author author = {.script = script, .options = options, .dice = dice};
    author.marathon = options->marathon > 0 && number == 0;
    script->number = number;
    choose_terms(&author);
    struct sanki_state end = {0};
    bool fine;
    do {
        buffer_clear(&script->acts);
        found(&author, start);
        move(&author);
        fine = replay(&author);
        if (fine)
            end = sanki_replay_state(author.replay, SANKI_TIME_LIMIT - 1);
    } while (fine && author.marathon && end.length < GAMES_PLIES_MAX);

    /* The replay points into the acts, so they must not move while it is in use. */
    struct buffer played = script->acts;
    script->acts = (struct buffer){0};
    buffer_add(&script->acts, played.bytes, played.size);
    if (fine)
        conclude(&author, &end);
    sanki_replay_destroy(author.replay);
    buffer_finish(&author.plies);
    buffer_finish(&played);
    if (!fine || script->acts.failed)
        return false;
    drop_plies_from(script, end.length);
    qsort(script->acts.bytes, script_length(script), sizeof(struct act), by_time);
    return true;
}
