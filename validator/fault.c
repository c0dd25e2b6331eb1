/* An invalid claim does not count. Its signer is at fault only if he cannot have believed it. */
#include "base/time_text.h"
#include "validator/judging.h"

enum {
    /* Seconds for which a relay may hide moves before a query shows it. */
    HIDDEN_UNNOTICED_MAX = 120,
    /* Seconds for a Ply to get from the relay to a player, and for him to notice. */
    A_MOMENT = 2,
    /* Plies replayed for one player's claims, which takes about 10 ms. */
    EXCUSING_EFFORT_MAX = 20000
};

/* From when an event that reached the relay may have been unknown to the signer. */
static int64_t unseen_since(const struct record *record, const struct invocation *invocation)
{
    int64_t cutoff = invocation->timing.at;
    int64_t since =
        cutoff - (record_attested(record) ? record->relay.grace : STAMP_AHEAD) - A_MOMENT;
    /* What the relay took as it failed may have reached him only afterwards. */
    for (size_t i = record->ledger.count; record->trust.outage.from <= cutoff && i-- > 0;) {
        const struct ledger_entry *entry = &record->ledger.entries[i];
        if (entry->fact == FACT_OUTAGE && entry->span.until + RECONNECTING > since)
            since = earlier(since, entry->span.from - A_MOMENT);
    }
    return since;
}

static bool may_be_unseen(const struct view_rules *rules, const struct timing *timing)
{
    return later(record_horizon(rules->record, timing->at), timing->pushed_at) > rules->since;
}

static enum presence presence_to_signer(const struct view_rules *rules, const struct held_ply *held,
                                        int64_t *timing)
{
    int64_t cutoff = rules->invocation->timing.at;
    bool attested = record_attested(rules->record);
    if (attested && held->created_at <= cutoff + STAMP_AHEAD &&
        (*timing == UNTIMED || *timing > cutoff)) {
        /* He saw it, and could not know when it would be attested. */
        *timing = later((int64_t)rules->record->play.start, earlier(held->created_at, cutoff));
        return PLY_OPTIONAL;
    }
    /* It has no timing, but the relay showed it to the players like any other. */
    if (held->timing.unreceipted) {
        *timing = held->created_at;
        return PLY_OPTIONAL;
    }
    if (held->timing.lateness == BACKDATED)
        return PLY_ABSENT;
    /* One that is stamped ahead was on his board before its date. */
    if (!attested && *timing != UNTIMED && *timing > cutoff && *timing <= cutoff + STAMP_AHEAD) {
        *timing = cutoff;
        return PLY_OPTIONAL;
    }
    bool opponents = (int)ply_of(rules->record, held)->seat != rules->invocation->seat;
    bool removed =
        removal_vanished(ply_removal(rules->record, held), rules->closing) ||
        removal_time(ply_removal(rules->record, held), rules->closing) <= cutoff + A_MOMENT;
    /* His own may have followed the claim: one that is dated ahead can be overtaken. */
    const struct timing *claimed = &rules->invocation->timing;
    bool signed_before = !opponents && !attested && held->timing.pushed_at >= 0 &&
                         claimed->pushed_at >= 0 && held->timing.serial < claimed->serial;
    return held->timing.lateness == LATE || (opponents && removed) ||
                   (!signed_before && may_be_unseen(rules, &held->timing))
               ? PLY_OPTIONAL
               : PLY_PRESENT;
}

/* Whether an attestation that the signer cannot have known moved a timing, or gave a first. */
static bool has_moved(const struct view_rules *rules, const struct timing *timing)
{
    bool unseen = rules->closing->coverage != COVERAGE_MIGRATED && may_be_unseen(rules, timing);
    bool held_back = timing->pushed_at >
                     later(timing->at + STAMP_AHEAD + A_MOMENT, rules->invocation->timing.at);
    return timing->at != UNTIMED && timing->at <= rules->invocation->timing.at &&
           (timing->revised || ((timing->retimed || held_back) && unseen));
}

static bool timings_have_moved(const struct view_rules *rules)
{
    const struct record *record = rules->record;
    const struct timing *own = &rules->invocation->timing;
    bool moved = has_moved(rules, &record->timing) || (own->retimed && has_moved(rules, own));
    for (size_t i = 0; !moved && i < record->play.ply_count; i++)
        moved = has_moved(rules, &record->plies[i].timing);
    *rules->effort += (int64_t)record->play.ply_count / SORTING_RATIO;
    return moved;
}

static void excuse(struct invocation *invocation, const char *why)
{
    struct finding *finding = &invocation->finding;
    invocation->at_fault = false;
    find(finding, finding->reason, "%s; the signer is not at fault, as %s", finding->message, why);
}

static void excuse_for_loss(struct invocation *invocation, const char *what, struct span span)
{
    struct finding why;
    find(&why, REASON_UNWATCHED, "a move may have been lost while %s, from %s for %s", what,
         time_text(span.from).text, duration_text(later(1, span.until - span.from)).text);
    excuse(invocation, span.from == NEVER ? "a move may have been lost unseen" : why.message);
}

