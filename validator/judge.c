#include "validator/trial.h"

#include <stdio.h>
#include <stdlib.h>

bool trial_run(struct trial *trial)
{
    trial->due = -1;
    if (!dossier_read(&trial->dossier))
        return false;
    if (trial->dossier.playable)
        trial->watch = watch_read(&trial->dossier);
    if (!merits_weigh(trial))
        return false;
    finality_apply(trial);
    return true;
}

void trial_finish(struct trial *trial)
{
    dossier_finish(&trial->dossier);
    watch_finish(&trial->watch);
    buffer_finish(&trial->chain.timings);
}

void trial_judgement(const struct trial *trial, const struct filing *filing,
                     struct judgement *judgement)
{
    enum reason reason = filing->finding.reason;
    *judgement = (struct judgement){.conclusion = filing->id,
                                    .session = trial->dossier.id,
                                    .signer = filing->signer,
                                    .names_session = filing->names_session,
                                    .created_at = filing->created_at,
                                    .reason = reason,
                                    .on_merits = filing->on_merits,
                                    .claimed = filing->claimed,
                                    .cutoff = filing->timing.at};
    memcpy(judgement->message, filing->finding.message, sizeof judgement->message);
    if (state_of(reason) == STATE_VALID || reason == REASON_WRONG_VERDICT)
        judgement->expected = filing->expected;
}

void ruling_finish(struct ruling *ruling)
{
    free(ruling->judgements);
    *ruling = (struct ruling){0};
}

static bool ruling_fill(struct ruling *ruling, const struct trial *trial)
{
    const struct dossier *dossier = &trial->dossier;
    struct judgement *judgements =
        reallocarray(ruling->judgements, dossier->filing_count + 1, sizeof *judgements);
    if (!judgements)
        return false;
    for (size_t i = 0; i < dossier->filing_count; i++)
        trial_judgement(trial, &dossier->filings[i], &judgements[i]);
    *ruling = (struct ruling){
        .judgements = judgements,
        .count = dossier->filing_count,
        .relay = dossier->witness.relay,
        .rules_unknown = !dossier->playable && dossier->obstacle.reason == REASON_UNKNOWN_RULES,
        .rules = dossier->session.terms.rules.id,
        .due = trial->due,
        .lacks = trial->lacks,
        .inquiry = dossier->inquiry,
        .awaits_module = trial->awaits_module,
    };
    if (dossier->seated)
        lineup_of(&ruling->lineup, &dossier->session);
    if (dossier->witness.relay != 0)
        snprintf(ruling->relay_name, sizeof ruling->relay_name, "%s", dossier->witness.name);
    return true;
}

bool judge_session(const struct archive *archive, struct library *library, const struct id *session,
                   struct ruling *ruling)
{
    struct trial trial = {.dossier = {.archive = archive, .library = library, .id = *session}};
    ruling->count = 0;
    bool judged = trial_run(&trial) && ruling_fill(ruling, &trial);
    trial_finish(&trial);
    return judged;
}

/* Whether some game could end so, with this player as the invoker. */
static bool is_conceivable(const struct claim *claim, int invoker)
{
    enum sanki_status status;
    int share = invoker == SANKI_FIRST ? claim->first : claim->second;
    if (!sanki_status_parse(claim->status, strlen(claim->status), &status) || share % 50 != 0)
        return false;
    switch (status) {
    case SANKI_ONGOING:
        return false;
    case SANKI_RESIGNATION:
        return share == 0;
    case SANKI_CHECKMATE:
    case SANKI_TIMEOUT:
        return share != 50;
    case SANKI_STALEMATE: /* its outcome is a parameter of the rules */
        return true;
    default:
        return share == 50;
    }
}

/* Whether the game ended by itself, so long ago that no Ply can change how. */
static bool is_over(const struct trial *trial)
{
    int64_t end = 0;
    for (size_t slot = 0; slot < chain_length(&trial->chain); slot++)
        if (chain_timing(&trial->chain, slot) > end)
            end = chain_timing(&trial->chain, slot);
    return trial->chain.ended && finality_covers(trial, end);
}

static bool is_hopeless(const struct trial *trial, const struct filing *filing)
{
    switch (filing->finding.reason) {
    case REASON_WRONG_VERDICT:
        return !dossier_attested(&trial->dossier) &&
               (!is_conceivable(&filing->claimed, filing->seat) || is_over(trial));
    case REASON_VOID_SESSION:
    case REASON_BEFORE_START: /* an earlier attestation could still arrive */
        return !trial->dossier.playable || !dossier_attested(&trial->dossier);
    default:
        return state_of(filing->finding.reason) == STATE_INVALID;
    }
}

bool judge_hopeless(const struct archive *archive, struct library *library,
                    const struct event *conclusion, struct judgement *judgement)
{
    struct trial trial = {.dossier = {.archive = archive,
                                      .library = library,
                                      .id = event_subject(conclusion),
                                      .newcomer = conclusion}};
    bool hopeless = conclusion->kind == KIND_CONCLUSION && trial_run(&trial) &&
                    is_hopeless(&trial, &trial.dossier.filings[0]);
    if (hopeless)
        trial_judgement(&trial, &trial.dossier.filings[0], judgement);
    trial_finish(&trial);
    return hopeless;
}
