/* Which findings may stand, given what is known about how complete the evidence is. */
#include "validator/judging.h"

#include <inttypes.h>

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The moment from which the relay admits nothing with this timing. */
static int64_t horizon_of(const struct record *record, int64_t timing)
{
    return timing + (record_attested(record) ? 0 : record->witness.tolerance) + 1;
}

static int64_t timing_due(const struct record *record, const struct timing *timing)
{
    if (timing->at == UNTIMED)
        return timing->arrival;
    return later(timing->arrival, record_attested(record)
                                      ? later(timing->received, timing->at) + record->witness.grace
                                      : horizon_of(record, timing->at) + record->witness.settle);
}

static int64_t due_of(const struct record *record, const struct timing *timing)
{
    int64_t due = later(timing_due(record, timing), timing_due(record, &record->timing));
    /* Only a query made once the Pairing was known can have asked for its Open Challenges. */
    return record_lacks_challenge(record) ? later(due, record->founding_received) : due;
}

bool finality_is_reached(const struct record *record, const struct invocation *invocation)
{
    return record->witness.met &&
           record->witness.complete_at >= due_of(record, &invocation->timing);
}

bool finality_covers(const struct judging *judging, int64_t timing)
{
    const struct record *record = &judging->record;
    return record->witness.complete_at >= due_of(record, &(struct timing){.at = timing}) &&
           judging->watch.until >= horizon_of(record, timing);
}

static bool is_loose(const struct record *record)
{
    const struct witness *witness = &record->witness;
    return !record_attested(record) &&
           (witness->tolerance <= 0 ||
            (int64_t)record->session.event->created_at + witness->tolerance < witness->clock_since);
}

bool finality_is_possible(const struct record *record)
{
    return record->witness.relay != 0 && record->witness.met && !is_loose(record);
}

static void find_unfollowed(struct finding *finding, const struct record *record)
{
    const struct designation *designation = &record->session.terms.designation;
    struct relay_url url;
    if (designation->attested)
        find(finding, REASON_UNFOLLOWED_RELAY,
             "the session is timed by the timestamper %s, and this validator follows no relay "
             "that its operator names as holding that timestamper's whole record",
             id_hex(&designation->timestamper).text);
    else if (relay_url_parse(&url, designation->relay))
        find(finding, REASON_UNFOLLOWED_RELAY,
             "the session is timed by %.200s, which this validator does not follow", url.name);
    else
        find(finding, REASON_UNFOLLOWED_RELAY,
             "the session's timing relay is not a ws:// or wss:// URL, so it cannot be followed");
}

static void find_loose(struct finding *finding, const struct witness *witness)
{
    if (witness->tolerance > 0)
        find(finding, REASON_LOOSE_RELAY,
             "the session was founded before %" PRId64 ", from when %.160s is known to refuse "
             "backdated events; the operator can vouch for an earlier time with trusted_since",
             witness->clock_since, witness->name);
    else
        find(finding, REASON_LOOSE_RELAY,
             "%.160s is no clock, since it may accept backdated events: its NIP-11 needs a "
             "created_at_lower_limit of 1 to 5, or the operator can vouch with past_tolerance",
             witness->name);
}

static void find_unwatched(struct finding *finding, const char *when)
{
    find(finding, REASON_UNWATCHED,
         "a Ply may have been deleted unseen, as this validator was not following the relay %s and "
         "it is not known to keep evidence (keeps_evidence); by the evidence left: %s",
         when, finding->message);
}

/* Holds a finding back until a query has run, or for another try if one already has. */
static void hold(struct judging *judging, struct invocation *invocation, const char *what)
{
    const struct record *record = &judging->record;
    struct finding *finding = &invocation->finding;
    int64_t due = due_of(record, &invocation->timing);
    if (!record->witness.followed) {
        find_unfollowed(finding, record);
        return;
    }
    if (record->witness.complete_at >= due)
        judging->lacks = true;
    else if (judging->due < 0 || due < judging->due)
        judging->due = due;

    if (finding->reason == REASON_UNTIMED && !what)
        return;
    what = what ? what : record->witness.doubt;
    const char *so_far = finding->reason == REASON_INCOMPLETE ? "no verdict yet" : finding->message;
    if (what)
        find(finding, REASON_INCOMPLETE, "waits for %s; so far: %s", what, so_far);
    else
        find(finding, REASON_INCOMPLETE,
             "waits for a full query of %.100s, made at %" PRId64 " or later, in case an event is "
             "still on its way; so far: %s",
             record->witness.name, due, so_far);
}

