/* The story JSON of docs/story.md: who played, on what terms, and how it was judged. */
#include "validator/story.h"

#include "validator/judging.h"

#include <inttypes.h>

enum {
    LISTED_CONCLUSIONS_MAX = 100
};

static void add_time(struct buffer *out, const char *name, int64_t time)
{
    if (time == UNTIMED)
        buffer_printf(out, ",\"%s\":null", name);
    else
        buffer_printf(out, ",\"%s\":%" PRId64, name, time);
}

static void add_id(struct buffer *out, const char *name, const struct id *id)
{
    if (id)
        buffer_printf(out, ",\"%s\":\"%s\"", name, id_hex(id).text);
    else
        buffer_printf(out, ",\"%s\":null", name);
}

static void add_players(struct buffer *out, const struct record *record)
{
    struct lineup lineup;
    const struct event *session = &record->setup[SETUP_SESSION];
    buffer_add_string(out, ",\"players\":");
    if (session->kind == KIND_GAME_SESSION && lineup_read(&lineup, session))
        lineup_write(&lineup, out);
    else
        buffer_add_string(out, "null");
}

static void add_terms(struct buffer *out, const struct record *record)
{
    const struct terms *terms = &record->session.terms;
    if (!record->seated) {
        buffer_add_string(out, ",\"terms\":null");
        return;
    }
    buffer_printf(out, ",\"terms\":{\"founded_by\":\"%s\"",
                  record->session.founding_kind == KIND_PAIRING ? "pairing" : "direct_challenge");
    buffer_add_text_member(out, "game", terms->game);
    add_id(out, "rules", &terms->rules.id);
    buffer_add_text_member(out, "timing_relay", terms->designation.relay);
    add_id(out, "timestamper",
           terms->designation.attested ? &terms->designation.timestamper : NULL);
    buffer_add_string(out, ",\"time_control\":");
    time_control_write(record->founding.event, SIZE_MAX, out);
    buffer_add_char(out, '}');
}

/* Whether the claim is right on what is held, though that may not be final, or ever be. */
static bool is_borne_out(const struct sanki_replay *replay, const struct invocation *invocation)
{
    struct sanki_verdict verdict;
    if (!replay || invocation->timing.at == UNTIMED ||
        state_of(invocation->finding.reason) == STATE_INVALID ||
        !sanki_replay_verdict(replay, (enum sanki_seat)invocation->seat,
                              (uint64_t)invocation->timing.at, &verdict))
        return false;
    struct claim given = claim_of(verdict);
    return claim_equal(&given, &invocation->claimed);
}

/* The Conclusion that ends the game. Any other has no effect, and the game goes on past it. */
static const struct invocation *find_ending(const struct record *record,
                                            const struct sanki_replay *replay)
{
    const struct invocation *earliest = NULL;
    for (size_t i = 0; i < record->invocation_count; i++) {
        const struct invocation *invocation = &record->invocations[i];
        if (invocation->finding.reason == REASON_CANONICAL)
            return invocation;
        if (!earliest && is_borne_out(replay, invocation))
            earliest = invocation;
    }
    return earliest;
}

/* The one wanted; else the one that ends the game, or the latest. */
static const struct invocation *choose(const struct record *record, const struct id *wanted,
                                       const struct invocation *ending)
{
    const struct invocation *latest = NULL;
    for (size_t i = 0; i < record->invocation_count; i++) {
        const struct invocation *invocation = &record->invocations[i];
        if (wanted ? id_equal(&invocation->id, wanted) : invocation == ending)
            return invocation;
        if (!wanted && (invocation->timing.at != UNTIMED || !latest))
            latest = invocation;
    }
    return latest;
}

static void add_listed(struct buffer *out, const struct invocation *invocation)
{
    buffer_printf(out, "{\"state\":\"%s\",\"reason\":\"%s\",\"at_fault\":%s",
                  state_name(state_of(invocation->finding.reason)),
                  reason_name(invocation->finding.reason), invocation->at_fault ? "true" : "false");
    add_id(out, "conclusion", &invocation->id);
    add_id(out, "signer", &invocation->signer);
    buffer_add_string(out, ",\"claimed\":");
    if (invocation->claimed.status[0])
        claim_write(&invocation->claimed, out);
    else
        buffer_add_string(out, "null");
    buffer_add_char(out, '}');
}

