/* The story JSON of docs/judgement.md: who played, on what terms, and how it was judged. */
#include "validator/story.h"

#include "validator/trial.h"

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

static void add_players(struct buffer *out, const struct dossier *dossier)
{
    struct lineup lineup;
    const struct event *session = &dossier->papers[PAPER_SESSION];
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

static void add_terms(struct buffer *out, const struct dossier *dossier)
{
    const struct terms *terms = &dossier->session.terms;
    if (!dossier->seated) {
        buffer_add_string(out, ",\"terms\":null");
        return;
    }
    buffer_printf(out, ",\"terms\":{\"founded_by\":\"%s\"",
                  dossier->session.founding_kind == KIND_PAIRING ? "pairing" : "direct_challenge");
    add_text(out, "game", terms->game);
    add_id(out, "rules", &terms->rules.id);
    add_text(out, "timing_relay", terms->designation.relay);
    add_id(out, "timestamper",
           terms->designation.attested ? &terms->designation.timestamper : NULL);

    struct buffer list = {0};
    time_control_read(dossier->founding.event, &list);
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

static const struct filing *filing_choose(const struct dossier *dossier, const struct id *wanted)
{
    const struct filing *latest = NULL;
    for (size_t i = 0; i < dossier->filing_count; i++) {
        const struct filing *filing = &dossier->filings[i];
        if (wanted ? id_equal(&filing->id, wanted) : filing->finding.reason == REASON_CANONICAL)
            return filing;
        if (!wanted && (filing->timing.at != UNTIMED || !latest))
            latest = filing;
    }
    return latest;
}

static void add_conclusions(struct buffer *out, const struct trial *trial,
                            const struct filing *chosen)
{
    const struct dossier *dossier = &trial->dossier;
    struct judgement judgement;
    buffer_add_string(out, ",\"judgement\":");
    if (chosen) {
        trial_judgement(trial, chosen, &judgement);
        judgement_write(&judgement, out);
    } else {
        buffer_add_string(out, "null");
    }
    bool pending = chosen && state_of(chosen->finding.reason) == STATE_PENDING;
    add_text(out, "waits_for", text_of(pending ? chosen->finding.message : ""));

    size_t listed = 0;
    buffer_add_string(out, ",\"conclusions\":[");
    for (; listed < dossier->filing_count && listed < LISTED_CONCLUSIONS_MAX; listed++) {
        const struct filing *filing = &dossier->filings[listed];
        buffer_printf(out, "%s{\"state\":\"%s\",\"reason\":\"%s\"", listed > 0 ? "," : "",
                      state_name(state_of(filing->finding.reason)),
                      reason_name(filing->finding.reason));
        add_id(out, "conclusion", &filing->id);
        add_id(out, "signer", &filing->signer);
        buffer_add_char(out, '}');
    }
    buffer_printf(out, "],\"conclusions_left_out\":%zu", dossier->filing_count - listed);
}

static bool add_game(struct buffer *out, const struct dossier *dossier, const struct filing *chosen,
                     bool brief)
{
    struct finding obstacle = dossier->obstacle;
    bool started = dossier->playable && !merits_session_fails(dossier, &obstacle);
    int64_t cutoff = chosen ? chosen->timing.at : UNTIMED;
    add_time(out, "t0", started ? (int64_t)dossier->play.start : UNTIMED);
    add_time(out, "cutoff", cutoff);
    if (started && dossier->rulebook.native) {
        buffer_add_string(out, ",\"obstacle\":null,");
        return cutoff == UNTIMED
                   ? story_game(out, dossier, (int64_t)SANKI_TIME_LIMIT - 1, -1, brief)
                   : story_game(out, dossier, cutoff, chosen->seat, brief);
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

static bool tell(struct buffer *out, const struct trial *trial, const struct id *conclusion,
                 bool brief)
{
    const struct dossier *dossier = &trial->dossier;
    const struct filing *chosen = filing_choose(dossier, conclusion);
    struct id founding;
    buffer_add_string(out, "{\"session\":");
    buffer_add_json_id(out, &dossier->id);
    add_id(out, "founding",
           game_session_founding(&dossier->papers[PAPER_SESSION], &founding) ? &founding : NULL);
    add_players(out, dossier);
    add_terms(out, dossier);
    add_conclusions(out, trial, chosen);
    bool told = add_game(out, dossier, chosen, brief);
    buffer_add_char(out, '}');
    return told && !out->failed;
}

bool judge_story(const struct archive *archive, struct library *library, const struct id *session,
                 const struct id *conclusion, bool brief, struct buffer *out)
{
    struct trial trial = {.dossier = {.archive = archive, .library = library, .id = *session}};
    bool told = trial_run(&trial) && tell(out, &trial, conclusion, brief);
    trial_finish(&trial);
    return told;
}
