/* The parts of the story JSON that show the game. Private to validator/. */
#pragma once

#include "validator/record.h"

/* A replay, and how much of it is told. */
struct narration {
    const struct record *record;
    const struct sanki_replay *replay;
    enum story_form form;
    const struct invocation *until; /* whose timing is the cutoff; NULL for all that is held */
    uint64_t cutoff;
    struct sanki_state state; /* at the cutoff */
};

/* Each appends members, with a comma before them. */

/* "start" and "half_moves". */
void story_moves(struct buffer *out, const struct narration *narration);

/* "clocks_at_cutoff", "clock" and "verdict". */
void story_outcome(struct buffer *out, const struct narration *narration);

/* "game". `ending` is the Conclusion that ends it, or NULL. */
void story_progress(struct buffer *out, const struct narration *narration,
                    const struct invocation *ending);

/* "skipped" and "skipped_left_out". */
void story_skipped(struct buffer *out, const struct narration *narration);

/* Opens an object with the members that half-moves and skipped Plies share. */
void story_open_ply(struct buffer *out, const struct sanki_ply *ply, size_t content_max);

/* A malformed Ply's is past all others. */
static inline uint64_t slot_of(const struct sanki_ply *ply)
{
    return ply->step > 0 ? 2 * ((uint64_t)ply->step - 1) + ply->seat : UINT64_MAX;
}

/* The members of a position but "clocks". With `since`, only the squares that differ from it. */
void story_position(struct buffer *out, const struct sanki_position *position,
                    const struct sanki_position *since);

/* Returned by value, like id_hex. */
struct notation {
    char text[48];
};

struct notation square_notation(unsigned square);

/* For a Ply's content, legal or not; "" when it is no move. `before` may be NULL. */
struct notation move_notation(const struct sanki_position *before, const struct sanki_ply *ply);
