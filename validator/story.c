/* The story JSON of docs/judgement.md: who played, on what terms, and how it was judged. */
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

static void add_text(struct buffer *out, const char *name, struct text text)
{
    buffer_printf(out, ",\"%s\":", name);
    if (text.size > 0)
        buffer_add_json_string(out, text);
    else
        buffer_add_string(out, "null");
}

static void add_players(struct buffer *out, const struct record *record)
{
    struct lineup lineup;
    const struct event *session = &record->setup[SETUP_SESSION];
    if (session->kind != KIND_GAME_SESSION || !lineup_read(&lineup, session)) {
        buffer_add_string(out, ",\"players\":null");
        return;
    }
    for (int seat = 0; seat < 2; seat++)
        buffer_printf(out, "%s\"%s\":{\"pubkey\":\"%s\",\"variant\":\"%s\"}",
                      seat == 0 ? ",\"players\":{" : ",", seat_name(seat),
                      id_hex(&lineup.players[seat]).text, lineup.variants[seat]);
    buffer_add_char(out, '}');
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
    add_text(out, "game", terms->game);
    add_id(out, "rules", &terms->rules.id);
    add_text(out, "timing_relay", terms->designation.relay);
    add_id(out, "timestamper",
           terms->designation.attested ? &terms->designation.timestamper : NULL);

    struct buffer list = {0};
    time_control_read(record->founding.event, &list);
    const struct sanki_period *periods = (const struct sanki_period *)list.bytes;
    buffer_add_string(out, ",\"time_control\":[");
    for (size_t i = 0; i < list.size / sizeof *periods; i++) {
        buffer_printf(out, "%s{\"duration\":%" PRIu64 ",\"increment\":%" PRIu64, i > 0 ? "," : "",
                      periods[i].duration, periods[i].increment);
        add_time(out, "plies", periods[i].plies > 0 ? (int64_t)periods[i].plies : UNTIMED);
        buffer_add_char(out, '}');
    }
    buffer_add_string(out, "]}");
    out->failed |= list.failed;
    buffer_finish(&list);
}

static const struct invocation *invocation_choose(const struct record *record,
                                                  const struct id *wanted)
{
    const struct invocation *latest = NULL;
    for (size_t i = 0; i < record->invocation_count; i++) {
        const struct invocation *invocation = &record->invocations[i];
        if (wanted ? id_equal(&invocation->id, wanted)
                   : invocation->finding.reason == REASON_CANONICAL)
            return invocation;
        if (!wanted && (invocation->timing.at != UNTIMED || !latest))
            latest = invocation;
    }
    return latest;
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
    add_text(out, "waits_for", text_of(pending ? chosen->finding.message : ""));

    size_t listed = 0;
    buffer_add_string(out, ",\"conclusions\":[");
    for (; listed < record->invocation_count && listed < LISTED_CONCLUSIONS_MAX; listed++) {
        const struct invocation *invocation = &record->invocations[listed];
        buffer_printf(out, "%s{\"state\":\"%s\",\"reason\":\"%s\"", listed > 0 ? "," : "",
                      state_name(state_of(invocation->finding.reason)),
                      reason_name(invocation->finding.reason));
        add_id(out, "conclusion", &invocation->id);
        add_id(out, "signer", &invocation->signer);
        buffer_add_char(out, '}');
    }
    buffer_printf(out, "],\"conclusions_left_out\":%zu", record->invocation_count - listed);
}

static bool add_game(struct buffer *out, const struct record *record,
                     const struct invocation *chosen, bool brief)
{
    struct finding obstacle = record->obstacle;
    bool started = record->playable && !session_timing_fails(record, &obstacle);
    int64_t cutoff = chosen ? chosen->timing.at : UNTIMED;
    add_time(out, "t0", started ? (int64_t)record->play.start : UNTIMED);
    add_time(out, "cutoff", cutoff);
    if (started && record->rulebook.native) {
        buffer_add_string(out, ",\"obstacle\":null,");
        return cutoff == UNTIMED ? story_game(out, record, (int64_t)SANKI_TIME_LIMIT - 1, -1, brief)
                                 : story_game(out, record, cutoff, chosen->seat, brief);
    }
    add_text(out, "obstacle",
             text_of(started ? "only a module runs its rules, and a module gives verdicts alone"
                             : obstacle.message));
    buffer_add_string(out, ",\"start\":null,\"half_moves\":[],\"skipped\":[],"
                           "\"skipped_left_out\":0,\"clocks_at_cutoff\":null,\"verdict\":");
    if (chosen && chosen->expected.status[0])
        claim_write(&chosen->expected, out);
    else
        buffer_add_string(out, "null");
    return true;
}

static bool tell(struct buffer *out, const struct judging *judging, const struct id *conclusion,
                 bool brief)
{
    const struct record *record = &judging->record;
    const struct invocation *chosen = invocation_choose(record, conclusion);
    struct id founding;
    buffer_add_string(out, "{\"session\":");
    buffer_add_json_id(out, &record->id);
    add_id(out, "founding",
           game_session_founding(&record->setup[SETUP_SESSION], &founding) ? &founding : NULL);
    add_players(out, record);
    add_terms(out, record);
    add_conclusions(out, judging, chosen);
    bool told = add_game(out, record, chosen, brief);
    buffer_add_char(out, '}');
    return told && !out->failed;
}

bool judge_story(const struct archive *archive, struct library *library, const struct id *session,
                 const struct id *conclusion, bool brief, struct buffer *out)
{
    struct judging judging = {.record = {.archive = archive, .library = library, .id = *session}};
    bool told = judging_run(&judging) && tell(out, &judging, conclusion, brief);
    judging_finish(&judging);
    return told;
}
