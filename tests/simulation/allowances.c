#include "tests/simulation/allowances.h"

#include "tests/simulation/faults.h"
#include "tests/simulation/plugin.h"
#include "tests/simulation/truth.h"

enum {
    /* A follower finds its connection dead, backs off, and connects again. */
    RECOVERY_MS = 25000,
    /* A relay's players come back in five seconds, and its outages are known to the second. */
    RECONNECT_MS = 8000,
    MINUTE_MS = 60000,
    STEP_DOUBTED_MS = 150000,
    NOTICEABLY_LATE_MS = (WINDOW_BACK + 1 + SETTLE + 3) * 1000
};

#define ROLLBACKS (FAULT(OLD_DATABASE) | FAULT(OLD_MACHINE))
#define STOPS                                                                                      \
    (FAULT(KILLED) | FAULT(STOPPED) | FAULT(FROZEN) | FAULT(SLOW_DISK) | FAULT(FAILING_DISK) |     \
     FAULT(MISNAMED) | ROLLBACKS)
#define GAPS (STOPS | FAULT(RELAY_KILLED) | FAULT(UNFOLLOWED) | FAULT(CUT_OFF))
/* After these, a follower can't tell for how long it was not shown everything. */
#define BLINDINGS                                                                                  \
    (FAULT(UNPUSHED) | FAULT(ERRATIC) | FAULT(HIDES_PLIES) | FAULT(IGNORES_BROAD_FILTERS) |        \
     FAULT(FAILED_READS))

/* From a game's first event until the validator can have closed its record. */
struct period {
    int node;
    int64_t from_ms, until_ms;
};

static struct period period_of(const struct game *game, const struct post *conclusion, int node)
{
    const struct post *last = conclusion && conclusion->attestation ? conclusion->attestation
                              : conclusion                          ? conclusion
                                                                    : game->last;
    int64_t wait = WINDOW_AHEAD + (world.attested ? GRACE : WINDOW_BACK + 1 + SETTLE) + 5;
    return (struct period){node, game->begins_ms - 2000,
                           later_of(last->sent_ms, last->stored_ms) + wait * 1000};
}

static int64_t lasted(struct period period, uint64_t types, int64_t extra_ms)
{
    return faults_within(types, period.node, period.from_ms, period.until_ms, extra_ms);
}

static struct period at_relay(struct period period)
{
    period.node = world.deployment == BUILT_IN ? 0 : RELAY;
    return period;
}

/* For the built-in relay, which follows a step of the clock two minutes later. */
static int64_t outage_ms(struct period period)
{
    /* A broken network looks like a frozen strfry, until a ping times out and we connect again. */
    if (world.deployment == GUARDED)
        return lasted(period,
                      FAULT(RELAY_STALLS) | FAULT(RELAY_KILLED) | FAULT(PLUGIN_DROPPED) |
                          FAULT(ERRATIC),
                      RECONNECT_MS) +
               lasted(period, FAULT(CUT_OFF), RECOVERY_MS);
    return world.deployment != BUILT_IN
               ? 0
               : lasted(at_relay(period), STOPS, RECONNECT_MS) +
                     lasted(at_relay(period), FAULT(CLOCK_STEPPED), 700000);
}

static int64_t gap_ms(struct period period)
{
    int64_t total_ms = lasted(period, GAPS, RECOVERY_MS) +
                       lasted(period, BLINDINGS, 2 * MINUTE_MS) +
                       (lasted(period, FAULT(RELOADED), 0) ? 2000 : 0);
    /* It does not follow again until it has read the NIP-11 document. */
    return total_ms ? total_ms + lasted(period, FAULT(NIP11_BLIP), RECOVERY_MS) : 0;
}

/* While strfry was down, or had yet to start it, it may as well have run without the plugin. */
static bool may_delete(struct period period)
{
    period.until_ms += gap_ms(period);
    return world.deployment == DELETING ||
           (world.deployment == GUARDED &&
            plugin_first_started_ms() >= period.from_ms - WINDOW_AHEAD * 1000) ||
           lasted(period, FAULT(RELAY_KILLED) | FAULT(PLUGIN_DROPPED), RECOVERY_MS);
}

bool had_fault(const struct game *game, int node)
{
    struct period period = period_of(game, NULL, node);
    return lasted(period, ANY_FAULT, RECOVERY_MS) || gap_ms(period) || outage_ms(period);
}

