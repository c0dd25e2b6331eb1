/* Which findings may stand, given what is known about how complete the evidence is. */
#include "validator/trial.h"

#include <inttypes.h>

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The moment from which the relay admits nothing with this timing. */
static int64_t horizon_of(const struct dossier *dossier, int64_t timing)
{
    return timing + (dossier_attested(dossier) ? 0 : dossier->witness.tolerance) + 1;
}

static int64_t timing_due(const struct dossier *dossier, const struct timing *timing)
{
    if (timing->at == UNTIMED)
        return timing->arrival;
    return later(timing->arrival, dossier_attested(dossier)
                                      ? later(timing->received, timing->at) + dossier->witness.grace
                                      : horizon_of(dossier, timing->at) + dossier->witness.settle);
}

static int64_t due_of(const struct dossier *dossier, const struct timing *timing)
{
    int64_t due = later(timing_due(dossier, timing), timing_due(dossier, &dossier->timing));
    /* Only a query made once the Pairing was known can have asked for its Open Challenges. */
    return dossier_lacks_challenge(dossier) ? later(due, dossier->founding_received) : due;
}

bool finality_is_reached(const struct dossier *dossier, const struct filing *filing)
{
    return dossier->witness.met && dossier->witness.complete_at >= due_of(dossier, &filing->timing);
}

bool finality_covers(const struct trial *trial, int64_t timing)
{
    const struct dossier *dossier = &trial->dossier;
    return dossier->witness.complete_at >= due_of(dossier, &(struct timing){.at = timing}) &&
           trial->watch.until >= horizon_of(dossier, timing);
}

static bool is_loose(const struct dossier *dossier)
{
    const struct witness *witness = &dossier->witness;
    return !dossier_attested(dossier) &&
           (witness->tolerance <= 0 ||
            (int64_t)dossier->session.event->created_at + witness->tolerance <
                witness->clock_since);
}

bool finality_is_possible(const struct dossier *dossier)
{
    return dossier->witness.relay != 0 && dossier->witness.met && !is_loose(dossier);
}

static void find_unfollowed(struct finding *finding, const struct dossier *dossier)
{
    const struct designation *designation = &dossier->session.terms.designation;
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
static void hold(struct trial *trial, struct filing *filing, const char *what)
{
    const struct dossier *dossier = &trial->dossier;
    struct finding *finding = &filing->finding;
    int64_t due = due_of(dossier, &filing->timing);
    if (!dossier->witness.followed) {
        find_unfollowed(finding, dossier);
        return;
    }
    if (dossier->witness.complete_at >= due)
        trial->lacks = true;
    else if (trial->due < 0 || due < trial->due)
        trial->due = due;

    if (finding->reason == REASON_UNTIMED && !what)
        return;
    what = what ? what : dossier->witness.doubt;
    const char *so_far = finding->reason == REASON_INCOMPLETE ? "no verdict yet" : finding->message;
    if (what)
        find(finding, REASON_INCOMPLETE, "waits for %s; so far: %s", what, so_far);
    else
        find(finding, REASON_INCOMPLETE,
             "waits for a full query of %.100s, made at %" PRId64 " or later, in case an event is "
             "still on its way; so far: %s",
             dossier->witness.name, due, so_far);
}

static bool lacks_consent(const struct dossier *dossier, struct finding *finding)
{
    if (!dossier_lacks_challenge(dossier) || (dossier->joined[0] && dossier->joined[1]))
        return false;
    find(finding, REASON_NO_CONSENT,
         "an Open Challenge of the Pairing cannot be had, and the player %s signed nothing in the "
         "session, so may never have joined it",
         id_hex(&dossier->session.players[dossier->joined[0]]).text);
    return true;
}

static void filing_settle(struct trial *trial, struct filing *filing)
{
    const struct dossier *dossier = &trial->dossier;
    const struct witness *witness = &dossier->witness;
    const struct watch *watch = &trial->watch;
    struct finding *finding = &filing->finding;
    bool reached = dossier->newcomer || finality_is_reached(dossier, filing);
    if (lacks_consent(dossier, finding)) {
        if (witness->relay != 0 && !reached)
            hold(trial, filing, NULL);
        return;
    }
    /* No later event can give a self-timed Game Session its founding back. */
    bool is_void = finding->reason == REASON_VOID_SESSION && !dossier_attested(dossier);
    int64_t horizon =
        horizon_of(dossier, is_void ? UNTIMED : later(filing->timing.at, dossier->timing.at));
    bool complete = is_void || (reached && finding->reason != REASON_UNTIMED);

    if (witness->relay == 0 || (!witness->followed && !complete))
        find_unfollowed(finding, dossier);
    else if (!witness->met)
        hold(trial, filing, "the relay's information document (NIP-11)");
    else if (is_loose(dossier))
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
        hold(trial, filing, NULL);
    else if (watch->until < horizon && !is_void && !dossier->newcomer)
        hold(trial, filing, "the relay to have been followed live past the cutoff");
    else if (filing->expected.status[0] && watch_doubts(watch, filing))
        find_unwatched(finding, "for a moment in which a player may have moved");
}

/* Of the right claims the earliest counts, so each depends on those before it. */
static void canonical_choose(struct trial *trial)
{
    const struct filing *canonical = NULL;
    const struct filing *open = NULL; /* an earlier one that may yet be, or have been, right */
    for (size_t i = 0; i < trial->dossier.filing_count; i++) {
        struct filing *filing = &trial->dossier.filings[i];
        struct finding *finding = &filing->finding;
        if (finding->reason != REASON_CANONICAL) {
            /* The native kernel's word is enough to pass over a claim, if not to accuse. */
            bool passed = state_of(finding->reason) == STATE_INVALID ||
                          (finding->reason == REASON_MODULE_FAILED && filing->expected.status[0]);
            if (!passed && (!open || finding->reason == REASON_INCOMPLETE))
                open = filing;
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
            canonical = filing;
        }
    }
}

void finality_apply(struct trial *trial)
{
    struct dossier *dossier = &trial->dossier;
    for (size_t i = 0; i < dossier->filing_count; i++) {
        struct filing *filing = &dossier->filings[i];
        filing->on_merits = filing->finding.reason;
        if (!filing->names_session)
            continue;
        if (dossier->playable)
            filing_settle(trial, filing);
        else if (state_of(filing->finding.reason) == STATE_PENDING)
            trial->lacks = true;
        else if (filing->finding.reason == REASON_UNKNOWN_RULES)
            trial->lacks |= !dossier->held[PAPER_RULES] &&
                            rulebook_wants_event(dossier->library, &dossier->session.terms.rules);
    }
    canonical_choose(trial);
}
