/* explain, sessions and conclusions. */
#include "base/clock.h"
#include "daemon/admin/verbs.h"
#include "storage/judgements.h"
#include "storage/listings.h"

enum {
    LISTING_USUAL = 50,
    LISTING_MAX = 5000
};

static void tell_story(struct call *call, struct store *store, const struct id *session,
                       const struct id *conclusion)
{
    struct store_archive archive;
    store_archive_init(&archive, store);
    if (!judge_story(&archive.archive, call->library, session, conclusion,
                     call->arguments.brief ? STORY_BRIEF : STORY_FULL, &call->answer))
        call_fail(call, "out of memory");
    store_archive_finish(&archive);
}

static void explain(struct call *call, struct store *store)
{
    struct buffer *answer = &call->answer;
    struct id target;
    struct lookup game;
    if (!call_find_game(call, store, &target, &game))
        return;
    buffer_printf(answer,
                  "\"session\":\"%s\",\"pruned\":%s,\"judgement\":", id_hex(&game.session).text,
                  game.sealed ? "true" : "false");
    if (!store_judgement_json(store, game.judgement, answer))
        buffer_add_string(answer, "null");
    if (!call->arguments.story)
        return;
    buffer_add_string(answer, ",\"story\":");
    if (game.sealed)
        buffer_add_string(answer, "null");
    else
        tell_story(call, store, &game.session, game.conclusion ? &target : NULL);
}

void admin_explain(struct call *call)
{
    call_read(call, explain);
}

static int state_named(struct text name)
{
    for (int state = 0; state < STATE_COUNT; state++)
        if (text_is(name, state_name(state)))
            return state;
    return !name.bytes ? LISTING_ANY : text_is(name, "open") ? LISTING_OPEN : -1;
}

static void list(struct call *call, struct store *store)
{
    const struct arguments *arguments = &call->arguments;
    bool sessions = text_is(arguments->verb, "sessions");
    struct id player;
    struct listing listing = {
        .player = arguments->player.bytes ? &player : NULL,
        .state = state_named(arguments->state),
        .by_reason = arguments->reason.bytes,
        .now = clock_now().wall_ms / 1000,
        .since = arguments->since,
        .limit = arguments->limit < 0 ? LISTING_USUAL : arguments->limit,
        .until = arguments->until < 0 ? INT64_MAX : arguments->until,
        .until_no = arguments->after < 0 ? INT64_MAX : arguments->after,
    };
    if (listing.state < 0 || (listing.state == LISTING_OPEN && !sessions))
        call_fail(call, "the state must be %svalid, invalid, pending or unverifiable",
                  sessions ? "open, " : "");
    while (listing.reason < REASON_COUNT &&
           !text_is(arguments->reason, reason_name(listing.reason)))
        listing.reason++;
    if (listing.by_reason && (sessions || listing.reason == REASON_COUNT))
        call_fail(call, "only conclusions takes a reason, such as wrong_verdict or unwatched");
    if (listing.limit < 1 || listing.limit > LISTING_MAX)
        call_fail(call, "the limit must be from 1 to %d", LISTING_MAX);
    if (call->failed || (listing.player && !call_find_key(call, store, &player)))
        return;

    buffer_add_string(&call->answer, sessions ? "\"sessions\":[" : "\"conclusions\":[");
    int64_t count =
        (sessions ? store_list_sessions : store_list_judgements)(store, &listing, &call->answer);
    if (count < listing.limit)
        buffer_add_string(&call->answer, "],\"next\":null");
    else
        buffer_printf(&call->answer, "],\"next\":{\"until\":%lld,\"after\":%lld}",
                      (long long)listing.until, (long long)listing.until_no);
}

void admin_sessions(struct call *call)
{
    call_read(call, list);
}

void admin_conclusions(struct call *call)
{
    call_read(call, list);
}
