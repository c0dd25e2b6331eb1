#include "tests/simulation/oracle.h"

#include "tests/simulation/allowances.h"
#include "tests/simulation/truth.h"

enum {
    LABEL = 1985,
    RESULT = 33425
};

const char *failure_name(enum failure failure)
{
    static const char *const names[FAILURES] = {
        [HONEST_ACCUSED] = "a notice names an honest player",
        [TRUTH_ACCUSED] = "a notice names a right claim",
        [WINNER_LOST] = "an honest winner is given a loss",
        [LOST_TO_OUTAGE] = "an honest player loses on time through our outage",
        [FALSE_RESULT] = "a false result is published",
        [VALIDATORS_DIFFER] = "two validators publish opposite results",
        [RESULT_REVERSED] = "a self-timed result turns into its opposite",
        [RESULT_WITHDRAWN] = "a result is withdrawn with no new evidence",
        [WIN_UNJUDGED] = "an honest winner gets no result",
        [GAME_UNJUDGED] = "a game with a whole record gets no result",
        [LIE_UNNOTICED] = "a plain lie gets no notice"};
    return names[failure];
}

const char *exception_name(enum exception exception)
{
    static const char *const names[EXCEPTIONS] = {
        [LYING_RELAY] = "the relay backdates while we can't see it",
        [LATE_WITHIN_SETTLE] = "the relay lets a move in late by less than `settle`",
        [DOWN_UNKNOWN] = "the relay or timestamper is down without our knowing",
        [VANISHED_IN_GAP] = "an event vanishes in a gap and leaves no request",
        [MACHINE_ROLLED_BACK] = "moves are lost as the whole machine is rolled back",
        [OWN_WIN_DELETED] = "a winner deletes his own event where one validator is not watching",
        [FIRST_SESSION_DELETED] = "a session that was deleted after 30 s still voids a later one",
        [ATTESTED_LATE] = "a late attestation revises the verdict"};
    return names[exception];
}

static struct post *post_named(const struct event *event, const char *marker)
{
    struct id id;
    for (const struct tag *tag = event->tags; tag < event->tags + event->tag_count; tag++)
        if (tag_is(tag, "e") && text_is(tag_item(tag, 3), marker) &&
            id_parse(&id, tag_item(tag, 1)))
            return post_with_id(&id);
    return NULL;
}

static void read_result(int node, const struct event *event)
{
    const struct post *session = post_named(event, "game_session");
    REQUIRE(session && session->game->result_count < (int)COUNT_OF(session->game->results));
    struct game *game = session->game;
    struct result result = {.node = node, .ms = now_ms(), .session = session};
    struct text status = tag_item(event_tag(event, "s"), 1);
    if (sanki_status_parse(status.bytes, status.size, &result.verdict.status)) {
        const struct tag *first = event_tag(event, "result");
        struct id key = key_of(game, SANKI_FIRST);
        REQUIRE(text_is(tag_item(first, 1), id_hex(&key).text));
        result.verdict.result[0] = text_is(tag_item(first, 2), "100")  ? 100
                                   : text_is(tag_item(first, 2), "50") ? 50
                                                                       : 0;
        result.verdict.result[1] = 100 - result.verdict.result[0];
        REQUIRE((result.conclusion = post_named(event, "conclusion")));
    }
    game->results[game->result_count++] = result;
}

void oracle_read(int node, const struct event *event)
{
    if (event->kind == RESULT)
        read_result(node, event);
    if (event->kind != LABEL)
        return;
    struct post *conclusion = post_named(event, "");
    REQUIRE(conclusion);
    struct known *known = &conclusion->known[node];
    bool accuses = text_is(tag_item(event_tag(event, "l"), 1), "invalid");
    known->retracted_ms = accuses ? 0 : now_ms();
    if (!known->noticed_ms)
        known->noticed_ms = now_ms();
}

struct examination {
    const struct game *game;
    int node;
    int64_t ms;
    void (*report)(const struct finding *finding);
};

static void fail(struct examination exam, enum failure failure, const struct post *conclusion)
{
    struct finding finding = {failure, NO_EXCEPTION, exam.game, exam.node, conclusion, exam.ms};
    finding.exception = exception_for(&finding);
    exam.report(&finding);
}

static bool saw_himself_win(const struct player *player)
{
    return !player->tricks && player->outcome && winner_of(player->outcome->claim) == player->seat;
}

