/* How much a relay may be asked, and how fast: as it says in NIP-11, or has shown. */
#pragma once

#include "daemon/follow/timers.h"
#include "nostr/nip11.h"

enum measure {
    MEASURE_EVENTS, /* a filter's `limit` */
    MEASURE_VALUES, /* in its longest list */
    MEASURE_KINDS,
    MEASURE_FILTERS, /* in the REQ */
    MEASURE_QUERIES, /* under way at once */
    MEASURE_COUNT
};

struct req_size {
    size_t of[MEASURE_COUNT];
};

/* Set `timers`, leave the rest zero, and call limits_advertise. */
struct relay_limits {
    struct timers *timers;
    struct req_size allowed;
    struct req_size answered; /* the most with which a REQ has brought events */
    unsigned difficulty;      /* of the proof of work that it advertises */
    bool hides_nothing;       /* it is a sankid relay */
    bool counts;              /* it lists NIP-45 */

    /* What paging has found out. */
    size_t largest_page;
    bool excludes_until;
    enum {
        NIP77_UNLISTED,
        NIP77_LISTED,
        NIP77_WORKS,
        NIP77_ABSENT
    } nip77;

    /* Private. */
    struct req_size advertised;
    int64_t lowered_ms;
    int64_t interval_ms; /* between filters */
    int64_t ask_ms, resume_ms;
    unsigned rebukes;
};

void limits_advertise(struct relay_limits *limits, const struct nip11 *nip11);

/* Goes back to what was advertised. */
void limits_forget(struct relay_limits *limits);

void limits_note_answer(struct relay_limits *limits, struct req_size size);

/* A REQ was refused or ignored. False when there is nothing smaller to try. */
bool limits_lower(struct relay_limits *limits, struct req_size size);

/* The pace. Each that says no asks for a tick when it would say yes. */
bool limits_allow_message(struct relay_limits *limits);
bool limits_allow_query(struct relay_limits *limits);
void limits_count_filters(struct relay_limits *limits, size_t filters);
void limits_slow_down(struct relay_limits *limits);
void limits_speed_up(struct relay_limits *limits);
bool limits_are_pacing(const struct relay_limits *limits);
