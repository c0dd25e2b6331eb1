/* Whether a Conclusion that a relay is being offered is invalid whatever may still arrive. */
#include "validator/judging.h"

/* Whether the game ended by itself, so long ago that no Ply can change how. */
static bool is_over(const struct judging *judging)
{
    int64_t end = 0;
    for (size_t slot = 0; slot < chain_length(&judging->chain); slot++)
        end = later(end, chain_timing(&judging->chain, slot));
    return judging->chain.ended && closing_is_proved(&judging->record, &(struct timing){.at = end});
}

static bool is_hopeless(const struct judging *judging, const struct invocation *invocation)
{
    switch (invocation->finding.reason) {
    case REASON_WRONG_VERDICT:
        return !record_attested(&judging->record) &&
               (!claim_is_conceivable(invocation) || is_over(judging));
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
