#include "kernel/rules/reference_ggn.h"
#include "kernel/rules/geometry.h"

#include <stdlib.h>

enum movement {
    ROOK = 1 << 0,
    BISHOP = 1 << 1,
    KNIGHT = 1 << 2,
    KING = 1 << 3,
    GENERAL = 1 << 4,
    GOLD = 1 << 5,
    PAWN = 1 << 6,
    FU = 1 << 7,
    RIVER = 1 << 8, /* sideways, past the river */
    DOUBLE_STEP = 1 << 9,
    CASTLES = 1 << 10,
    DROPS = 1 << 11
};

/* The first player's tokens, in the order of a sorted document. */
static const struct piece {
    const char *qpi;
    unsigned moves;
} pieces[] = {
    {"C:+R", ROOK},
    {"C:+S", FU | RIVER | DOUBLE_STEP},
    {"C:-G^", GENERAL},
    {"C:-R", ROOK},
    {"C:-S", FU | RIVER},
    {"C:B", BISHOP},
    {"C:E", ROOK | KNIGHT},
    {"C:G^", GENERAL | CASTLES},
    {"C:N", KNIGHT},
    {"C:R", ROOK},
    {"C:S", FU | RIVER},

    {"J:+F", FU | DOUBLE_STEP},
    {"J:+R", ROOK},
    {"J:-F", FU},
    {"J:-K^", KING},
    {"J:-R", ROOK},
    {"J:B", BISHOP | DROPS},
    {"J:F", FU | DROPS},
    {"J:I", BISHOP | KNIGHT | DROPS},
    {"J:K^", KING | CASTLES},
    {"J:N", KNIGHT | DROPS},
    {"J:R", ROOK | DROPS},
    {"J:T", GOLD},

    {"W:+P", PAWN | DOUBLE_STEP},
    {"W:+R", ROOK},
    {"W:-K^", KING},
    {"W:-P", PAWN},
    {"W:-R", ROOK},
    {"W:B", BISHOP},
    {"W:K^", KING | CASTLES},
    {"W:N", KNIGHT},
    {"W:P", PAWN},
    {"W:Q", ROOK | BISHOP},
    {"W:R", ROOK},
};

static const char *const en_passant_victims[] = {"W:-P", "J:-F", "C:-S"};

/* The ways in which a piece can make one move. */
struct ways {
    bool quiet, capture, en_passant, castling;
};

/* Ranks count from the mover's own edge, from 0. */
static struct ways ways_of(unsigned moves, int file, int rank, int to_file, int to_rank)
{
    int across = abs(to_file - file);
    int ahead = to_rank - rank;
    int along = abs(ahead);
    bool orthogonal = (across == 0) != (along == 0);
    bool diagonal = across == along && across > 0;
    bool step = (orthogonal || diagonal) && across <= 1 && along <= 1;
    bool forward = across == 0 && ahead == 1;
    bool pawn_capture = moves & PAWN && across == 1 && ahead == 1;
    bool sideways = moves & RIVER && rank >= 4 && rank < 7 && across == 1 && ahead == 0;
    bool either = (moves & ROOK && orthogonal) || (moves & BISHOP && diagonal) ||
                  (moves & KNIGHT && across * along == 2) || (moves & KING && step) ||
                  (moves & GOLD && step && (orthogonal || ahead == 1)) || (moves & FU && forward) ||
                  sideways;
    return (struct ways){
        .quiet = either || (moves & GENERAL && step && orthogonal) || (moves & PAWN && forward) ||
                 (moves & DOUBLE_STEP && across == 0 && ahead == 2),
        .capture = either || (moves & GENERAL && orthogonal) || pawn_capture,
        .en_passant = pawn_capture || sideways,
        .castling = moves & CASTLES && file == 4 && rank == 0 && across == 2 && ahead == 0,
    };
}

static void add_key(struct buffer *out, unsigned square)
{
    char key[] = "\"a1\":";
    square_write(key + 1, square);
    buffer_add_string(out, key);
}

/* Every item is written with a comma after it; this takes back the last one. */
static void close_with(struct buffer *out, const char *closing)
{
    out->size -= out->size > 0;
    buffer_add_string(out, closing);
}

