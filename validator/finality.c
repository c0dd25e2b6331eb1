/* What a closed record allows each finding to be, and which Conclusion ended the game. */
#include "base/time_text.h"
#include "validator/judging.h"

#include <stdlib.h>

/* What is worked out once for all of a session's Conclusions. */
struct finality {
    struct judging *judging;
    const struct timing *first_late; /* of the Plies that are LATE, or NULL */
    const struct timing *late_rival; /* or of such a Game Session */
    struct sanki_replay *with_late;  /* if there is such a Ply, and the kernel is native */
    struct buffer late_plies;
    struct span flagging[2]; /* by seat: see outage_that_flagged */

    const struct invocation *canonical;
    const struct invocation *waiting; /* an earlier one that may yet be right */
    const struct invocation *open[3]; /* by first's share / 50: one that may have been right */
};

static bool late_read(struct finality *finality)
{
    const struct record *record = &finality->judging->record;
    for (size_t i = 1; i < record->session_count; i++)
        if (record->sessions[i].timing.lateness == LATE)
            finality->late_rival = &record->sessions[i].timing;
    for (size_t i = 0; i < record->stray_count; i++) {
        const struct held_ply *held = &record->plies[record->play.ply_count + i];
        if (held->timing.lateness == LATE &&
            (!finality->first_late || held->timing.at < finality->first_late->at))
            finality->first_late = &held->timing;
    }
    if (!finality->first_late || !record->rulebook.native)
        return true;

    struct buffer *all = &finality->late_plies;
    for (size_t i = 0; i < record->play.ply_count + record->stray_count; i++)
        if (i < record->play.ply_count || record->plies[i].timing.lateness == LATE)
            buffer_add(all, &record->play.plies[i], sizeof(struct sanki_ply));
    struct sanki_session play = record->play;
    play.plies = (const struct sanki_ply *)all->bytes;
    play.ply_count = all->size / sizeof *play.plies;
    return !all->failed &&
           sanki_replay_create(&finality->with_late, record->rulebook.native, &play) == SANKI_OK;
}

/* Whether the claim is right if the late Plies count; `otherwise` when that can't be told. */
static bool is_right_with_late(const struct finality *finality, const struct invocation *invocation,
                               bool otherwise)
{
    struct sanki_verdict verdict;
    if (!finality->with_late ||
        !sanki_replay_verdict(finality->with_late, (enum sanki_seat)invocation->seat,
                              (uint64_t)invocation->timing.at, &verdict))
        return otherwise;
    struct claim claim = claim_of(verdict);
    return claim_equal(&claim, &invocation->claimed);
}

static void find_late(struct invocation *invocation, const char *what, const struct timing *timing)
{
    find(&invocation->finding, REASON_LOOSE_RELAY, "%s dated %s %s; otherwise it %s", what,
         time_text(timing->at).text,
         timing->unreceipted
             ? "is on the relay with no receipt from its plugin, so it may be backdated"
             : "turned up after the game's record was closed past that time, so the relay "
               "backdated it or held it back",
         invocation->finding.message);
}

/* Of several, some may be timely and some backdated, and all or none would both be false. */
static bool has_several_unreceipted(const struct record *record, int64_t cutoff)
{
    size_t count = 0;
    for (size_t i = 0; record->by_receipts && i < record->stray_count && count < 2; i++) {
        const struct timing *timing = &record->plies[record->play.ply_count + i].timing;
        count += timing->unreceipted && timing->lateness == LATE && timing->at <= cutoff;
    }
    return count > 1;
}

/* A verdict that an event which we may have missed would change is withdrawn, never reversed. */
static void weigh_late(const struct finality *finality, struct invocation *invocation)
{
    enum reason reason = invocation->finding.reason;
    bool right = reason == REASON_CANONICAL;
    bool ply_matters =
        finality->first_late && finality->first_late->at <= invocation->timing.at &&
        (right || reason == REASON_WRONG_VERDICT) &&
        (is_right_with_late(finality, invocation, !right) != right ||
         (right && has_several_unreceipted(&finality->judging->record, invocation->timing.at)));
    if (invocation->timing.lateness != ON_TIME) {
        invocation->dismissed = invocation->timing.lateness == BACKDATED || !(right || ply_matters);
        find_late(invocation, "this Conclusion", &invocation->timing);
    } else if (finality->late_rival && reason != REASON_VOID_SESSION) {
        find_late(invocation, "a rival Game Session", finality->late_rival);
    } else if (ply_matters) {
        find_late(invocation, "a move", finality->first_late);
    }
}

static void weigh_outage(const struct finality *finality, struct invocation *invocation)
{
    int loser = invocation->claimed.first == 0 ? SANKI_FIRST : SANKI_SECOND;
    struct span outage = finality->flagging[loser];
    if (invocation->finding.reason == REASON_CANONICAL && outage.from != NEVER &&
        strcmp(invocation->claimed.status, "timeout") == 0)
        find(&invocation->finding, REASON_RELAY_OUTAGE,
             "the %s player ran out of time, but the relay was out of service on his turn, from %s "
             "for %s, and he had no time to spare; so nobody is given the win",
             seat_name(loser), time_text(outage.from).text,
             duration_text(later(1, outage.until - outage.from)).text);
}