static void add_conclusions(struct buffer *out, const struct judging *judging,
                            const struct invocation *chosen)
{
    const struct record *record = &judging->record;
    struct judgement judgement;
    buffer_add_string(out, ",\"judgement\":");
    if (chosen) {
        judging_judgement(judging, chosen, &judgement);
        judgement_write(&judgement, out);
    } else {
        buffer_add_string(out, "null");
    }
    bool pending = chosen && state_of(chosen->finding.reason) == STATE_PENDING;
    buffer_add_text_member(out, "waits_for", text_of(pending ? chosen->finding.message : ""));

    size_t listed = 0;
    buffer_add_string(out, ",\"conclusions\":[");
    for (; listed < record->invocation_count && listed < LISTED_CONCLUSIONS_MAX; listed++) {
        if (listed > 0)
            buffer_add_char(out, ',');
        add_listed(out, &record->invocations[listed]);
    }
    buffer_printf(out, "],\"conclusions_left_out\":%zu", record->invocation_count - listed);
}

static void add_game(struct buffer *out, struct narration narration,
                     const struct invocation *ending)
{
    if (narration.until && narration.until->timing.at == UNTIMED)
        narration.until = NULL;
    narration.cutoff =
        narration.until ? (uint64_t)narration.until->timing.at : SANKI_TIME_LIMIT - 1;
    narration.state = sanki_replay_state(narration.replay, narration.cutoff);
    buffer_add_string(out, ",\"obstacle\":null");
    story_moves(out, &narration);
    story_skipped(out, &narration);
    add_time(out, "cutoff", narration.until ? (int64_t)narration.cutoff : UNTIMED);
    story_outcome(out, &narration);
    story_progress(out, &narration, ending);
}

static void add_obstacle(struct buffer *out, const char *obstacle, const struct invocation *chosen)
{
    buffer_add_text_member(out, "obstacle", text_of(obstacle));
    add_time(out, "cutoff", chosen ? chosen->timing.at : UNTIMED);
    buffer_add_string(out,
                      ",\"start\":null,\"half_moves\":[],\"skipped\":[],\"skipped_left_out\":0,"
                      "\"clocks_at_cutoff\":null,\"clock\":null,\"game\":null,\"verdict\":");
    if (chosen && chosen->expected.status[0])
        claim_write(&chosen->expected, out);
    else
        buffer_add_string(out, "null");
}

/* What a move changes comes last, since spectators are sent all that follows a change. */
static bool tell(struct buffer *out, const struct judging *judging, const struct id *conclusion,
                 enum story_form form)
{
    const struct record *record = &judging->record;
    struct finding obstacle = record->obstacle;
    struct sanki_replay *replay = NULL;
    bool started = record->playable && !session_timing_fails(record, &obstacle);
    if (started && record->rulebook.native &&
        sanki_replay_create(&replay, record->rulebook.native, &record->play) != SANKI_OK)
        return false;
    const struct invocation *ending = find_ending(record, replay);
    const struct invocation *chosen = choose(record, conclusion, ending);
    const struct invocation *until = conclusion && form != STORY_WATCHED ? chosen : ending;

    struct id founding;
    buffer_add_string(out, "{\"session\":");
    buffer_add_json_id(out, &record->id);
    add_id(out, "founding",
           game_session_founding(&record->setup[SETUP_SESSION], &founding) ? &founding : NULL);
    add_players(out, record);
    add_terms(out, record);
    add_time(out, "t0", started ? (int64_t)record->play.start : UNTIMED);
    if (replay)
        add_game(out, (struct narration){record, replay, form, .until = until}, ending);
    else
        add_obstacle(out,
                     started ? "only a module runs its rules, and a module gives verdicts alone"
                             : obstacle.message,
                     chosen);
    add_conclusions(out, judging, chosen);
    buffer_add_char(out, '}');
    sanki_replay_destroy(replay);
    return !out->failed;
}

bool judge_story(const struct archive *archive, struct library *library, const struct id *session,
                 const struct id *conclusion, enum story_form form, struct buffer *out)
{
    struct judging judging = {.record = {.archive = archive, .library = library, .id = *session}};
    bool told = judging_run(&judging) && tell(out, &judging, conclusion, form);
    judging_finish(&judging);
    return told;
}
