#include "validator/admission.h"

#include "validator/forms.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_windowed(unsigned kind)
{
    return kind >= KIND_OPEN_CHALLENGE && kind_is_sanki(kind);
}

void window_write(struct window window, struct buffer *out)
{
    buffer_printf(out,
                  "\"created_at_lower_limit\":%" PRId64 ",\"created_at_upper_limit\":%" PRId64
                  ",\"created_at_window_kinds\":[",
                  window.back, window.ahead);
    for (unsigned kind = KIND_OPEN_CHALLENGE; kind <= KIND_CONCLUSION; kind++)
        if (is_windowed(kind))
            buffer_printf(out, "%u%c", kind, kind < KIND_CONCLUSION ? ',' : ']');
}

bool admit_timing(const struct event *event, struct window window, int64_t now,
                  struct refusal *refusal)
{
    if (!is_windowed(event->kind))
        return true;
    bool ahead = event->created_at > INT64_MAX || (int64_t)event->created_at > now + window.ahead;
    if (!ahead && (int64_t)event->created_at >= now - window.back)
        return true;
    snprintf(refusal->text, sizeof refusal->text,
             "invalid: created_at is more than %" PRId64 " s in the %s (relay clock %" PRId64 ")",
             ahead ? window.ahead : window.back, ahead ? "future" : "past", now);
    return false;
}

static const char *form_fault(const struct event *event)
{
    union {
        struct id attested;
        struct rule_system system;
        struct open_challenge challenge;
        struct founding founding;
        struct game_session session;
        struct ply ply;
        struct conclusion conclusion;
    } form;
    switch (event->kind) {
    case KIND_ATTESTATION:
        return attestation_read(&form.attested, event);
    case KIND_RULE_SYSTEM:
        return rule_system_read(&form.system, event);
    case KIND_OPEN_CHALLENGE:
        return open_challenge_read(&form.challenge, event);
    case KIND_PAIRING:
        return pairing_read(&form.founding, event);
    case KIND_DIRECT_CHALLENGE:
        return direct_challenge_read(&form.founding, event);
    case KIND_GAME_SESSION:
        return game_session_read(&form.session, event);
    case KIND_PLY:
        return ply_read(&form.ply, event);
    case KIND_CONCLUSION:
        return conclusion_read(&form.conclusion, event);
    default:
        return NULL;
    }
}

bool admit_form(const struct event *event, struct refusal *refusal)
{
    const char *fault = form_fault(event);
    if (fault)
        snprintf(refusal->text, sizeof refusal->text, "invalid: malformed %s: %s",
                 kind_name(event->kind), fault);
    return !fault;
}
