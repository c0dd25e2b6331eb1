/* A verdict is given on a closed record: one proved complete up to its cutoff, on a trusted relay.
 */
#include "base/time_text.h"
#include "validator/judging.h"

static int64_t timing_due(const struct record *record, const struct timing *timing)
{
    if (timing->at == UNTIMED)
        return timing->arrival;
    return later(timing->arrival, record_attested(record)
                                      ? later(timing->received_at, timing->at) + record->relay.grace
                                      : record_horizon(record, timing->at) + record->relay.settle);
}

/* From when a query can prove the record complete up to that timing. */
static int64_t due_of(const struct record *record, const struct timing *timing)
{
    int64_t due = later(timing_due(record, timing), timing_due(record, &record->timing));
    /* Only a query made once the Pairing was known can have asked for its Open Challenges. */
    return record_lacks_challenge(record)
               ? later(due, record->deliveries[SETUP_FOUNDING].received_at)
               : due;
}

static int64_t queried_at(const struct record *record, int64_t cutoff)
{
    return cutoff < record->relay.crowded_at || record->ended_before_crowd
               ? record->relay.queried_at
               : -1;
}

static int64_t proved_at(const struct record *record, int64_t cutoff)
{
    return later(record->relay.scanned_at, queried_at(record, cutoff));
}

bool closing_is_proved(const struct record *record, const struct timing *timing)
{
    const struct session_relay *relay = &record->relay;
    if (relay->closing_count > 0 && relay->closings[relay->closing_count - 1].reach >= timing->at)
        return true;
    return proved_at(record, timing->at) >= due_of(record, timing) &&
           record->trust.known_until >= record_horizon(record, timing->at);
}

static bool has_ended(const struct sanki_replay *replay, enum sanki_seat invoker, int64_t time)
{
    struct sanki_verdict verdict;
    return sanki_replay_verdict(replay, invoker, (uint64_t)time, &verdict) &&
           verdict.status != SANKI_RESIGNATION && verdict.status != SANKI_AGREEMENT;
}

bool closing_weigh_crowd(struct record *record)
{
    struct sanki_replay *replay;
    int64_t before = record->relay.crowded_at - 1;
    /* Without what has vanished, the game may have gone on. */
    if (!record->playable || record->relay.crowded_at == NEVER || before < 0 || record->vanished ||
        record_attested(record) || !record->rulebook.native)
        return true;
    if (sanki_replay_create(&replay, record->rulebook.native, &record->play) != SANKI_OK)
        return false;
    record->ended_before_crowd =
        has_ended(replay, SANKI_FIRST, before) && has_ended(replay, SANKI_SECOND, before);
    sanki_replay_destroy(replay);
    return true;
}

bool closing_is_possible(const struct record *record)
{
    return record->relay.closing_count > 0 ||
           (record->relay.no != 0 && record->relay.nip11_read &&
            (record_attested(record) || record->trust.clock_until >= 0));
}

/* Whether only the Game Session and its rivals bear on the finding, whatever its cutoff. */
static bool rests_on_session(const struct invocation *invocation)
{
    return invocation->timing.at == UNTIMED || invocation->finding.reason == REASON_VOID_SESSION;
}

static int64_t cutoff_of(const struct record *record, const struct invocation *invocation)
{
    return rests_on_session(invocation) ? record->date : later(record->date, invocation->timing.at);
}

/* No move that vanished unseen can have made a player sign his own loss against his will. */
static bool is_own_loss(const struct invocation *invocation)
{
    return invocation->finding.reason == REASON_CANONICAL &&
           claim_share(&invocation->claimed, invocation->seat) == 0;
}

static const struct closing *stored_closing(const struct record *record,
                                            const struct invocation *invocation)
{
    const struct closing *closings = record->relay.closings;
    size_t count = record->relay.closing_count;
    int64_t cutoff = rests_on_session(invocation) ? -1 : invocation->timing.at;
    int64_t serial = rests_on_session(invocation) ? 0 : invocation->timing.serial;
    size_t first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = (first + end) / 2;
        if (closings[middle].reach < cutoff || closings[middle].last_event < serial)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < count; i++)
        if (closings[i].cutoff >= cutoff &&
            (closings[i].coverage != COVERAGE_LONG_GAP || is_own_loss(invocation)))
            return &closings[i];
    return NULL;
}