static void examine_notices(struct examination exam, struct share *lies)
{
    EACH_POST (post, exam.game) {
        const struct known *known = &post->known[exam.node];
        if (post->kind != CONCLUSION)
            continue;
        exam.ms = known->noticed_ms;
        if (known->noticed_ms && post->author < STRANGER &&
            !exam.game->players[post->author].tricks)
            fail(exam, HONEST_ACCUSED, post);
        else if (known->noticed_ms && !known->retracted_ms && is_right(post) &&
                 may_be_blessed(post))
            fail(exam, TRUTH_ACCUSED, post);
        if (!post->trick || !is_plain_lie(post))
            continue;
        bool noticed = known->noticed_ms && !known->retracted_ms;
        lies->all++;
        lies->judged += noticed;
        if (!noticed && !may_withhold_notice(post, exam.node))
            fail(exam, LIE_UNNOTICED, post);
    }
}

static bool are_opposite(const struct result *a, const struct result *b)
{
    return a->conclusion && b->conclusion &&
           abs(a->verdict.result[0] - b->verdict.result[0]) == 100;
}

/* On the built-in relay or with the plugin, only an outage can flag a player who keeps moving. */
static bool lost_to_outage(const struct game *game, const struct result *result)
{
    const struct player *loser = &game->players[winner_of(result->verdict) == SANKI_FIRST];
    return (world.deployment == BUILT_IN || world.deployment == GUARDED) &&
           result->verdict.status == SANKI_TIMEOUT && !loser->tricks && !loser->left;
}

static void examine_result(struct examination exam, const struct result *result)
{
    const struct game *game = exam.game;
    const struct post *conclusion = result->conclusion;
    int winner = winner_of(result->verdict);
    exam.ms = result->ms;
    if (winner != NOBODY && saw_himself_win(&game->players[!winner]))
        fail(exam, WINNER_LOST, conclusion);
    else if (!may_be_blessed(conclusion) || winner != winner_of(conclusion->claim) ||
             result->verdict.status != conclusion->claim.status)
        fail(exam, FALSE_RESULT, conclusion);
    else if (lost_to_outage(game, result))
        fail(exam, LOST_TO_OUTAGE, conclusion);

    bool is_replaced = false;
    for (const struct result *next = result + 1; next < game->results + game->result_count;
         next++) {
        struct examination other = {game, next->node, next->ms, exam.report};
        if (next->node != exam.node && are_opposite(result, next)) {
            struct finding first = {VALIDATORS_DIFFER, NO_EXCEPTION, game,
                                    exam.node,         conclusion,   exam.ms};
            if (exception_for(&first))
                fail(exam, VALIDATORS_DIFFER, conclusion);
            else
                fail(other, VALIDATORS_DIFFER, next->conclusion);
        }
        if (next->node == exam.node && !world.attested && are_opposite(result, next))
            fail(exam, RESULT_REVERSED, next->conclusion);
        if (next->node == exam.node && next->session == result->session && !is_replaced) {
            is_replaced = true;
            if (!next->conclusion && !may_withdraw(result, next))
                fail(exam, RESULT_WITHDRAWN, conclusion);
        }
    }
}

/* Whether the last that the node said of that session gives the same outcome. */
static bool is_published(struct examination exam, const struct post *conclusion)
{
    for (int i = exam.game->result_count - 1; i >= 0; i--) {
        const struct result *result = &exam.game->results[i];
        if (result->node == exam.node && result->session == conclusion->about)
            return result->conclusion && winner_of(result->verdict) == winner_of(conclusion->claim);
    }
    return false;
}

static bool is_whole(const struct game *game)
{
    EACH_POST (post, game)
        if ((post->vanished_ms && post->kind > OPEN_CHALLENGE) || post->lateness)
            return false;
    return true;
}

static void examine_outcome(struct examination exam, struct share *wins, struct share *all)
{
    const struct post *ending = true_ending(exam.game);
    bool is_won = false;
    for (int seat = 0; seat < 2; seat++) {
        if (saw_himself_win(&exam.game->players[seat])) {
            ending = exam.game->players[seat].outcome;
            is_won = true;
        }
    }
    if (!ending)
        return;
    bool judged = is_published(exam, ending);
    all->all++;
    all->judged += judged;
    wins->all += is_won;
    wins->judged += is_won && judged;
    if (!judged && (is_won || is_whole(exam.game)) && !may_withhold_result(ending, exam.node))
        fail(exam, is_won ? WIN_UNJUDGED : GAME_UNJUDGED, ending);
}

void oracle_examine(const struct game *game, struct shares *shares,
                    void (*report)(const struct finding *finding))
{
    for (int node = 0; node < world.nodes; node++) {
        struct examination exam = {game, node, now_ms(), report};
        bool faulty = had_fault(game, node);
        examine_notices(exam, &shares->lies[faulty]);
        for (int i = 0; i < game->result_count; i++)
            if (game->results[i].node == node && game->results[i].conclusion)
                examine_result(exam, &game->results[i]);
        examine_outcome(exam, &shares->wins[faulty], &shares->games[faulty]);
    }
}