static bool lacks_consent(const struct record *record, struct finding *finding)
{
    if (!record_lacks_challenge(record) || (record->joined[0] && record->joined[1]))
        return false;
    find(finding, REASON_NO_CONSENT,
         "an Open Challenge of the Pairing cannot be had, and the player %s signed nothing in the "
         "session, so may never have joined it",
         id_hex(&record->session.players[record->joined[0]]).text);
    return true;
}

static void invocation_settle(struct judging *judging, struct invocation *invocation)
{
    const struct record *record = &judging->record;
    const struct witness *witness = &record->witness;
    const struct watch *watch = &judging->watch;
    struct finding *finding = &invocation->finding;
    bool reached = record->newcomer || finality_is_reached(record, invocation);
    if (lacks_consent(record, finding)) {
        if (witness->relay != 0 && !reached)
            hold(judging, invocation, NULL);
        return;
    }
    /* No later event can give a self-timed Game Session its founding back. */
    bool is_void = finding->reason == REASON_VOID_SESSION && !record_attested(record);
    int64_t horizon =
        horizon_of(record, is_void ? UNTIMED : later(invocation->timing.at, record->timing.at));
    bool complete = is_void || (reached && finding->reason != REASON_UNTIMED);

    if (witness->relay == 0 || (!witness->followed && !complete))
        find_unfollowed(finding, record);
    else if (!witness->met)
        hold(judging, invocation, "the relay's information document (NIP-11)");
    else if (is_loose(record))
        find_loose(finding, witness);
    else if (finding->reason == REASON_INCOMPLETE)
        return; /* until the module has answered */
    else if (witness->lost_from != 0 && horizon > witness->lost_from)
        find(finding, REASON_UNWATCHED,
             "this relay was restored from a backup that ends at %" PRId64
             ", so later Plies may be lost; by the evidence left: %s",
             witness->lost_from, finding->message);
    else if (!watch->from_start)
        find_unwatched(finding, "when the session began");
    else if (watch->until < horizon && !watch->can_grow)
        find_unwatched(finding, "for a minute or more of the session");
    else if (!complete)
        hold(judging, invocation, NULL);
    else if (watch->until < horizon && !is_void && !record->newcomer)
        hold(judging, invocation, "the relay to have been followed live past the cutoff");
    else if (invocation->expected.status[0] && watch_doubts(watch, invocation))
        find_unwatched(finding, "for a moment in which a player may have moved");
}

/* Of the right claims the earliest counts, so each depends on those before it. */
static void canonical_choose(struct judging *judging)
{
    const struct invocation *canonical = NULL;
    const struct invocation *open = NULL; /* an earlier one that may yet be, or have been, right */
    for (size_t i = 0; i < judging->record.invocation_count; i++) {
        struct invocation *invocation = &judging->record.invocations[i];
        struct finding *finding = &invocation->finding;
        if (finding->reason != REASON_CANONICAL) {
            /* The native kernel's word is enough to pass over a claim, if not to accuse. */
            bool passed =
                state_of(finding->reason) == STATE_INVALID ||
                (finding->reason == REASON_MODULE_FAILED && invocation->expected.status[0]);
            if (!passed && (!open || finding->reason == REASON_INCOMPLETE))
                open = invocation;
        } else if (canonical) {
            find(finding, REASON_REDUNDANT, "%s, but the Conclusion %s had already ended the game",
                 finding->message, id_hex(&canonical->id).text);
        } else if (open) {
            find(finding, open->finding.reason, "%s the earlier Conclusion %s; this one %s",
                 open->finding.reason == REASON_INCOMPLETE
                     ? "waits for the judgement of"
                     : "it cannot be known whether the game had ended with",
                 id_hex(&open->id).text, finding->message);
        } else {
            canonical = invocation;
        }
    }
}

void finality_apply(struct judging *judging)
{
    struct record *record = &judging->record;
    for (size_t i = 0; i < record->invocation_count; i++) {
        struct invocation *invocation = &record->invocations[i];
        invocation->on_merits = invocation->finding.reason;
        if (!invocation->names_session)
            continue;
        if (record->playable)
            invocation_settle(judging, invocation);
        else if (state_of(invocation->finding.reason) == STATE_PENDING)
            judging->lacks = true;
        else if (invocation->finding.reason == REASON_UNKNOWN_RULES)
            judging->lacks |= !record->held[SETUP_RULES] &&
                              rulebook_wants_event(record->library, &record->session.terms.rules);
    }
    canonical_choose(judging);
}