/* A timestamper that is behind dates a claim long after it was signed, and the Plies before it. */
static enum view_search search_as_signed(struct view_rules rules)
{
    struct invocation as_signed = *rules.invocation;
    /* Whatever its date, he cannot have known the attestations of its last moment. */
    as_signed.timing.at -= A_MOMENT;
    if (as_signed.created_at < (uint64_t)as_signed.timing.at)
        as_signed.timing.at = (int64_t)as_signed.created_at;
    if (as_signed.timing.at < (int64_t)rules.record->play.start)
        return VIEW_NONE;
    rules.invocation = &as_signed;
    rules.since = unseen_since(rules.record, &as_signed);
    rules.earliest = later((int64_t)rules.record->play.start, as_signed.timing.at - STAMP_AHEAD);
    return views_search(&rules, NULL, NULL);
}

static bool weigh_views(struct judging *judging, struct invocation *invocation,
                        const struct view_rules *rules)
{
    if (!deletions_read(&judging->record))
        return false;
    enum view_search outcome = views_search(rules, NULL, NULL);
    if (outcome == VIEW_NONE && record_attested(rules->record))
        outcome = search_as_signed(*rules);
    if (outcome == VIEW_TOO_MANY)
        excuse(invocation, "there are too many ways in which the game may have looked to him");
    else if (outcome == VIEW_FOUND && record_attested(rules->record))
        excuse(invocation, "the claim may have been right before the attestations were known");
    else if (outcome == VIEW_FOUND)
        excuse(invocation, "the claim is right without a move that he may not have seen, or that "
                           "his opponent deleted");
    /* A relay may have been hiding moves when our watch ended, which nothing could show us then. */
    else if (rules->record->trust.gap.from <= invocation->timing.at + HIDDEN_UNNOTICED_MAX &&
             rules->record->unknown_deletions >> !invocation->seat & 1)
        excuse(invocation, "his opponent deleted an event that this validator never saw");
    return outcome != VIEW_OUT_OF_MEMORY;
}

/* A timeout that no result may rest on is no ground for a notice either. */
static bool contradicts_outage_flag(const struct judging *judging, const struct invocation *claim)
{
    int flagged = claim->expected.first == 0 ? SANKI_FIRST : SANKI_SECOND;
    return judging->record.trust.outage.from <= claim->timing.at && claim_is_conceivable(claim) &&
           strcmp(claim->expected.status, "timeout") == 0 &&
           outage_that_flagged(judging, flagged).from != NEVER;
}

bool fault_weigh(struct judging *judging, struct invocation *invocation,
                 const struct closing *closing)
{
    const struct record *record = &judging->record;
    enum reason reason = invocation->finding.reason;
    int64_t cutoff = invocation->timing.at;
    bool attested = record_attested(record);
    invocation->at_fault = reason_may_accuse(reason);
    if (reason != REASON_WRONG_VERDICT && reason != REASON_BEFORE_START)
        return true;
    struct view_rules rules = {
        presence_to_signer, record, invocation, closing, .since = unseen_since(record, invocation),
        /* His clock may be ahead of the timestamper's. */
        .leeway = attested ? STAMP_AHEAD : 0,
        .earliest =
            later((int64_t)record->play.start, cutoff - (attested ? record->relay.grace : 0)),
        .effort = &judging->effort[0][invocation->seat], .effort_max = EXCUSING_EFFORT_MAX};
    bool migrated = closing->coverage == COVERAGE_MIGRATED;

    if (invocation->withheld != REASON_CANONICAL)
        excuse(invocation, "the validator that wrote this dump found");
    else if (attested && (*rules.effort > rules.effort_max || timings_have_moved(&rules)))
        excuse(invocation, "an attestation that came later may have changed the timings");
    else if (migrated && record->late.from > cutoff)
        return true;
    else if (reason == REASON_BEFORE_START) {
        if (attested && (int64_t)record->session.start_at <= cutoff + record->relay.grace)
            excuse(invocation, "he could not know when he and the game would be attested");
        else if (!attested && cutoff < record->timing.at &&
                 (int64_t)record->play.start <= cutoff + STAMP_AHEAD)
            excuse(invocation, "the Game Session may have been stamped ahead");
    } else if (!migrated && closing->coverage != COVERAGE_WHOLE)
        excuse_for_loss(invocation, "this validator was not watching the relay", record->trust.gap);
    else if (record->trust.long_outage.from <= cutoff)
        excuse_for_loss(invocation, "the relay was out of service", record->trust.long_outage);
    else if (contradicts_outage_flag(judging, invocation))
        excuse(invocation, "the flag fell through an outage of the relay");
    else if (claim_is_conceivable(invocation))
        return weigh_views(judging, invocation, &rules);
    return true;
}
