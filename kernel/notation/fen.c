/* Forsyth-Edwards Notation. What it says in fields of their own, a FEEN says by markers. */
#include "kernel/notation/chess.h"
#include "kernel/position/play.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    COUNTER_MAX = 1000 * 1000 * 1000
};

static const struct castling {
    char letter;
    uint8_t side, king, rook;
} castlings[] = {
    {'K', SANKI_FIRST, 4, 7},
    {'Q', SANKI_FIRST, 4, 0},
    {'k', SANKI_SECOND, 60, 63},
    {'q', SANKI_SECOND, 60, 56},
};

static bool at_home(const struct position *position, struct castling castling)
{
    token rook = position->board[castling.rook];
    return position->royals & position->sides[castling.side] & only(castling.king) &&
           letter_of(rook) == ROOK && side_of(rook) == castling.side;
}

/* The step of a pawn of the side that has just moved. */
static int last_advance(const struct position *position)
{
    return position->turn == SANKI_SECOND ? 8 : -8;
}

static char *write_board(char *out, const struct position *position)
{
    for (unsigned i = 0; i < SQUARES; i++) {
        unsigned square = i ^ 56; /* from the top down */
        token piece = position->board[square];
        if (piece)
            *out++ = letter_char(letter_of(piece), side_of(piece));
        else if (square % 8 > 0 && !position->board[square - 1])
            out[-1]++;
        else
            *out++ = '1';
        if (square % 8 == 7)
            *out++ = square > 7 ? '/' : ' ';
    }
    return out;
}

bool sanki_fen_write(const struct sanki_position *position, const struct sanki_counters *counters,
                     char fen[SANKI_FEN_SIZE])
{
    struct position inner = position_import(position);
    fen[0] = '\0';
    if (!is_chess(&inner))
        return false;
    char rights[COUNT_OF(castlings) + 1] = "-";
    for (size_t i = 0, count = 0; i < COUNT_OF(castlings); i++)
        if (at_home(&inner, castlings[i]) && (inner.plus | inner.minus) & only(castlings[i].rook))
            rights[count++] = castlings[i].letter;
    char passed[3] = "-";
    squares passing = inner.soldiers & inner.minus;
    if (passing)
        square_write(passed, (unsigned)((int)lowest(passing) - last_advance(&inner)));
    char *end = write_board(fen, &inner);
    snprintf(end, (size_t)(fen + SANKI_FEN_SIZE - end), "%c %s %s %" PRIu32 " %" PRIu32,
             "wb"[inner.turn], rights, passed, counters ? counters->reversible : 0,
             counters ? counters->half_moves / 2 + 1 : 1);
    return true;
}

static bool take_board(struct text *fen, struct position *position)
{
    for (unsigned rank = 8; rank-- > 0;) {
        unsigned file = 0;
        while (file < 8 && fen->size > 0) {
            char c = fen->bytes[0];
            token piece = token_of_char(c);
            if (piece)
                put(position, 8 * rank + file,
                    letter_of(piece) == KING ? piece | TOKEN_ROYAL : piece);
            else if (c < '1' || c > '8')
                return false;
            file += piece ? 1 : (unsigned)(c - '0');
            take_char(fen, c);
        }
        if (file != 8 || !take_char(fen, rank ? '/' : ' '))
            return false;
    }
    for (unsigned side = 0; side < 2; side++)
        for (squares home =
                 position->soldiers & position->sides[side] & position->armies[side]->home_rank;
             home;)
            mark(position, take_lowest(&home), TOKEN_PLUS);
    return true;
}

static bool take_rights(struct text *fen, struct position *position)
{
    size_t before = fen->size;
    if (take_char(fen, '-'))
        return true;
    for (size_t i = 0; i < COUNT_OF(castlings); i++) {
        if (!take_char(fen, castlings[i].letter))
            continue;
        if (!at_home(position, castlings[i]))
            return false;
        mark(position, castlings[i].rook, TOKEN_MINUS);
    }
    return fen->size < before;
}

/* Gives the double step that the en passant field tells of, or else a move that changes nothing. */
static bool take_last_move(struct text *fen, const struct position *position, struct move *move)
{
    squares empty = ~occupied(position);
    uint8_t passed;
    if (take_char(fen, '-')) {
        *move = (struct move){.from = SANKI_HAND, .to = (uint8_t)(empty ? lowest(empty) : 0)};
        return empty != 0;
    }
    if (fen->size < 2 || !square_parse((struct text){fen->bytes, 2}, &passed) ||
        passed / 8 != (position->turn == SANKI_SECOND ? 2 : 5))
        return false;
    *fen = (struct text){fen->bytes + 2, fen->size - 2};
    *move = (struct move){.from = (uint8_t)(passed - last_advance(position)),
                          .to = (uint8_t)(passed + last_advance(position))};
    return position->soldiers & position->sides[!position->turn] & only(move->to) &&
           empty & only(passed) && empty & only(move->from);
}

static bool take_counter(struct text *fen, uint32_t *counter)
{
    if (!take_char(fen, ' '))
        return false;
    size_t before = fen->size;
    uint64_t value = 0;
    while (fen->size > 0 && fen->bytes[0] >= '0' && fen->bytes[0] <= '9' && value <= COUNTER_MAX) {
        value = 10 * value + (uint64_t)(fen->bytes[0] - '0');
        take_char(fen, fen->bytes[0]);
    }
    *counter = (uint32_t)value;
    return fen->size < before && value <= COUNTER_MAX;
}

bool sanki_fen_parse(struct sanki_position *position, struct sanki_counters *counters,
                     const struct sanki_rules *rules, const char *fen, size_t size)
{
    struct text rest = {fen, size};
    struct position read = {.rules = rules,
                            .armies = {rules_army(rules, CHESS_STYLE, SANKI_FIRST),
                                       rules_army(rules, CHESS_STYLE, SANKI_SECOND)}};
    if (!read.armies[0] ||
        !rules->pairings[read.armies[0]->variant][read.armies[0]->variant].defined ||
        !take_board(&rest, &read))
        return false;
    read.turn = take_char(&rest, 'b');
    struct move last;
    uint32_t reversible = 0;
    uint32_t number = 1;
    if (!(read.turn || take_char(&rest, 'w')) || !take_char(&rest, ' ') ||
        !take_rights(&rest, &read) || !take_char(&rest, ' ') ||
        !take_last_move(&rest, &read, &last) ||
        (rest.size > 0 && !(take_counter(&rest, &reversible) && take_counter(&rest, &number))) ||
        rest.size > 0 || number == 0 || !is_chess(&read))
        return false;
    canonicalize(&read, last);
    position_export(position, &read);
    if (counters)
        *counters = (struct sanki_counters){reversible, 2 * (number - 1) + read.turn};
    return true;
}
