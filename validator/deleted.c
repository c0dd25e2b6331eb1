/*
 * A player whose events vanish from the relay has shown his opponent a game other than the one we
 * hold. So no result favours him, and one against him may leave out what he provably removed.
 */
#include "base/time_text.h"
#include "validator/judging.h"

#include <stdlib.h>

enum {
    /* Seconds before a claim in which its signer may or may not have learnt of a deletion. */
    LAST_MOMENTS = 10,
    /* Plies replayed for one player's claims, which takes a fifth of a second at most. */
    REPLAYING_EFFORT_MAX = 400000
};

/* Of one player's events that had vanished at a closing. */
struct vanished {
    bool any;
    int64_t first_gone; /* by when one had gone for certain */
};

static void add_removal(struct vanished *vanished, const struct removal *removal,
                        const struct closing *closing)
{
    if (!removal_vanished(removal, closing))
        return;
    vanished->any = true;
    vanished->first_gone = earlier(vanished->first_gone,
                                   earlier(removal->vanished_at, removal_time(removal, closing)));
}

static struct vanished vanished_of(const struct record *record, int seat,
                                   const struct closing *closing)
{
    struct vanished vanished = {false, NEVER};
    if (!(record->vanished >> seat & 1))
        return vanished;
    for (size_t i = 0; i < record->play.ply_count + record->stray_count; i++)
        if ((int)record->play.plies[i].seat == seat && record->plies[i].timing.at != UNTIMED &&
            record->plies[i].timing.serial <= closing->last_event)
            add_removal(&vanished, ply_removal(record, &record->plies[i]), closing);
    for (size_t i = 0; i < record->session_count; i++)
        if (record->sessions[i].seat == seat)
            add_removal(&vanished, &record->sessions[i].removal, closing);
    return vanished;
}

/* A draw favours whoever claims it. */
static int favoured_by(const struct invocation *invocation)
{
    return claim_share(&invocation->claimed, invocation->seat) >= 50 ? invocation->seat
                                                                     : !invocation->seat;
}

static bool is_removed(const struct view_rules *rules, const struct held_ply *held)
{
    return (int)ply_of(rules->record, held)->seat != favoured_by(rules->invocation) &&
           removal_vanished(ply_removal(rules->record, held), rules->closing) &&
           removal_time(ply_removal(rules->record, held), rules->closing) <= rules->since;
}

static enum presence as_the_relay_had_it(const struct view_rules *rules,
                                         const struct held_ply *held, int64_t *timing)
{
    (void)timing;
    return held->timing.lateness != ON_TIME || is_removed(rules, held) ? PLY_ABSENT : PLY_PRESENT;
}

static enum presence as_a_client_may_have(const struct view_rules *rules,
                                          const struct held_ply *held, int64_t *timing)
{
    (void)timing;
    return held->timing.lateness != ON_TIME ? PLY_ABSENT
           : is_removed(rules, held)        ? PLY_OPTIONAL
                                            : PLY_PRESENT;
}

/*
 * Whether a player later claimed a win or draw that is right on all that we hold, before anything
 * of his was gone. Another validator may have given it to him.
 */
static bool has_sound_claim(const struct view_rules *rules, int seat, int64_t first_gone)
{
    const struct record *record = rules->record;
    const struct invocation *other = rules->invocation + 1;
    for (; other < record->invocations + record->invocation_count && other->timing.at != UNTIMED &&
           record_horizon(record, other->timing.at) < first_gone;
         other++, ++*rules->effort)
        if (claim_equal(&other->claimed, &other->expected) && favoured_by(other) == seat)
            return true;
    return false;
}

static bool is_draw(const struct invocation *invocation)
{
    return invocation->claimed.first == 50;
}

/* Whether its signer moved again, and so did not take the game for over. */
static bool played_on(const struct record *record, const struct invocation *invocation,
                      const struct closing *closing)
{
    for (const struct held_ply *held = record->plies; held < record->plies + record->play.ply_count;
         held++)
        if ((int)ply_of(record, held)->seat == invocation->seat &&
            held->timing.at > invocation->timing.at && held->timing.serial <= closing->last_event)
            return true;
    return false;
}

/* A cheat can make the views too many to try, so the likely ones go first. */
static enum view_search search(struct view_rules *rules, int64_t first_gone, bool *used,
                               size_t *length)
{
    int64_t horizon = record_horizon(rules->record, rules->earliest);
    enum view_search outcome = VIEW_NONE;
    rules->presence = as_the_relay_had_it;
    for (rules->since = horizon; outcome == VIEW_NONE && rules->since >= horizon - LAST_MOMENTS;
         rules->since--)
        outcome = views_search(rules, used, length);
    if (outcome != VIEW_NONE)
        return outcome;
    /*
     * A player stops once the relay shows his claim as right, though it became so only later. But
     * a draw that failed must not come back to save an opponent who has begun to lose.
     */
    rules->since = is_draw(rules->invocation) ||
                           has_sound_claim(rules, !favoured_by(rules->invocation), first_gone)
                       ? horizon
                       : rules->closing->proved_at;
    outcome = views_search(rules, used, length);
    rules->presence = as_a_client_may_have;
    return outcome == VIEW_NONE ? views_search(rules, used, length) : outcome;
}

