#include "validator/judging.h"

#include <stdio.h>
#include <stdlib.h>

bool judging_run(struct judging *judging)
{
    judging->due = -1;
    if (!record_read(&judging->record))
        return false;
    if (judging->record.playable)
        judging->watch = watch_read(&judging->record);
    if (!claims_check(judging))
        return false;
    finality_apply(judging);
    return true;
}

void judging_finish(struct judging *judging)
{
    record_finish(&judging->record);
    watch_finish(&judging->watch);
    buffer_finish(&judging->chain.timings);
}

void judging_judgement(const struct judging *judging, const struct invocation *invocation,
                       struct judgement *judgement)
{
    enum reason reason = invocation->finding.reason;
    *judgement = (struct judgement){.conclusion = invocation->id,
                                    .session = judging->record.id,
                                    .signer = invocation->signer,
                                    .names_session = invocation->names_session,
                                    .created_at = invocation->created_at,
                                    .reason = reason,
                                    .on_merits = invocation->on_merits,
                                    .claimed = invocation->claimed,
                                    .cutoff = invocation->timing.at};
    memcpy(judgement->message, invocation->finding.message, sizeof judgement->message);
    if (state_of(reason) == STATE_VALID || reason == REASON_WRONG_VERDICT)
        judgement->expected = invocation->expected;
}

void ruling_finish(struct ruling *ruling)
{
    free(ruling->judgements);
    *ruling = (struct ruling){0};
}

static bool ruling_fill(struct ruling *ruling, const struct judging *judging)
{
    const struct record *record = &judging->record;
    struct judgement *judgements =
        reallocarray(ruling->judgements, record->invocation_count + 1, sizeof *judgements);
    if (!judgements)
        return false;
    for (size_t i = 0; i < record->invocation_count; i++)
        judging_judgement(judging, &record->invocations[i], &judgements[i]);
    *ruling = (struct ruling){
        .judgements = judgements,
        .count = record->invocation_count,
        .relay = record->witness.relay,
        .rules_unknown = !record->playable && record->obstacle.reason == REASON_UNKNOWN_RULES,
        .rules = record->session.terms.rules.id,
        .due = judging->due,
        .lacks = judging->lacks,
        .inquiry = record->inquiry,
        .awaits_module = judging->awaits_module,
    };
    if (record->seated)
        lineup_of(&ruling->lineup, &record->session);
    if (record->witness.relay != 0)
        snprintf(ruling->relay_name, sizeof ruling->relay_name, "%s", record->witness.name);
    return true;
}

bool judge_session(const struct archive *archive, struct library *library, const struct id *session,
                   struct ruling *ruling)
{
    struct judging judging = {.record = {.archive = archive, .library = library, .id = *session}};
    ruling->count = 0;
    bool judged = judging_run(&judging) && ruling_fill(ruling, &judging);
    judging_finish(&judging);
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
static bool is_over(const struct judging *judging)
{
    int64_t end = 0;
    for (size_t slot = 0; slot < chain_length(&judging->chain); slot++)
        if (chain_timing(&judging->chain, slot) > end)
            end = chain_timing(&judging->chain, slot);
    return judging->chain.ended && finality_covers(judging, end);
}

static bool is_hopeless(const struct judging *judging, const struct invocation *invocation)
{
    switch (invocation->finding.reason) {
    case REASON_WRONG_VERDICT:
        return !record_attested(&judging->record) &&
               (!is_conceivable(&invocation->claimed, invocation->seat) || is_over(judging));
    case REASON_VOID_SESSION:
    case REASON_BEFORE_START: /* an earlier attestation could still arrive */
        return !judging->record.playable || !record_attested(&judging->record);
    default:
        return state_of(invocation->finding.reason) == STATE_INVALID;
    }
}

bool judge_hopeless(const struct archive *archive, struct library *library,
                    const struct event *conclusion, struct judgement *judgement)
{
    struct judging judging = {.record = {.archive = archive,
                                         .library = library,
                                         .id = event_subject(conclusion),
                                         .newcomer = conclusion}};
    bool hopeless = conclusion->kind == KIND_CONCLUSION && judging_run(&judging) &&
                    is_hopeless(&judging, &judging.record.invocations[0]);
    if (hopeless)
        judging_judgement(&judging, &judging.record.invocations[0], judgement);
    judging_finish(&judging);
    return hopeless;
}