static void add_cased(struct buffer *out, const char *qpi, unsigned side)
{
    for (; *qpi; qpi++) {
        token letter = token_of_char(*qpi);
        buffer_add(out, letter ? &(char){letter_char(letter_of(letter), side)} : qpi, 1);
    }
}

/* A possibility: some empty squares, and perhaps `value` on one more. */
static void add_must(struct buffer *out, squares empty, unsigned square, const char *value,
                     unsigned side)
{
    buffer_add_string(out, "{\"must\":{");
    for (unsigned file = 0; file < 8; file++) {
        for (squares rest = (empty | only(square)) & FILE_A << file; rest;) {
            unsigned next = take_lowest(&rest);
            add_key(out, next);
            buffer_add_char(out, '"');
            if (next == square && value[1] == ':')
                add_cased(out, value, side);
            else
                buffer_add_string(out, next == square ? value : "empty");
            buffer_add_string(out, "\",");
        }
    }
    close_with(out, "}},");
}

struct writer {
    struct buffer *out;
    const struct piece *piece;
    unsigned side;
};

static int own_rank(unsigned square, unsigned side)
{
    return (int)(side == SANKI_FIRST ? square / 8 : 7 - square / 8);
}

static void add_move(const struct writer *writer, unsigned from, unsigned to)
{
    struct buffer *out = writer->out;
    unsigned side = writer->side;
    struct ways ways = ways_of(writer->piece->moves, (int)(from % 8), own_rank(from, side),
                               (int)(to % 8), own_rank(to, side));
    if (!ways.quiet && !ways.capture && !ways.castling)
        return;
    add_key(out, to);
    buffer_add_char(out, '[');
    if (ways.quiet)
        add_must(out, geometry_between(from, to), to, "empty", side);
    if (ways.capture)
        add_must(out, geometry_between(from, to), to, "enemy", side);
    for (size_t i = 0; ways.en_passant && i < COUNT_OF(en_passant_victims); i++)
        add_must(out, only(to), side == SANKI_FIRST ? to - 8 : to + 8, en_passant_victims[i],
                 !side);
    if (ways.castling) {
        unsigned corner = to > from ? from + 3 : from - 4;
        char rook[] = {writer->piece->qpi[0], ':', '+', 'R', '\0'};
        add_must(out, geometry_between(from, corner), corner, rook, side);
    }
    close_with(out, "],");
}

static void add_drops(const struct writer *writer)
{
    buffer_add_string(writer->out, "\"*\":{");
    for (unsigned i = 0; i < SQUARES; i++) {
        unsigned to = square_transposed(i);
        if (writer->piece->moves & FU && own_rank(to, writer->side) == 7)
            continue;
        add_key(writer->out, to);
        buffer_add_char(writer->out, '[');
        add_must(writer->out, 0, to, "empty", writer->side);
        close_with(writer->out, "],");
    }
    close_with(writer->out, "},");
}

static void add_piece(const struct writer *writer)
{
    struct buffer *out = writer->out;
    buffer_add_char(out, '"');
    add_cased(out, writer->piece->qpi, writer->side);
    buffer_add_string(out, "\":{");
    if (writer->piece->moves & DROPS)
        add_drops(writer);
    for (unsigned i = 0; i < SQUARES; i++) {
        unsigned from = square_transposed(i);
        if (writer->piece->moves & (FU | PAWN) && own_rank(from, writer->side) == 7)
            continue;
        add_key(out, from);
        buffer_add_char(out, '{');
        for (unsigned j = 0; j < SQUARES; j++)
            add_move(writer, from, square_transposed(j));
        close_with(out, "},");
    }
    close_with(out, "},");
}

void reference_ggn(struct buffer *out, unsigned style)
{
    size_t start = out->size;
    for (unsigned side = 0; side < 2; side++) {
        for (size_t i = 0; i < COUNT_OF(pieces); i++) {
            if (pieces[i].qpi[0] != letter_char(style, SANKI_FIRST))
                continue;
            buffer_add(out, "{", out->size == start);
            add_piece(&(struct writer){out, &pieces[i], side});
        }
    }
    if (out->size > start)
        close_with(out, "}");
}
