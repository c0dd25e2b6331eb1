/* games, also as PGN, and standings. */
#include "base/clock.h"
#include "daemon/admin/verbs.h"
#include "storage/game_list.h"
#include "storage/pgn.h"

#include <inttypes.h>
#include <stdio.h>

static void set(struct call *call, struct game_filter *filter, const char *name, struct text value)
{
    const char *fault = game_filter_set(filter, text_of(name), value);
    if (fault)
        call_fail(call, "%s", fault);
}

static bool read_filter(struct call *call, struct store *store, struct game_filter *filter)
{
    const struct arguments *arguments = &call->arguments;
    char limit[24];
    *filter = game_filter_at(clock_now().wall_ms / 1000);
    set(call, filter, "state", arguments->state);
    set(call, filter, "variant", arguments->variant);
    set(call, filter, "cadence", arguments->cadence);
    set(call, filter, "rules", arguments->rules);
    snprintf(limit, sizeof limit, "%" PRId64, arguments->limit);
    if (arguments->limit >= 0)
        set(call, filter, "limit", text_of(limit));
    filter->since = arguments->since;
    if (arguments->until >= 0)
        filter->until = arguments->until;
    filter->continues = arguments->after >= 0;
    filter->by_player = arguments->player.bytes;
    return !call->failed && (!filter->by_player || call_find_key(call, store, &filter->player));
}

static void write_next(struct call *call, bool more, int64_t until, int64_t after)
{
    if (more)
        buffer_printf(&call->answer, ",\"next\":{\"until\":%" PRId64 ",\"after\":%" PRId64 "}",
                      until, after);
    else
        buffer_add_string(&call->answer, ",\"next\":null");
}

static void list_games(struct call *call, struct store *store)
{
    struct game_filter filter;
    if (!read_filter(call, store, &filter))
        return;
    filter.after[0] = filter.until;
    filter.after[1] = call->arguments.after;
    buffer_add_string(&call->answer, "\"games\":[");
    bool more = store_list_games(store, &filter, false, &call->answer) == filter.limit;
    buffer_add_char(&call->answer, ']');
    write_next(call, more, filter.after[0], filter.after[1]);
}

static void list_pgn(struct call *call, struct store *store)
{
    struct game_filter filter = {0};
    struct buffer pgn = {0};
    struct id target;
    struct lookup game;
    bool more = false;
    if (!call->arguments.target.bytes && read_filter(call, store, &filter)) {
        filter.after[0] = filter.until;
        filter.after[1] = call->arguments.after;
        more = store_write_pgns(store, call->library, &filter, &pgn) || filter.limit == 0;
    } else if (!call->failed && call_find_game(call, store, &target, &game)) {
        store_write_pgn(store, call->library, &game.session, &pgn);
        if (pgn.size == 0)
            call_fail(call, "that session's Game Session or founding is missing or malformed");
    }
    if (!call->failed) {
        buffer_add_string(&call->answer, "\"pgn\":");
        buffer_add_json_string(&call->answer, buffer_text(&pgn));
        write_next(call, more, filter.after[0], filter.after[1]);
    }
    buffer_finish(&pgn);
}

static void list_standings(struct call *call, struct store *store)
{
    struct game_filter filter;
    if (!read_filter(call, store, &filter))
        return;
    filter.after[0] = filter.continues ? call->arguments.after : 0;
    bool more = store_list_standings(store, &filter, &call->answer);
    write_next(call, more, filter.until, filter.after[0]);
}

void admin_games(struct call *call)
{
    call_read(call, call->arguments.pgn ? list_pgn : list_games);
}

void admin_standings(struct call *call)
{
    call_read(call, list_standings);
}
