/*
 * The whole canonical chain of a session (II.5).
 *
 * One chain serves every cutoff. If the chain up to a slot lies within the cutoff, so does the
 * slot's boundary, and with it the whole anterior window; and the informed scan runs in time
 * order, so the cutoff only shortens it. The slot thus selects the same Ply, or none.
 */
#pragma once

#include "kernel/position/terminal.h"
#include "kernel/session/clock.h"
#include "kernel/session/selection.h"

/* The session after some number of half-moves. */
struct chain_state {
    struct position position;
    struct sanki_clock clocks[2];
    uint64_t anchor;
    const struct sanki_ply *ply; /* the one that led here; NULL at the start */
    struct history history;
    uint32_t same_bucket; /* 1 + the previous state whose position hashes alike, or 0 */
    uint8_t from, to;
};

struct sanki_replay {
    struct sanki_session session;
    struct time_control control;
    struct sanki_slots *slots;
    struct sanki_verdict end; /* of the whole chain */
    size_t length;
    struct chain_state states[]; /* length + 1 */
};

/* How many half-moves the chain has at a cutoff. */
size_t replay_length_at(const struct sanki_replay *replay, uint64_t cutoff);

/* A9's status, with its result. */
struct sanki_verdict verdict_of_position(const struct position *position, struct history history);

static inline struct sanki_verdict verdict_scoring(enum sanki_status status, unsigned seat,
                                                   unsigned score)
{
    struct sanki_verdict verdict = {status, {0, 0}};
    verdict.result[seat] = (uint8_t)score;
    verdict.result[!seat] = (uint8_t)(100 - score);
    return verdict;
}
