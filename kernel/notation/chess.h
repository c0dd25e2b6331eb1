/* When SAN and FEN can say what is on the board. */
#pragma once

#include "kernel/position/position.h"

/* Letters, as tokens number them. */
enum {
    CHESS_STYLE = 'W' - 'A' + 1,
    KING = 'K' - 'A' + 1,
    PAWN = 'P' - 'A' + 1,
    ROOK = 'R' - 'A' + 1
};

bool is_chess(const struct position *position);
