/* Positions and moves, spelled out so that a reader of the story needs no rules. */
#include "validator/story.h"

#include <stdlib.h>

struct pieces {
    struct sanki_piece list[SANKI_PIECES_MAX];
    size_t count;
};

void lineup_write(const struct lineup *lineup, struct buffer *out)
{
    for (int seat = 0; seat < 2; seat++)
        buffer_printf(out, "%c\"%s\":{\"pubkey\":\"%s\",\"variant\":\"%s\"}", seat == 0 ? '{' : ',',
                      seat_name(seat), id_hex(&lineup->players[seat]).text, lineup->variants[seat]);
    buffer_add_char(out, '}');
}

static void add_square(struct buffer *out, unsigned square)
{
    buffer_add(out, (char[]){(char)('a' + square % 8), (char)('1' + square / 8)}, 2);
}

static void add_piece(struct buffer *out, const struct sanki_position *position,
                      const struct sanki_piece *piece)
{
    if (piece->square == SANKI_HAND) {
        buffer_printf(out, "{\"count\":%u", piece->count);
    } else {
        buffer_add_string(out, "{\"square\":\"");
        add_square(out, piece->square);
        buffer_add_string(out, piece->royal && piece->state == '-' ? "\",\"in_check\":true"
                                                                   : "\",\"in_check\":false");
    }
    buffer_add_string(out, ",\"letter\":");
    buffer_add_json_string(out, (struct text){&piece->letter, 1});
    buffer_add_string(out, ",\"side\":");
    buffer_add_json_string(out, text_of(seat_name(piece->side)));
    buffer_add_string(out, ",\"variant\":");
    buffer_add_json_string(out, text_of(sanki_position_variant(position, piece->side)));
    buffer_add_string(out, ",\"name\":");
    buffer_add_json_string(out, text_of(piece->name));
    buffer_add_char(out, '}');
}

/* `holder` is a seat for that hand, or -1 for the board. */
static void add_pieces(struct buffer *out, const struct sanki_position *position,
                       const struct pieces *pieces, int holder)
{
    size_t added = 0;
    buffer_add_char(out, '[');
    for (size_t i = 0; i < pieces->count; i++) {
        const struct sanki_piece *piece = &pieces->list[i];
        if (holder != (piece->square == SANKI_HAND ? (int)piece->holder : -1))
            continue;
        if (added++ > 0)
            buffer_add_char(out, ',');
        add_piece(out, position, piece);
    }
    buffer_add_char(out, ']');
}

void story_clocks(struct buffer *out, const struct sanki_clock clocks[2])
{
    buffer_add_string(out, "{\"first\":");
    buffer_add_uint(out, clocks[SANKI_FIRST].remaining);
    buffer_add_string(out, ",\"second\":");
    buffer_add_uint(out, clocks[SANKI_SECOND].remaining);
    buffer_add_char(out, '}');
}

void story_position(struct buffer *out, const struct sanki_position *position,
                    const struct sanki_clock clocks[2])
{
    char feen[SANKI_FEEN_SIZE];
    struct pieces pieces;
    pieces.count = sanki_position_pieces(position, pieces.list);
    sanki_position_write(position, feen);
    buffer_printf(out, "{\"feen\":\"%s\",\"turn\":\"%s\",\"board\":", feen,
                  seat_name(sanki_position_turn(position)));
    add_pieces(out, position, &pieces, -1);
    buffer_add_string(out, ",\"hands\":{\"first\":");
    add_pieces(out, position, &pieces, SANKI_FIRST);
    buffer_add_string(out, ",\"second\":");
    add_pieces(out, position, &pieces, SANKI_SECOND);
    buffer_add_string(out, "},\"clocks\":");
    story_clocks(out, clocks);
    buffer_add_char(out, '}');
}

/* What notation needs to know of one position. */
struct glance {
    struct sanki_piece piece; /* on the square asked about */
    size_t on_board;
    bool check;
};

static struct glance glance_at(const struct sanki_position *position, unsigned square)
{
    struct glance glance = {.piece = {.letter = '?'}};
    struct pieces pieces;
    pieces.count = sanki_position_pieces(position, pieces.list);
    for (size_t i = 0; i < pieces.count && pieces.list[i].square != SANKI_HAND; i++) {
        const struct sanki_piece *piece = &pieces.list[i];
        if (piece->square == square)
            glance.piece = *piece;
        glance.check |= piece->royal && piece->state == '-';
        glance.on_board++;
    }
    return glance;
}

static void add_notation(struct buffer *out, const struct sanki_position *before,
                         const struct sanki_position *after, const struct sanki_half_move *move)
{
    struct glance source = glance_at(before, move->from);
    struct glance target = glance_at(after, move->to);
    bool capture = target.on_board < source.on_board;
    if (move->from == SANKI_HAND) {
        buffer_printf(out, "%c*", target.piece.letter);
        add_square(out, move->to);
    } else if (source.piece.royal && !capture && abs(move->to - move->from) == 2) {
        buffer_add_string(out, move->to > move->from ? "O-O" : "O-O-O");
    } else {
        /* Foot soldiers go without their letter, as pawns do. */
        if (!strchr("PFS", source.piece.letter))
            buffer_add_char(out, source.piece.letter);
        add_square(out, move->from);
        buffer_add_char(out, capture ? 'x' : '-');
        add_square(out, move->to);
        if (target.piece.letter != source.piece.letter)
            buffer_printf(out, "=%c", target.piece.letter);
    }
    if (target.check)
        buffer_add_char(out, sanki_classify(after) == SANKI_CHECKMATE ? '#' : '+');
}

void story_move(struct buffer *out, const struct sanki_position *before,
                const struct sanki_position *after, const struct sanki_half_move *move)
{
    if (move->from == SANKI_HAND) {
        buffer_add_string(out, "\"from\":null");
    } else {
        buffer_add_string(out, "\"from\":\"");
        add_square(out, move->from);
        buffer_add_char(out, '"');
    }
    buffer_add_string(out, ",\"to\":\"");
    add_square(out, move->to);
    buffer_add_string(out, "\",\"notation\":\"");
    add_notation(out, before, after, move);
    buffer_add_char(out, '"');
}