/* What the relay took by the horizon, it may have pushed only later. */
static bool is_during_play(const struct record *record, struct span span, int64_t cutoff)
{
    return span.from < record_horizon(record, cutoff) + record->relay.settle;
}

static enum coverage coverage_to(const struct record *record, int64_t cutoff)
{
    if (record->trust.long_gap.from < record_horizon(record, cutoff))
        return COVERAGE_LONG_GAP;
    return is_during_play(record, record->trust.gap, cutoff) ||
                   (record->ended_before_crowd && cutoff >= record->relay.crowded_at)
               ? COVERAGE_SHORT_GAP
               : COVERAGE_WHOLE;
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

/* It must have been a clock until the last event came, since that could be dated at any time. */
static bool clock_fails(const struct record *record, int64_t horizon, struct finding *finding)
{
    const struct trust *trust = &record->trust;
    const char *name = record->relay.name;
    if (record->timing.unreceipted)
        find(finding, REASON_LOOSE_RELAY,
             "%.160s has the Game Session, but its plugin gave no receipt for it, so the game's "
             "times cannot be trusted",
             name);
    else if (trust->clock_since == NEVER)
        find(finding, REASON_LOOSE_RELAY,
             "%.160s is no clock, since it may accept backdated events: it needs the plugin "
             "sankid-strfry, or a "
             "created_at_lower_limit of 1 to 5 in its NIP-11, or the operator's word in "
             "past_tolerance",
             name);
    else if (trust->clock_until < 0 && record->date < trust->clock_since)
        find(finding, REASON_LOOSE_RELAY,
             "the game began before %s, from when %.160s is known to refuse backdated events; the "
             "operator can vouch for an earlier time with trusted_since",
             time_text(trust->clock_since).text, name);
    /* In its last second as a clock it may already have let an event in late. */
    else if (trust->clock_until < horizon || trust->clock_until <= record->last_received)
        find(finding, REASON_LOOSE_RELAY,
             "%.160s was not known to refuse backdated events %s %s, so the game's times cannot be "
             "trusted",
             name, trust->clock_until < 0 ? "when the game began, at" : "after",
             time_text(trust->clock_until < 0 ? record->date : trust->clock_until).text);
    else if (trust->no_clock.from < horizon)
        find(finding, REASON_LOOSE_RELAY,
             "%.160s broke its time window: an event dated %s came from it %s late, so the times "
             "of games played meanwhile cannot be trusted",
             name, time_text(trust->no_clock.from).text,
             duration_text(trust->no_clock.until - trust->no_clock.from).text);
    else
        return false;
    return true;
}

/* A relay that keeps evidence may still prune old games, and it begins with their Conclusions. */
static bool was_pruned_unseen(const struct record *record, struct invocation *invocation)
{
    struct finding *finding = &invocation->finding;
    if (!invocation->vanished || !record->trust.kept || record->by_receipts ||
        is_own_loss(invocation) ||
        !is_during_play(record, record->trust.away, cutoff_of(record, invocation)))
        return false;
    /* Its signer may have removed it, and a wrong claim must not hold up his opponent's. */
    invocation->dismissed = finding->reason != REASON_CANONICAL;
    find(finding, REASON_UNWATCHED,
         "the relay no longer has this Conclusion, so it may have dropped moves too that were made "
         "while this validator was away; on what is left, it %s",
         finding->message);
    return true;
}

static bool evidence_may_be_lost(const struct record *record, struct invocation *invocation)
{
    struct finding *finding = &invocation->finding;
    const struct trust *trust = &record->trust;
    int64_t cutoff = cutoff_of(record, invocation);
    struct span gap = trust->long_gap;
    if (trust->lost.from < record_horizon(record, cutoff))
        find(finding, REASON_UNWATCHED,
             "at %s this relay went on from another copy of its record, so moves made since %s may "
             "be lost; on what is left, it %s",
             time_text(trust->lost.until).text,
             time_text(later(trust->lost.from, record->date)).text, finding->message);
    else if (coverage_to(record, cutoff) != COVERAGE_LONG_GAP || is_own_loss(invocation))
        return false;
    else if (gap.from < 0)
        find(finding, REASON_UNWATCHED,
             "a move may have been deleted unseen: the relay is not known to keep evidence "
             "(keeps_evidence), and this validator began to watch it only at %s; on what is left, "
             "it %s",
             time_text(gap.until).text, finding->message);
    else
        find(finding, REASON_UNWATCHED,
             "a move may have been deleted unseen: the relay is not known to keep evidence "
             "(keeps_evidence), and this validator was away from %s for %s; on what is left, it %s",
             time_text(gap.from).text, duration_text(gap.until - gap.from).text, finding->message);
    return true;
}

/* Holds a finding back until a query has run, or for another try if one already has. */
static void hold(struct judging *judging, struct invocation *invocation, int64_t proved,
                 const char *what)
{
    const struct record *record = &judging->record;
    struct finding *finding = &invocation->finding;
    int64_t due = due_of(record, &invocation->timing);
    if (!record->relay.followed) {
        find_unfollowed(finding, record);
        return;
    }
    if (proved >= due)
        judging->lacks = true;
    else if (judging->due < 0 || due < judging->due)
        judging->due = due;

    if (finding->reason == REASON_UNTIMED && !what)
        return;
    what = what ? what : record->relay.doubt;
    const char *so_far = finding->reason == REASON_INCOMPLETE ? "no verdict yet" : finding->message;
    if (what)
        find(finding, REASON_INCOMPLETE, "waits for %s; so far: %s", what, so_far);
    else
        find(finding, REASON_INCOMPLETE,
             "waits until %s, and then for an answer from %.100s, in case a move is still on its "
             "way; so far: %s",
             time_text(due).text, record->relay.name, so_far);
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

static bool is_distrusted(const struct record *record, struct invocation *invocation, bool closed)
{
    struct span span = record->trust.distrusted;
    int64_t cutoff = cutoff_of(record, invocation);
    if (span.from > (closed ? cutoff : later(cutoff, record->last_received)))
        return false;
    find(&invocation->finding, REASON_LOOSE_RELAY,
         "this validator's operator distrusts %.160s from %s until %s", record->relay.name,
         time_text(span.from).text, time_text(span.until).text);
    return true;
}

/*
 * A scan of history can lose a page unnoticed, and does not show what has vanished. So it is no
 * ground for a finding that rests on a Ply's absence, nor for any on a relay that deletes.
 */
static bool needs_own_query(const struct record *record, const struct invocation *invocation,
                            enum coverage coverage)
{
    return reason_may_accuse(invocation->finding.reason) ||
           strcmp(invocation->claimed.status, "timeout") == 0 ||
           (!record->trust.kept && coverage != COVERAGE_LONG_GAP);
}

/* Fills the closing that the invocation could have now, or replaces its finding. */
static void try_to_close(struct judging *judging, struct invocation *invocation,
                         struct closing *closing)
{
    struct record *record = &judging->record;
    const struct session_relay *relay = &record->relay;
    struct finding *finding = &invocation->finding;
    int64_t cutoff = cutoff_of(record, invocation);
    int64_t horizon = record_horizon(record, cutoff);
    enum coverage coverage = coverage_to(record, cutoff);
    int64_t proved = needs_own_query(record, invocation, coverage) ? queried_at(record, cutoff)
                                                                   : proved_at(record, cutoff);
    bool reached = record->newcomer || proved >= due_of(record, &invocation->timing);
    bool wants_deletions = is_during_play(record, record->trust.gap, cutoff) || record->vanished;
    record->inquiry.wants_deletions |= wants_deletions;

    if (relay->no == 0)
        find_unfollowed(finding, record);
    else if (!relay->nip11_read)
        hold(judging, invocation, -1, "the relay's information document (NIP-11)");
    else if ((!record_attested(record) && clock_fails(record, horizon, finding)) ||
             finding->reason == REASON_INCOMPLETE || evidence_may_be_lost(record, invocation) ||
             was_pruned_unseen(record, invocation))
        return;
    else if (!reached && !record->by_receipts &&
             relay->queried_at >= due_of(record, &invocation->timing))
        hold(judging, invocation, proved,
             "the relay to list a second that a player filled with more events than fit in an "
             "answer");
    else if (!reached || finding->reason == REASON_UNTIMED)
        hold(judging, invocation, proved, NULL);
    else if (!record->newcomer && coverage != COVERAGE_LONG_GAP &&
             record->trust.known_until < horizon)
        hold(judging, invocation, proved, "the relay to have been followed live past the cutoff");
    else if (!record->newcomer && wants_deletions && !relay->deletions_queried)
        hold(judging, invocation, proved, "the relay to list the players' deletion requests");
    else
        *closing = (struct closing){cutoff, NEVER, proved_at(record, -1), coverage, 0, cutoff};
}

static void find_one(struct judging *judging, struct invocation *invocation,
                     struct closing *closing)
{
    const struct record *record = &judging->record;
    enum reason reason = invocation->finding.reason;
    const struct closing *stored =
        reason == REASON_UNTIMED ? NULL : stored_closing(record, invocation);
    if (lacks_consent(record, &invocation->finding)) {
        if (record->relay.no != 0 && !record->newcomer &&
            proved_at(record, invocation->timing.at) < due_of(record, &invocation->timing))
            hold(judging, invocation, -1, NULL);
    } else if (is_distrusted(record, invocation, stored)) {
        invocation->unanswered = false;
    } else if (stored) {
        *closing = *stored;
    } else if (invocation->timing.lateness == ON_TIME) {
        try_to_close(judging, invocation, closing);
    }
}

/* What was removed past the plugin while we were away has left its receipt, which says whose it
 * was. */
static bool weigh_receipts(const struct record *record, struct closing *closing)
{
    const struct archive *archive = record->archive;
    const struct id *subjects[] = {&record->id, &record->inquiry.founding};
    if (!record->by_receipts || !archive->misses || record->newcomer ||
        !is_during_play(record, record->trust.away, closing->cutoff))
        return true;
    for (unsigned seat = 0; seat < 2; seat++) {
        bool missed = false;
        for (size_t i = 0; i < COUNT_OF(subjects); i++)
            if (!archive->misses(archive->context, subjects[i], &record->session.players[seat],
                                 record_horizon(record, closing->cutoff), closing->proved_at,
                                 &missed))
                return false;
        closing->suspects |= (unsigned)missed << seat;
        closing->coverage = missed ? COVERAGE_SHORT_GAP : closing->coverage;
    }
    return true;
}

/* Later closings of one judgement that say the same as the last are folded into it. */
static bool add_closing(struct judging *judging, struct closing *closing)
{
    struct record *record = &judging->record;
    if (is_during_play(record, record->trust.gap, closing->cutoff)) {
        if (!deletions_read(record))
            return false;
        closing->suspects = record->unknown_deletions | record->relay.unlisted;
    }
    if (!weigh_receipts(record, closing))
        return false;
    struct buffer *list = &judging->closings;
    struct closing *last = list->size > 0 ? (struct closing *)(list->bytes + list->size) - 1 : NULL;
    if (last && last->coverage == closing->coverage && last->suspects == closing->suspects)
        last->cutoff = later(last->cutoff, closing->cutoff);
    else if (!last || closing->cutoff > last->cutoff)
        buffer_add(list, closing, sizeof *closing);
    return !list->failed;
}

bool closings_find(struct judging *judging, struct closing *closings)
{
    struct record *record = &judging->record;
    int64_t held_from = NEVER;
    record->inquiry.deletions_since = record->date - STAMP_AHEAD;
    for (size_t i = 0; i < record->invocation_count; i++) {
        struct invocation *invocation = &record->invocations[i];
        bool has_cutoff = !rests_on_session(invocation);
        closings[i].cutoff = -1;
        if (invocation->names_session)
            find_one(judging, invocation, &closings[i]);
        if (has_cutoff && closings[i].cutoff < 0 && invocation->finding.reason == REASON_INCOMPLETE)
            held_from = earlier(held_from, later(record->date, invocation->timing.at));
    }
    /* A closing speaks for every claim up to its cutoff, so none may pass one that is held. */
    for (size_t i = 0; i < record->invocation_count; i++) {
        struct finding *finding = &record->invocations[i].finding;
        if (closings[i].cutoff < 0 || closings[i].last_event != NEVER)
            continue;
        if (closings[i].cutoff >= held_from) {
            closings[i].cutoff = -1;
            find(finding, REASON_INCOMPLETE,
                 "waits for the judgement of an earlier Conclusion; so far: %s", finding->message);
        } else if (!add_closing(judging, &closings[i])) {
            return false;
        }
    }
    return true;
}
