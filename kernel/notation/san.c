/* Standard Algebraic Notation, as section 8.2.3 of the PGN standard has it. */
#include "kernel/notation/chess.h"
#include "kernel/position/moves.h"
#include "kernel/position/resolve.h"
#include "kernel/position/terminal.h"

static squares file_of(unsigned square)
{
    return FILE_A << square % 8;
}

static squares rank_through(unsigned square)
{
    return RANK_1 << square / 8 * 8;
}

/* Those of the mover's `sources` that hold `letter` (0 for any) and can legally go to `to`. */
static squares able_to_reach(const struct position *position, squares sources, unsigned letter,
                             unsigned to)
{
    squares able = 0;
    for (sources &= position->sides[position->turn]; sources;) {
        struct move move = {.from = (uint8_t)take_lowest(&sources), .to = (uint8_t)to};
        if ((!letter || letter_of(position->board[move.from]) == letter) &&
            find_possibility(position, &move) && a6_royal_safe_after(position, move))
            able |= only(move.from);
    }
    return able;
}

static char *write_ordinary(char *out, const struct position *position, struct move move)
{
    unsigned letter = letter_of(position->board[move.from]);
    bool captures = position->board[move.to] || move.form == FORM_EN_PASSANT;
    squares rivals =
        letter == PAWN ? 0 : able_to_reach(position, ~only(move.from), letter, move.to);
    bool needs_rank = rivals & file_of(move.from);
    bool needs_file = letter == PAWN ? captures
                      : needs_rank   ? (rivals & rank_through(move.from)) != 0
                                     : rivals != 0;
    char source[2];
    square_write(source, move.from);
    if (letter != PAWN)
        *out++ = letter_char(letter, SANKI_FIRST);
    if (needs_file)
        *out++ = source[0];
    if (needs_rank)
        *out++ = source[1];
    if (captures)
        *out++ = 'x';
    square_write(out, move.to);
    out += 2;
    if (move.letter) {
        *out++ = '=';
        *out++ = letter_char(move.letter, SANKI_FIRST);
    }
    return out;
}

enum sanki_legality sanki_san_write(const struct sanki_position *position, const char *content,
                                    size_t size, char san[SANKI_NOTATION_SIZE])
{
    struct position inner = position_import(position);
    struct move move;
    enum sanki_legality legality = is_chess(&inner)
                                       ? a8_resolve(&inner, (struct text){content, size}, &move)
                                       : SANKI_NOT_CHESS;
    char *end = san;
    if (legality == SANKI_LEGAL) {
        end = move.form == FORM_CASTLING ? stpcpy(san, move.to > move.from ? "O-O" : "O-O-O")
                                         : write_ordinary(san, &inner, move);
        play(&inner, move);
        if (in_check(&inner, inner.turn))
            *end++ = a9_mobility(&inner) == SANKI_ONGOING ? '+' : '#';
    }
    *end = '\0';
    return legality;
}

/* What a SAN says of its move. */
struct pattern {
    squares sources;
    unsigned letter; /* 0 for any piece */
    struct move move;
};

/* Takes the first character if it is one of `choices`; otherwise 0. */
static char take_one_of(struct text *text, const char *choices)
{
    char c = (char)(text->size > 0 ? text->bytes[0] : 0);
    return (char)(c && strchr(choices, c) && take_char(text, c) ? c : 0);
}

static char take_last_of(struct text *text, const char *choices)
{
    char c = (char)(text->size > 0 ? text->bytes[text->size - 1] : 0);
    if (!c || !strchr(choices, c))
        return 0;
    text->size--;
    return c;
}

static bool read_pattern(struct text san, unsigned side, struct pattern *pattern)
{
    while (take_last_of(&san, "+#!?"))
        continue;
    bool kingside = text_is(san, "O-O") || text_is(san, "0-0");
    if (kingside || text_is(san, "O-O-O") || text_is(san, "0-0-0")) {
        unsigned corner = side == SANKI_FIRST ? 0 : 56;
        *pattern = (struct pattern){
            only(corner + 4), KING, {.to = (uint8_t)(corner + (kingside ? 6 : 2))}};
        return true;
    }
    *pattern = (struct pattern){.sources = EVERY_SQUARE};
    pattern->move.letter = (uint8_t)letter_of(token_of_char(take_last_of(&san, "QRBNqrbn")));
    if (pattern->move.letter)
        take_last_of(&san, "=");
    if (san.size < 2 ||
        !square_parse((struct text){san.bytes + san.size - 2, 2}, &pattern->move.to))
        return false;
    san.size -= 2;
    pattern->letter = letter_of(token_of_char(take_one_of(&san, "KQRBN")));
    char file = take_one_of(&san, "abcdefgh");
    char rank = take_one_of(&san, "12345678");
    take_one_of(&san, "x-");
    if (file)
        pattern->sources &= FILE_A << (file - 'a');
    if (rank)
        pattern->sources &= RANK_1 << 8 * (rank - '1');
    if (!pattern->letter && !(file && rank))
        pattern->letter = PAWN;
    if (pattern->letter == PAWN && !file)
        pattern->sources &= file_of(pattern->move.to);
    return san.size == 0;
}

enum sanki_legality sanki_san_parse(const struct sanki_position *position, const char *san,
                                    size_t size, struct sanki_move *move)
{
    struct position inner = position_import(position);
    struct pattern pattern;
    if (!is_chess(&inner))
        return SANKI_NOT_CHESS;
    if (!read_pattern((struct text){san, size}, inner.turn, &pattern))
        return SANKI_NOT_A_MOVE;
    squares able = able_to_reach(&inner, pattern.sources, pattern.letter, pattern.move.to);
    if (!able)
        return SANKI_NO_SUCH_MOVEMENT;
    if (!at_most_one(able))
        return SANKI_AMBIGUOUS;
    struct move read = pattern.move;
    read.from = (uint8_t)lowest(able);
    bool promotes = promotion_squares(&inner, read.from) & only(read.to);
    if (promotes ? !(army_on_move(&inner)->letters[PAWN].promotions & only(read.letter))
                 : read.letter != 0)
        return SANKI_WRONG_ACTOR;
    *move = move_export(&inner, read);
    return SANKI_LEGAL;
}