/* Whether the relay was seen, or could be seen, to be no clock for some of the time. */
static bool clock_is_in_doubt(struct period period)
{
    bool is_delayed = lasted(period, FAULT(ERRATIC), RECOVERY_MS);
    for (const struct game *game = games; game < games + GAMES && !world.attested; game++)
        EACH_POST (post, game) {
            const struct known *known = &post->known[period.node];
            int64_t came_ms = is_delayed && known->pushed ? known->first_ms : post->stored_ms;
            if (post->kind >= DIRECT_CHALLENGE && post->stored_ms &&
                (post->lateness || came_ms > (post->stamp + SETTLE + 1) * 1000) &&
                post->stamp * 1000 <= period.until_ms && came_ms + 2000 >= period.from_ms &&
                (world.deployment != BUILT_IN || period.node != 0))
                return true;
        }
    return false;
}

/* What a node lost in a rollback, or took for another relay's, can't be fetched once it is gone. */
static bool is_held(const struct post *post, int node)
{
    int64_t first_ms = post->known[node].first_ms;
    return first_ms && !(post->vanished_ms &&
                         faults_within(ROLLBACKS | FAULT(MISNAMED), node, first_ms, first_ms, 0));
}

static bool names_unseen(const struct post *request, int node)
{
    return !request->about ||
           !(request->about->kind == OPEN_CHALLENGE || is_held(request->about, node));
}

struct holding {
    int node;
    bool with_vanished;
};

static int64_t timing_as_held(const struct post *post, const void *context)
{
    const struct holding *holding = context;
    bool counts = is_held(post, holding->node) &&
                  (holding->with_vanished || !post->vanished_ms || post->kind != PLY);
    return counts ? true_time(post) : UNTIMED;
}

static bool is_right_as_held(const struct post *conclusion, struct holding holding)
{
    struct board board;
    board_open(&board, conclusion->about, timing_as_held, &holding);
    bool right = board_bears_out(&board, conclusion, true_time(conclusion));
    board_close(&board);
    return right;
}

/* An event that the claim needs came and went unseen, so nobody can tell that it ever was. */
static bool rests_on_missed(const struct post *conclusion, int node)
{
    bool missed_ply = false;
    EACH_POST (post, conclusion->game) {
        if (!post->vanished_ms || is_held(post, node))
            continue;
        if (post == conclusion || post == conclusion->about || post == conclusion->game->founding)
            return true;
        missed_ply |= post->kind == PLY;
    }
    return missed_ply && !is_right_as_held(conclusion, (struct holding){node, true}) &&
           !is_right_as_held(conclusion, (struct holding){node, false});
}

/* Until a relay has pushed an event, nothing shows that it would. */
static bool had_seen_any(struct period period)
{
    for (const struct game *game = games; game < games + GAMES; game++)
        if (game->first->known[period.node].pushed &&
            game->first->known[period.node].first_ms < period.from_ms - 15000)
            return true;
    return false;
}

/* A node has no word on the relay from before it came, or for while it was not in the settings. */
static bool is_outside_trust(struct period period)
{
    struct period until_judged = {period.node, period.from_ms, period.until_ms + MINUTE_MS};
    struct period since = {period.node, period.from_ms, now_ms()};
    /* A sankid relay speaks for its past, back to its last rollback. */
    bool is_vouched_for = world.deployment == BUILT_IN && !lasted(at_relay(since), ROLLBACKS, 0);
    return (lasted(period, FAULT(NOT_YET_STARTED), RECOVERY_MS) && !is_vouched_for) ||
           lasted(until_judged, FAULT(TRUST_MOVED), 2000) ||
           lasted(period, FAULT(UNFOLLOWED) | FAULT(MISNAMED), RECOVERY_MS);
}

static bool is_open(const struct post *session, int64_t time)
{
    enum sanki_status status = status_at(session, time);
    return status == SANKI_ONGOING || status == SANKI_RESIGNATION || status == SANKI_AGREEMENT;
}

static bool lost_any(const struct game *game)
{
    EACH_POST (post, game)
        if (post->vanished_ms && post->kind >= GAME_SESSION)
            return true;
    return false;
}

/*
 * A flood fills a second, on a relay with no means to list one. It came unwatched while the game
 * was open, and so may hide a move.
 */
static bool is_unlistable(const struct post *conclusion, struct period period)
{
    const struct game *game = conclusion->game;
    const struct fault *pages = fault_now(SMALL_PAGES, RELAY);
    if (!pages)
        return false;
    EACH_POST (one, game) {
        int64_t count = 0;
        EACH_POST (post, game)
            count += post->kind >= PLY && post->stored_ms && post->stamp == one->stamp;
        if (count < pages->amount)
            continue;
        struct period second = {period.node, (one->stamp - WINDOW_AHEAD - 2) * 1000,
                                (one->stamp + WINDOW_AHEAD + SETTLE) * 1000 + RECOVERY_MS};
        if ((world.attested ? gap_ms(period)
                            : gap_ms(second) && one->stamp <= true_time(conclusion) &&
                                  (lost_any(game) || is_open(conclusion->about, one->stamp - 1))))
            return true;
    }
    return false;
}

