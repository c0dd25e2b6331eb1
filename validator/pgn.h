/* A session as one game of PGN: see docs/pgn.md. */
#pragma once

#include "validator/judge.h"

/* What the evidence can't say. A PGN judges nothing itself, so it has no result but this one. */
struct pgn_facts {
    struct id session;
    struct claim result; /* the standing one; its status is "" when there is none */
    struct id signer;    /* of the Conclusion that gave it */
    uint64_t cutoff;
    bool pruned;

    /* Appends what a player calls himself, if that is known. */
    void (*name)(void *context, const struct id *pubkey, struct buffer *out);
    void *context;
};

/*
 * Appends the game and an empty line, or nothing if the session is not known to be a game. False
 * when the archive failed or memory ran out.
 */
bool pgn_write(struct buffer *out, const struct archive *archive, struct library *library,
               const struct pgn_facts *facts);
