/* What holds of every position under any rules. A breach aborts. */
#pragma once

#include "kernel/sanki.h"
#include "tests/fuzz/require.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LISTED_MOVES_MAX = 2048
};

/* The list of moves and the resolution of one content are separate code, and must agree. */
static inline void require_only_listed(const struct sanki_position *position,
                                       const struct sanki_move *moves, size_t count,
                                       struct sanki_piece piece)
{
    char content[64] = "[\"a1\",\"a1\",null]";
    bool drop = piece.square == SANKI_HAND;
    if (drop)
        snprintf(content, sizeof content, "[null,\"a1\",\"%s\"]", piece.name);
    else
        memcpy(content + 2,
               (char[]){(char)('a' + piece.square % 8), (char)('1' + piece.square / 8)}, 2);
    struct sanki_position after = *position;
    for (int to = 0; to < 64; to++) {
        memcpy(content + 7, (char[]){(char)('a' + to % 8), (char)('1' + to / 8)}, 2);
        if (sanki_apply(&after, content, strlen(content), NULL) != SANKI_LEGAL)
            continue;
        size_t at = 0;
        while (at < count && strcmp(moves[at].content, content) != 0)
            at++;
        require(at < count);
        after = *position;
    }
}

/* Checks the position, then plays the legal move that `choice` picks. False if there is none. */
static inline bool check_and_play(const struct sanki_rules *rules, struct sanki_position *position,
                                  size_t choice)
{
    static struct sanki_move moves[LISTED_MOVES_MAX];
    struct sanki_piece pieces[SANKI_PIECES_MAX];
    size_t count = sanki_legal_moves(position, moves, LISTED_MOVES_MAX);
    size_t piece_count = sanki_position_pieces(position, pieces);
    enum sanki_status status = sanki_classify(position);
    require(count == sanki_perft(position, 1));
    require((count > 0) == (status == SANKI_ONGOING || status == SANKI_INSUFFICIENT));
    if (count > LISTED_MOVES_MAX)
        return false;
    if (piece_count > 0)
        require_only_listed(position, moves, count, pieces[choice % piece_count]);
    struct sanki_position chosen = *position;
    for (size_t i = 0; i < count; i++) {
        struct sanki_position after = *position;
        require(i == 0 || strcmp(moves[i - 1].content, moves[i].content) < 0);
        require(sanki_apply(&after, moves[i].content, strlen(moves[i].content), NULL) ==
                SANKI_LEGAL);
        if (i == choice % count)
            chosen = after;
    }
    char feen[SANKI_FEEN_SIZE];
    size_t size = sanki_position_write(&chosen, feen);
    require(sanki_position_parse(position, rules, feen, size));
    require(memcmp(position, &chosen, sizeof chosen) == 0);
    return count > 0;
}