static bool try_without_removed(struct judging *judging, struct invocation *invocation,
                                const struct closing *closing, int64_t first_gone)
{
    struct record *record = &judging->record;
    struct finding *finding = &invocation->finding;
    struct view_rules rules = {.record = record,
                               .invocation = invocation,
                               .closing = closing,
                               .earliest = invocation->timing.at,
                               .effort = &judging->effort[1][invocation->seat],
                               .effort_max = REPLAYING_EFFORT_MAX};
    bool *used = malloc(record->play.ply_count + record->stray_count + 1);
    enum view_search outcome =
        used ? search(&rules, first_gone, used, &judging->length) : VIEW_OUT_OF_MEMORY;
    if (outcome == VIEW_FOUND) {
        for (size_t i = 0; i < record->play.ply_count; i++)
            record->plies[i].set_aside =
                !used[i] && record->plies[i].timing.at <= invocation->timing.at;
        invocation->expected = invocation->claimed;
        find(finding, REASON_CANONICAL,
             "claims %s, which the rules give at the cutoff without moves that the %s player "
             "deleted from the relay",
             claim_text(&invocation->claimed).text, seat_name(!favoured_by(invocation)));
    } else if (outcome == VIEW_TOO_MANY) {
        invocation->dismissed = true;
        find(finding, REASON_UNWATCHED,
             "the %s player deleted moves from the relay, and it cannot be told how the game "
             "looked without them; with them, it %s",
             seat_name(!favoured_by(invocation)), finding->message);
    }
    free(used);
    return outcome != VIEW_OUT_OF_MEMORY;
}

static void find_suspect(struct invocation *invocation, const struct record *record, int seat)
{
    struct span gap = record->trust.gap.from == NEVER ? record->trust.away : record->trust.gap;
    gap.from = later(gap.from, record->date);
    /* Only a claim that is right on what is left may have ended the game. Others block nothing. */
    invocation->dismissed = invocation->finding.reason != REASON_CANONICAL;
    find(&invocation->finding, REASON_UNWATCHED,
         "the %s player deleted an event that this validator never saw, which may have been a move "
         "made while it was not watching the relay, from %s for %s; on what is left, it %s",
         seat_name(seat), time_text(gap.from).text,
         duration_text(later(1, gap.until - gap.from)).text, invocation->finding.message);
}

bool deleted_weigh(struct judging *judging, struct invocation *invocation,
                   const struct closing *closing, bool game_over)
{
    struct record *record = &judging->record;
    struct finding *finding = &invocation->finding;
    int favoured = favoured_by(invocation);
    if (record->vanished && !deletions_read(record))
        return false;
    struct vanished own = vanished_of(record, favoured, closing);
    struct vanished other = vanished_of(record, !favoured, closing);
    bool barred = own.any || closing->suspects >> favoured & 1;
    if (finding->reason == REASON_WRONG_VERDICT && !barred && !game_over &&
        invocation->withheld == REASON_CANONICAL && claim_is_conceivable(invocation) && other.any &&
        !(is_draw(invocation) && played_on(record, invocation, closing)) &&
        !try_without_removed(judging, invocation, closing, other.first_gone))
        return false;

    int gainer = finding->reason == REASON_WRONG_VERDICT ? !invocation->seat : favoured;
    if (finding->reason == REASON_CANONICAL && own.any) {
        /* If all was still there when he claimed, another validator may have given him the win. */
        invocation->dismissed = own.first_gone <= record_horizon(record, invocation->timing.at);
        find(finding, REASON_UNWATCHED,
             "an event that the %s player signed in this game was deleted from the relay by %s, so "
             "no result favours him; with it, the Conclusion %s",
             seat_name(favoured), time_text(later(own.first_gone, record->date)).text,
             finding->message);
    } else if (finding->reason != REASON_UNWATCHED && closing->suspects >> gainer & 1) {
        find_suspect(invocation, record, gainer);
    }
    return true;
}

/* A rival that its signer deleted, and what was known of that when the record was first closed. */
struct deleted_rival {
    struct held_session held;
    int64_t removed_at, last_event;
};

static bool signer_had_scored(const struct record *record, const struct deleted_rival *rival,
                              bool *scored)
{
    struct judging other = {.record = {record->archive, record->library, .id = rival->held.id}};
    bool read = record_read(&other.record) && claims_check(&other);
    for (size_t i = 0; read && i < other.record.invocation_count; i++) {
        const struct invocation *claim = &other.record.invocations[i];
        *scored |= claim->finding.reason == REASON_CANONICAL &&
                   claim_share(&claim->claimed, other.record.sessions[0].seat) > 0 &&
                   claim->timing.serial <= rival->last_event &&
                   record_horizon(&other.record, claim->timing.at) < rival->removed_at;
    }
    judging_finish(&other);
    return read;
}

/*
 * A rival still displaces if its signer had won or drawn it before he deleted it, since that result
 * may have been published. None can have been for a later rival of his, so two are enough to read.
 */
bool deleted_weigh_rivals(struct record *record)
{
    const struct closing *first = record->relay.closing_count > 0 ? record->relay.closings : NULL;
    struct deleted_rival rivals[2] = {0};
    for (size_t i = 1; i < record->session_count && !record->displacer; i++) {
        const struct held_session *held = &record->sessions[i];
        struct deleted_rival *rival = &rivals[held->seat];
        if (held->set_aside && (!rival->held.set_aside || session_precedes(held, &rival->held)))
            *rival = (struct deleted_rival){*held, removal_time(&held->removal, first),
                                            first ? first->last_event : NEVER};
    }
    for (struct deleted_rival *rival = rivals; rival < rivals + 2 && !record->displacer; rival++) {
        bool scored = false;
        /* An archive lends its memory to one record at a time. */
        if (rival->held.set_aside &&
            !(signer_had_scored(record, rival, &scored) && record_read(record)))
            return false;
        for (size_t i = 1; scored && i < record->session_count; i++) {
            if (id_equal(&record->sessions[i].id, &rival->held.id)) {
                record->sessions[i].set_aside = false;
                record->displacer = &record->sessions[i];
            }
        }
    }
    return true;
}
