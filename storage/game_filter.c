#include "storage/game_filter.h"

#include "nostr/nip19.h"
#include "validator/tags.h"

#include <stdio.h>
#include <time.h>

enum {
    PAGE_USUAL = 50,
    PAGE_MAX = 5000,
    DAY = 86400,
    /* Events are stamped ahead, and relays' clocks differ from ours. */
    START_AHEAD_MAX = 60
};

const char *game_state_name(enum game_state state)
{
    static const char *const names[GAME_ANY_STATE] = {"running", "ended", "concluded"};
    return names[state];
}

struct game_filter game_filter_at(int64_t now)
{
    return (struct game_filter){.cadence = CADENCE_COUNT,
                                .state = GAME_ANY_STATE,
                                .until = now + START_AHEAD_MAX,
                                .now = now,
                                .limit = PAGE_USUAL};
}

static bool read_number(int64_t *number, struct text text)
{
    uint64_t value;
    if (!decimal_parse(&value, text) || value > INT64_MAX)
        return false;
    *number = (int64_t)value;
    return true;
}

/* A date stands for that second of its day. */
static bool read_time(int64_t *time, struct text text, int second)
{
    char date[sizeof "2027-01-02"] = "";
    struct tm parts = {0};
    if (read_number(time, text))
        return true;
    if (text.size != sizeof date - 1)
        return false;
    memcpy(date, text.bytes, text.size);
    if (strptime(date, "%Y-%m-%d", &parts) != date + text.size)
        return false;
    int day = parts.tm_mday;
    *time = timegm(&parts) + second;
    return parts.tm_mday == day;
}

static bool read_variants(struct game_filter *filter, struct text text)
{
    struct text names[2];
    bool pairing = text_cut(text, '/', &names[0], &names[1]);
    if (!is_identifier(names[0]) || (pairing && !is_identifier(names[1])))
        return false;
    for (int i = 0; i < 2; i++)
        snprintf(filter->variants[i], sizeof filter->variants[i], "%.*s", (int)names[i].size,
                 names[i].bytes);
    return true;
}

static bool read_cadence(struct game_filter *filter, struct text text)
{
    filter->cadence = 0;
    while (filter->cadence < CADENCE_COUNT && !text_is(text, cadence_name(filter->cadence)))
        filter->cadence++;
    return filter->cadence < CADENCE_COUNT;
}

static bool read_state(struct game_filter *filter, struct text text)
{
    filter->state = text_is(text, "unclaimed") ? GAME_ENDED : 0;
    if (filter->state == GAME_ENDED)
        return true;
    while (filter->state < GAME_ANY_STATE && !text_is(text, game_state_name(filter->state)))
        filter->state++;
    return filter->state < GAME_ANY_STATE;
}

static bool read_place(struct game_filter *filter, struct text text)
{
    struct text parts[2];
    text_cut(text, '-', &parts[0], &parts[1]);
    filter->continues = true;
    return read_number(&filter->after[0], parts[0]) && read_number(&filter->after[1], parts[1]);
}

static const char *unless(bool fine, const char *fault)
{
    return fine ? NULL : fault;
}

const char *game_filter_set(struct game_filter *filter, struct text name, struct text value)
{
    static const char bad_time[] = "a time is a Unix time, or a date such as 2027-01-31";
    if (value.size == 0)
        return NULL;
    if (text_is(name, "player"))
        return unless(filter->by_player = nip19_parse(&filter->player, NIP19_PUBKEY, value),
                      "a player is 64 hex digits, npub1... or nprofile1...");
    if (text_is(name, "rules"))
        return unless(filter->by_rules = nip19_parse(&filter->rules, NIP19_EVENT, value),
                      "rules are a Rule System's id or a manifest's digest");
    if (text_is(name, "variant"))
        return unless(read_variants(filter, value),
                      "a variant is a name such as ogi, or a pairing such as chess/ogi");
    if (text_is(name, "cadence"))
        return unless(read_cadence(filter, value),
                      "the cadence must be blitz, rapid, byoyomi or correspondence");
    if (text_is(name, "state"))
        return unless(read_state(filter, value), "the state must be running, ended or concluded");
    if (text_is(name, "since"))
        return unless(read_time(&filter->since, value, 0), bad_time);
    if (text_is(name, "until"))
        return unless(read_time(&filter->until, value, DAY - 1), bad_time);
    if (text_is(name, "limit"))
        return unless(read_number(&filter->limit, value) && filter->limit >= 1 &&
                          filter->limit <= PAGE_MAX,
                      "the limit must be from 1 to 5000");
    if (text_is(name, "after"))
        return unless(read_place(filter, value), "`after` must be the last page's `next`");
    return "the filters are player, variant, cadence, rules, since, until, state, limit and after";
}