static bool has_no_grounds(const struct post *conclusion, struct period period)
{
    int64_t gap = gap_ms(period);
    /* A follower closes no record while the relay is out. */
    if (period.node != 0)
        period.until_ms += outage_ms(period);
    /* Nor while it is away, and a relay that was rolled back no longer speaks for its past. */
    struct period until_back = {period.node, period.from_ms,
                                period.until_ms + (period.node ? gap : 0)};
    if (world.deployment == BUILT_IN &&
        (lasted(at_relay(until_back), ROLLBACKS | FAULT(MISNAMED), RECONNECT_MS) ||
         (period.node != 0 && lasted(at_relay(period), FAULT(CLOCK_STEPPED), STEP_DOUBTED_MS))))
        return true;
    if (world.deployment == DELETING && lasted(period, FAULT(SLOW_AUTH), 0) &&
        !had_seen_any(period))
        return true;
    if (may_delete(period) && gap &&
        (gap >= MINUTE_MS || !had_seen_any(period) || rests_on_missed(conclusion, period.node)))
        return true;
    if (lasted(period, FAULT(PLUGIN_DROPPED), RECONNECT_MS) || is_unlistable(conclusion, period))
        return true;
    if (lasted(period, FAULT(IGNORES_BROAD_FILTERS), RECOVERY_MS) &&
        !conclusion->known[period.node].first_ms)
        return true;
    return is_outside_trust(period) || clock_is_in_doubt(period);
}

/* It was over, and another validator may have said so, before its winner deleted anything. */
static bool had_ended_otherwise(const struct post *conclusion)
{
    const struct post *ending = true_ending(conclusion->game);
    if (!ending || true_time(ending) > true_time(conclusion) ||
        winner_of(ending->claim) == winner_of(conclusion->claim))
        return false;
    EACH_POST (post, conclusion->game)
        if (post->author == ending->author && (post->kind == PLY || post->kind == GAME_SESSION) &&
            post->vanished_ms && post->vanished_ms < (true_time(ending) + WINDOW_BACK) * 1000)
            return false;
    return true;
}

/* "Outages fell on the loser's turns and left him with less time than they had taken from him." */
static bool outage_may_excuse(const struct post *conclusion, enum sanki_status status,
                              struct period period)
{
    int64_t began;
    int64_t flagged;
    int64_t taken_ms = outage_ms(period);
    if (!taken_ms || status != SANKI_TIMEOUT)
        return false;
    last_turn(conclusion, &began, &flagged);
    period.from_ms = flagged * 1000 - taken_ms - RECONNECT_MS;
    return outage_ms(period) || (flagged - began) * 1000 <= taken_ms;
}

bool may_withhold_result(const struct post *conclusion, int node)
{
    const struct game *game = conclusion->game;
    struct period period = period_of(game, conclusion, node);
    int winner = winner_of(conclusion->claim);
    if (has_no_grounds(conclusion, period) ||
        outage_may_excuse(conclusion, conclusion->claim.status, period) ||
        had_ended_otherwise(conclusion))
        return true;
    EACH_POST (post, game) {
        /* An earlier claim of time may have ended the game. */
        if (post->kind == CONCLUSION && true_time(post) <= true_time(conclusion) &&
            is_right(post) && outage_may_excuse(post, post->claim.status, period))
            return true;
        /* The winner himself asked to delete something that we never saw. */
        if (may_delete(period) && gap_ms(period) && post->kind < ATTESTATION &&
            post->author == (winner == NOBODY ? conclusion->author : winner) &&
            names_unseen(post, node))
            return true;
    }
    return false;
}

bool may_withhold_notice(const struct post *conclusion, int node)
{
    struct period period = period_of(conclusion->game, conclusion, node);
    EACH_POST (post, conclusion->game)
        if (post->vanished_ms && post->kind == GAME_SESSION && post != conclusion->about)
            return true;
    /* His opponent deleted something unseen, and the relay may have hidden it until a gap began. */
    struct period after = {node, period.from_ms, conclusion->stored_ms + 2 * (int64_t)MINUTE_MS};
    EACH_POST (post, conclusion->game)
        if (may_delete(after) && gap_ms(after) && post->kind < ATTESTATION &&
            post->author != conclusion->author && names_unseen(post, node))
            return true;
    /* Had that flag not fallen, the claim might be true. */
    if (outage_may_excuse(conclusion, status_at(conclusion->about, true_time(conclusion)), period))
        return true;
    /* These make a Ply seem later than it was, and so one that he may not have seen. */
    struct period before = {node, conclusion->sent_ms - 20000, conclusion->stored_ms};
    if (lasted(period, FAULT(FROZEN) | FAULT(ATTESTATIONS_HELD), 0) >= 5000 || outage_ms(before))
        return true;
    if ((world.attested || world.deployment == GUARDED) &&
        lasted(period, BLINDINGS | FAULT(SLOW_DISK), RECOVERY_MS))
        return true;
    if (world.pruning && lasted(period, FAULT(CLOCK_STEPPED), 0))
        return true;
    return has_no_grounds(conclusion, period) || (may_delete(period) && gap_ms(period)) ||
           outage_ms(period) >= MINUTE_MS ||
           (world.pruning && conclusion->stored_ms - period.from_ms >= (RETENTION_AGE - 40) * 1000);
}

