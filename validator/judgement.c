#include "validator/judgement.h"

static const char *const state_names[STATE_COUNT] = {"valid", "invalid", "pending", "unverifiable"};

static const struct {
    const char *name;
    enum state state;
} reasons[REASON_COUNT] = {
    [REASON_CANONICAL] = {"canonical", STATE_VALID},
    [REASON_REDUNDANT] = {"redundant", STATE_VALID},
    [REASON_WRONG_VERDICT] = {"wrong_verdict", STATE_INVALID},
    [REASON_BEFORE_START] = {"before_start", STATE_INVALID},
    [REASON_MALFORMED] = {"malformed", STATE_INVALID},
    [REASON_NOT_A_PLAYER] = {"not_a_player", STATE_INVALID},
    [REASON_VOID_SESSION] = {"void_session", STATE_INVALID},
    [REASON_MISSING_SESSION] = {"missing_session", STATE_PENDING},
    [REASON_MISSING_FOUNDING] = {"missing_founding", STATE_PENDING},
    [REASON_UNTIMED] = {"untimed", STATE_PENDING},
    [REASON_INCOMPLETE] = {"incomplete", STATE_PENDING},
    [REASON_UNKNOWN_RULES] = {"unknown_rules", STATE_UNVERIFIABLE},
    [REASON_UNFOLLOWED_RELAY] = {"unfollowed_relay", STATE_UNVERIFIABLE},
    [REASON_LOOSE_RELAY] = {"loose_relay", STATE_UNVERIFIABLE},
    [REASON_UNWATCHED] = {"unwatched", STATE_UNVERIFIABLE},
    [REASON_NO_CONSENT] = {"no_consent", STATE_UNVERIFIABLE},
    [REASON_MODULE_FAILED] = {"module_failed", STATE_UNVERIFIABLE},
    [REASON_RELAY_OUTAGE] = {"relay_outage", STATE_UNVERIFIABLE},
};

enum state state_of(enum reason reason)
{
    return reasons[reason].state;
}

const char *state_name(enum state state)
{
    return state_names[state];
}

const char *reason_name(enum reason reason)
{
    return reasons[reason].name;
}

bool reason_may_accuse(enum reason reason)
{
    return reason == REASON_WRONG_VERDICT || reason == REASON_BEFORE_START ||
           reason == REASON_MALFORMED;
}

bool claim_name(struct claim *claim, struct text status)
{
    if (status.size == 0 || status.size >= sizeof claim->status)
        return false;
    for (size_t i = 0; i < status.size; i++)
        if (status.bytes[i] < 'a' || status.bytes[i] > 'z')
            return false;
    memcpy(claim->status, status.bytes, status.size);
    claim->status[status.size] = '\0';
    return true;
}

bool claim_equal(const struct claim *a, const struct claim *b)
{
    return a->first == b->first && a->second == b->second && strcmp(a->status, b->status) == 0;
}

void claim_write(const struct claim *claim, struct buffer *out)
{
    buffer_printf(out, "{\"status\":\"%s\",\"result\":{\"first\":%d,\"second\":%d}}", claim->status,
                  claim->first, claim->second);
}

void judgement_write(const struct judgement *judgement, struct buffer *out)
{
    buffer_add_string(out, "{\"conclusion\":");
    buffer_add_json_id(out, &judgement->conclusion);
    buffer_add_string(out, ",\"session\":");
    if (judgement->names_session)
        buffer_add_json_id(out, &judgement->session);
    else
        buffer_add_string(out, "null");
    buffer_add_string(out, ",\"signer\":");
    buffer_add_json_id(out, &judgement->signer);
    buffer_printf(out, ",\"state\":\"%s\",\"reason\":\"%s\",\"at_fault\":%s,\"message\":",
                  state_name(state_of(judgement->reason)), reason_name(judgement->reason),
                  judgement->at_fault ? "true" : "false");
    buffer_add_json_string(out, text_of(judgement->message));
    if (judgement->claimed.status[0]) {
        buffer_add_string(out, ",\"claimed\":");
        claim_write(&judgement->claimed, out);
    }
    if (judgement->expected.status[0]) {
        buffer_add_string(out, ",\"expected\":");
        claim_write(&judgement->expected, out);
    }
    if (judgement->cutoff >= 0) {
        buffer_add_string(out, ",\"cutoff\":");
        buffer_add_uint(out, (uint64_t)judgement->cutoff);
    }
    buffer_add_char(out, '}');
}
