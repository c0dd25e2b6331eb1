/* The parts of the story JSON that show the game. Private to validator/. */
#pragma once

#include "validator/record.h"

/* Each appends one JSON value. */
void story_position(struct buffer *out, const struct sanki_position *position,
                    const struct sanki_clock clocks[2]);
void story_clocks(struct buffer *out, const struct sanki_clock clocks[2]);

/* Appends the members "from", "to" and "notation". */
void story_move(struct buffer *out, const struct sanki_position *before,
                const struct sanki_position *after, const struct sanki_half_move *move);

/*
 * Appends the members from "start" to "verdict". `invoker` is a seat, or -1 when no Conclusion
 * sets the cutoff. False when out of memory.
 */
bool story_game(struct buffer *out, const struct record *record, int64_t cutoff, int invoker,
                bool brief);