bool may_withdraw(const struct result *result, const struct result *withdrawal)
{
    struct period between = {result->node, result->ms, withdrawal->ms};
    if (lasted(between, ROLLBACKS, 0))
        return true;
    /* An event turned up that is dated inside the closed record, and that we may have missed. */
    EACH_POST (post, result->session->game)
        if (post->known[result->node].first_ms >= result->ms &&
            (world.attested ? post->kind == ATTESTATION : post->kind >= GAME_SESSION) &&
            post->stamp <= true_time(result->conclusion))
            return true;
    return false;
}

static enum exception exception_in(const struct post *post, const struct finding *finding)
{
    const struct known *known = &post->known[finding->node];
    struct period period = period_of(post->game, NULL, finding->node);
    struct period arrival = {finding->node, post->stored_ms, post->stored_ms + 1000};
    const struct post *request = post->fatal;
    int64_t late_ms = post->stored_ms - post->stamp * 1000;
    bool is_owed = finding->failure >= RESULT_WITHDRAWN;

    bool is_losers = post->author == !winner_of(finding->conclusion->claim);
    if (!post->stored_ms || finding->failure == RESULT_REVERSED)
        return NO_EXCEPTION;
    if (post->lateness && world.deployment != GUARDED &&
        !lasted(arrival, FAULT(NO_WINDOW_YET), 0) && !is_owed) {
        if (late_ms < NOTICEABLY_LATE_MS)
            return LATE_WITHIN_SETTLE;
        if (!known->pushed || gap_ms(arrival) || lasted(arrival, FAULT(CLOCK_STEPPED), 0))
            return LYING_RELAY;
    }
    bool came_after = !known->first_ms || known->first_ms > finding->ms;
    if (post->stalled && post->kind == ATTESTATION && came_after && !is_owed &&
        finding->failure != HONEST_ACCUSED)
        return ATTESTED_LATE;
    if (post->stored_ms - post->sent_ms >= SETTLE * 1000 && world.deployment != BUILT_IN &&
        world.deployment != GUARDED && post->kind != ATTESTATION &&
        (came_after || !known->pushed) && !is_owed)
        return DOWN_UNKNOWN;
    /* A stall shows only as the time from a receipt to its push. */
    if (world.deployment == GUARDED && finding->failure == LOST_TO_OUTAGE &&
        lasted(period, FAULT(RELAY_STALLS), 0) && gap_ms(period))
        return DOWN_UNKNOWN;
    /* Or it is held, and nothing proves that he deleted it. */
    bool is_unexplained = request && !request->known[finding->node].first_ms;
    if (post->vanished_ms && (is_owed ? is_unexplained : !known->first_ms) &&
        world.deployment == DELETING && finding->failure > TRUTH_ACCUSED && gap_ms(period) &&
        (!request || request->vanished_ms || request->stamp * 1000 < post->game->begins_ms))
        return VANISHED_IN_GAP;
    /* A longer outage is reason enough to accuse nobody. */
    int64_t rolled_back_ms = lasted(at_relay(period), FAULT(OLD_MACHINE), 0);
    if (post->vanished_ms && world.deployment == BUILT_IN && !is_owed && rolled_back_ms &&
        (finding->failure > TRUTH_ACCUSED || rolled_back_ms < MINUTE_MS + 3000))
        return MACHINE_ROLLED_BACK;
    if (finding->failure == VALIDATORS_DIFFER && post->vanished_ms && is_losers && gap_ms(period))
        return OWN_WIN_DELETED;
    const struct post *played = finding->conclusion->about;
    if (is_owed && is_losers && post->kind == GAME_SESSION && post != played &&
        true_time(post) <= true_time(played) && post->vanished_ms > post->stored_ms + 30000)
        return FIRST_SESSION_DELETED;
    return NO_EXCEPTION;
}

enum exception exception_for(const struct finding *finding)
{
    enum exception exception = NO_EXCEPTION;
    struct period period = period_of(finding->game, finding->conclusion, finding->node);
    if (finding->failure == LOST_TO_OUTAGE &&
        lasted(period, FAULT(TIMESTAMPER_DOWN) | FAULT(ATTESTATIONS_HELD), 0))
        return DOWN_UNKNOWN;
    for (struct post *post = finding->game->first; post && !exception; post = post->next)
        exception = exception_in(post, finding);
    return exception;
}