static bool weigh_closed(struct finality *finality, struct invocation *invocation,
                         const struct closing *closing)
{
    struct judging *judging = finality->judging;
    enum reason reason = invocation->finding.reason;
    weigh_late(finality, invocation);
    if (invocation->finding.reason != reason)
        return true;
    if (closing->coverage != COVERAGE_MIGRATED &&
        (reason == REASON_CANONICAL || reason == REASON_WRONG_VERDICT)) {
        weigh_outage(finality, invocation);
        if (invocation->finding.reason == reason &&
            !deleted_weigh(judging, invocation, closing, finality->canonical))
            return false;
    }
    return fault_weigh(judging, invocation, closing);
}

/* An earlier claim that may have been right holds this one back, unless they score alike. */
static const struct invocation *obstacle_to(const struct finality *finality,
                                            const struct invocation *invocation, bool closed_before)
{
    if (finality->waiting && (!closed_before || finality->waiting->unanswered))
        return finality->waiting;
    for (int share = 0; share <= 100; share += 50)
        if (finality->open[share / 50] && share != invocation->claimed.first)
            return finality->open[share / 50];
    return NULL;
}

/* Of the right claims the earliest counts, so each depends on those before it. */
static void rank(struct finality *finality, struct invocation *invocation, bool closed_before)
{
    struct finding *finding = &invocation->finding;
    enum state state = state_of(finding->reason);
    const struct invocation *obstacle;
    if (state == STATE_PENDING) {
        finality->waiting = finality->waiting ? finality->waiting : invocation;
    } else if (state == STATE_UNVERIFIABLE) {
        /* The native kernel's word is enough to pass over a claim, if not to accuse. */
        bool passed = invocation->dismissed || invocation->claimed.first % 50 != 0 ||
                      (finding->reason == REASON_MODULE_FAILED && invocation->expected.status[0]);
        if (!passed && !finality->open[invocation->claimed.first / 50])
            finality->open[invocation->claimed.first / 50] = invocation;
    } else if (state == STATE_INVALID) {
        return;
    } else if (finality->canonical) {
        find(finding, REASON_REDUNDANT, "%s, but the Conclusion %s had already ended the game",
             finding->message, id_hex(&finality->canonical->id).text);
    } else if ((obstacle = obstacle_to(finality, invocation, closed_before))) {
        invocation->unanswered = obstacle->unanswered;
        find(finding, obstacle->finding.reason, "%s the earlier Conclusion %s; this one %s",
             obstacle == finality->waiting ? "waits for the judgement of"
                                           : "it cannot be known whether the game had ended with",
             id_hex(&obstacle->id).text, finding->message);
    } else {
        finality->canonical = invocation;
    }
}

static bool weigh_all(struct finality *finality, const struct closing *closings)
{
    struct record *record = &finality->judging->record;
    for (int seat = 0; seat < 2; seat++)
        finality->flagging[seat] = record->trust.outage.from == NEVER
                                       ? record->trust.outage
                                       : outage_that_flagged(finality->judging, seat);
    for (size_t i = 0; i < record->invocation_count; i++) {
        struct invocation *invocation = &record->invocations[i];
        bool closed = closings[i].cutoff >= 0;
        if (state_of(invocation->withheld) >= STATE_PENDING) {
            find(&invocation->finding, invocation->withheld,
                 "the validator that wrote this dump could not judge it; on these events alone: %s",
                 invocation->finding.message);
            continue;
        }
        if (closed && !weigh_closed(finality, invocation, &closings[i]))
            return false;
        if (!closed && invocation->timing.lateness != ON_TIME)
            weigh_late(finality, invocation);
        rank(finality, invocation, closed && closings[i].last_event != NEVER);
    }
    return true;
}

static void await_setup(struct judging *judging)
{
    const struct record *record = &judging->record;
    for (size_t i = 0; i < record->invocation_count; i++) {
        enum reason reason = record->invocations[i].finding.reason;
        judging->lacks |= state_of(reason) == STATE_PENDING ||
                          (reason == REASON_UNKNOWN_RULES && !record->held[SETUP_RULES] &&
                           rulebook_wants_event(record->library, &record->session.terms.rules));
    }
}

bool finality_apply(struct judging *judging)
{
    struct record *record = &judging->record;
    if (!record->playable) {
        await_setup(judging);
        return true;
    }
    struct finality finality = {.judging = judging};
    struct closing *closings = calloc(record->invocation_count + 1, sizeof *closings);
    bool applied = closings && closings_find(judging, closings) && late_read(&finality) &&
                   weigh_all(&finality, closings);
    sanki_replay_destroy(finality.with_late);
    buffer_finish(&finality.late_plies);
    free(closings);

    bool set_aside = false;
    for (size_t i = 0; i < record->play.ply_count; i++)
        set_aside |= record->plies[i].set_aside;
    if (finality.canonical && !set_aside)
        judging->length = chain_length_at(&judging->chain, finality.canonical->timing.at);
    if (applied && set_aside)
        record_arrange(record);
    return applied;
}
