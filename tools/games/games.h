/*
 * Seeded Sanki traffic for the demo, the tests and the benchmarks: legal games under the reference
 * rules, as signed events in time order. Memory grows with `interleaved` and `players` only.
 * The keys are public knowledge and the same for every seed, so shards share their players.
 */
#pragma once

#include "kernel/sanki.h"
#include "nostr/event.h"

enum {
    GAMES_PLIES_MAX = 600,
    GAMES_PACE_MAX = 86400
};

struct games_options {
    uint64_t seed;
    uint64_t games;
    uint64_t players;     /* at least 2 */
    uint64_t interleaved; /* games in progress at once; at least 1 */
    uint64_t plies;       /* about this many a game, on average */
    uint64_t start;       /* the first timestamp */
    uint64_t pace;        /* mean seconds a move; 0 stamps everything `start` */
    bool live;            /* stamp each event with the clock as it is made; implies pace 0 */
    uint64_t live_bank;   /* each clock's seconds at pace 0, where the reader sets the pace */
    const char *relay;    /* the timing relay's URL; must outlive the generator */

    /* Percentages of games. */
    uint64_t paired;       /* founded by a matchmaker, not by a Direct Challenge */
    uint64_t attested;     /* timed by the timestamper, not by the relay */
    uint64_t rivals;       /* with a second Game Session that loses, and a Conclusion of it */
    uint64_t false_claims; /* evenly spaced: exactly games * false_claims / 100 in all */
    uint64_t redundant;    /* concluded truly by both players */

    /* Percentages of moves. At pace 0 there are no premoves, and no game ends on time. */
    uint64_t premoves;
    uint64_t retries;
    uint64_t illegal;

    /* Unless 0, one more game comes first: 600 Plies, and this many false Conclusions. */
    uint64_t marathon;
};

struct games_options games_defaults(void);

/* The judgement that a Conclusion deserves once all of its game's events are in. */
struct expectation {
    struct id session;
    const char *state;
    const char *reason;
    struct sanki_verdict verdict; /* SANKI_ONGOING when the kernel has no say */
};

struct generated {
    const struct event *event;
    const struct expectation *expected; /* NULL unless the event is a Conclusion */
    uint64_t game;                      /* counted from 0, in the order that they start */
    const char *variants[2];            /* by seat */
};

struct games;

/* NULL when an option is out of range, or memory ran out. */
struct games *games_create(const struct games_options *options);
void games_destroy(struct games *games);

/* The next event, valid until the next call. False at the end, or when memory ran out. */
bool games_next(struct games *games, struct generated *next);
bool games_failed(const struct games *games);

/* Who attests the attested games. */
const struct id *games_timestamper(const struct games *games);

/* Appends the members of the judgement JSON that every validator must agree on, key-sorted. */
void expectation_write(const struct generated *conclusion, struct buffer *out);
