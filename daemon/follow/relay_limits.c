#include "daemon/follow/relay_limits.h"

#include "daemon/follow/bounds.h"
#include "validator/clock_policy.h"

enum {
    NIP_COUNT = 45,
    NIP_NEGENTROPY = 77,
    /* Bytes: of a REQ without its lists, and of a value in each of two lists. */
    REQ_OVERHEAD = 384,
    VALUE_PAIR_SIZE = 2 * 67,
    /* Milliseconds. */
    FILTER_INTERVAL_MIN = 250,
    FILTER_INTERVAL_STEP = 50,
    REBUKE_PAUSE_MAX = 15000
};

/* What to give up when a relay objects and does not say to what, the likeliest first. */
static const struct {
    enum measure measure;
    size_t most;
} concessions[] = {
    {MEASURE_EVENTS, 500}, {MEASURE_KINDS, 3},   {MEASURE_QUERIES, 1},
    {MEASURE_FILTERS, 1},  {MEASURE_VALUES, 50}, {MEASURE_EVENTS, 100},
    {MEASURE_VALUES, 20},  {MEASURE_VALUES, 10}, {MEASURE_KINDS, 1},
};

/* A relay that says nothing gets `most`. */
static size_t within(bool said, uint64_t value, size_t least, size_t most)
{
    return !said || value > most ? most : value < least ? least : (size_t)value;
}

void limits_advertise(struct relay_limits *limits, const struct nip11 *nip11)
{
    uint64_t length = nip11->max_message_length;
    uint64_t subscriptions = nip11->max_subscriptions;
    struct req_size said = {{
        [MEASURE_EVENTS] = within(nip11->max_limit, nip11->max_limit, 1, PAGE_LIMIT),
        [MEASURE_VALUES] = within(length > REQ_OVERHEAD, (length - REQ_OVERHEAD) / VALUE_PAIR_SIZE,
                                  2, FILTER_VALUES_MAX),
        [MEASURE_KINDS] = SIZE_MAX,
        [MEASURE_FILTERS] = within(nip11->max_filters, nip11->max_filters, 1, FILTERS_MAX_IN_REQ),
        /* One is the live subscription, and a query's two ids both stay if a CLOSE is dropped. */
        [MEASURE_QUERIES] = within(subscriptions, (subscriptions - 1) / 2, 1, QUERY_SLOTS),
    }};
    bool changed = memcmp(&said, &limits->advertised, sizeof said) != 0;
    limits->advertised = said;
    if (changed || limits->timers->now.monotonic_ms - limits->lowered_ms > LEARNT_LIMITS_LIFE)
        limits_forget(limits);
    limits->difficulty = (unsigned)within(true, nip11->min_pow_difficulty, 0, 256);
    limits->hides_nothing = advertised_by(nip11).names_start;
    limits->counts = nip11_lists(&nip11->supported_nips, NIP_COUNT);
    limits->largest_page = 0;
    limits->nip77 =
        nip11_lists(&nip11->supported_nips, NIP_NEGENTROPY) ? NIP77_LISTED : NIP77_UNLISTED;
}

void limits_forget(struct relay_limits *limits)
{
    limits->allowed = limits->advertised;
    limits->answered = (struct req_size){{0}};
}

void limits_note_answer(struct relay_limits *limits, struct req_size size)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if (size.of[i] > limits->answered.of[i])
            limits->answered.of[i] = size.of[i];
}

bool limits_lower(struct relay_limits *limits, struct req_size size)
{
    for (size_t i = 0; i < COUNT_OF(concessions); i++) {
        enum measure measure = concessions[i].measure;
        size_t answered = limits->answered.of[measure];
        size_t most = concessions[i].most > answered ? concessions[i].most : answered;
        if (size.of[measure] <= most)
            continue;
        if (most < limits->allowed.of[measure])
            limits->allowed.of[measure] = most;
        limits->lowered_ms = limits->timers->now.monotonic_ms;
        return true;
    }
    return false;
}

bool limits_allow_message(struct relay_limits *limits)
{
    return timers_reached(limits->timers, limits->resume_ms);
}

bool limits_allow_query(struct relay_limits *limits)
{
    return limits_allow_message(limits) && timers_reached(limits->timers, limits->ask_ms);
}

void limits_count_filters(struct relay_limits *limits, size_t filters)
{
    limits->ask_ms = limits->timers->now.monotonic_ms + (int64_t)filters * limits->interval_ms;
}

void limits_slow_down(struct relay_limits *limits)
{
    /* What was sent before we last slowed down says nothing of the present pace. */
    if (!limits_allow_message(limits))
        return;
    limits->interval_ms = (int64_t)within(true, 2 * (uint64_t)limits->interval_ms,
                                          FILTER_INTERVAL_MIN, FILTER_INTERVAL_MAX);
    limits->resume_ms =
        limits->timers->now.monotonic_ms +
        timers_backoff(limits->timers, limits->rebukes++, RETRY_PAUSE_MIN, REBUKE_PAUSE_MAX);
}

void limits_speed_up(struct relay_limits *limits)
{
    limits->rebukes /= 2;
    if (limits->interval_ms >= FILTER_INTERVAL_STEP)
        limits->interval_ms -= FILTER_INTERVAL_STEP;
}

bool limits_are_pacing(const struct relay_limits *limits)
{
    return limits->interval_ms > 0;
}
