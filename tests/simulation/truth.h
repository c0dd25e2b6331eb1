/* What really happened in a game: all that the timing relay took in time, deleted since or not. */
#pragma once

#include "tests/simulation/game.h"

enum {
    NOBODY = -1
};

int winner_of(struct sanki_verdict verdict);

/* The Conclusion that ended the game by the protocol, or NULL. */
const struct post *true_ending(const struct game *game);

/* It ended the game; or it would have, without some of what its loser deleted. */
bool may_be_blessed(const struct post *conclusion);

/* Its canonical timing, or UNTIMED. */
int64_t true_time(const struct post *post);

/* Whether the claim is right at its cutoff, first or not. */
bool is_right(const struct post *conclusion);

/* A player's claim in the true session, that is wrong whatever he may have failed to see. */
bool is_plain_lie(const struct post *conclusion);

/* When the player on move at a Conclusion's cutoff came on move, and when his flag fell. */
void last_turn(const struct post *conclusion, int64_t *began, int64_t *flagged);

/* What the rules give the first player then; SANKI_ONGOING before the start. */
enum sanki_status status_at(const struct post *session, int64_t time);
