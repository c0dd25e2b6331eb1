/* Players and positions, spelled out so that a reader of the story needs no rules. */
#include "validator/story.h"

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

static void add_piece(struct buffer *out, const struct sanki_position *position,
                      const struct sanki_piece *piece)
{
    if (piece->square == SANKI_HAND) {
        buffer_printf(out, "{\"count\":%u", piece->count);
    } else {
        buffer_add_string(out, "{\"square\":\"");
        buffer_add_string(out, square_notation(piece->square).text);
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

static bool looks_the_same(const struct sanki_piece *a, const struct sanki_piece *b)
{
    return a && a->letter == b->letter && a->side == b->side && a->state == b->state;
}

/* Leaves out of `pieces` those that stood so in `since`, and lists the squares that were emptied.
 */
static void add_emptied(struct buffer *out, struct pieces *pieces,
                        const struct sanki_position *since)
{
    struct pieces old;
    const struct sanki_piece *stood[SANKI_HAND + 1] = {0};
    old.count = sanki_position_pieces(since, old.list);
    for (size_t i = 0; i < old.count && old.list[i].square != SANKI_HAND; i++)
        stood[old.list[i].square] = &old.list[i];
    size_t changed = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        struct sanki_piece piece = pieces->list[i];
        if (!looks_the_same(stood[piece.square], &piece))
            pieces->list[changed++] = piece;
        stood[piece.square] = NULL;
    }
    pieces->count = changed;

    buffer_add_string(out, "\"emptied\":[");
    for (unsigned square = 0, listed = 0; square < SANKI_HAND; square++)
        if (stood[square])
            buffer_printf(out, "%s\"%s\"", listed++ > 0 ? "," : "", square_notation(square).text);
    buffer_add_string(out, "],");
}

void story_position(struct buffer *out, const struct sanki_position *position,
                    const struct sanki_position *since)
{
    struct pieces pieces;
    pieces.count = sanki_position_pieces(position, pieces.list);
    if (since) {
        add_emptied(out, &pieces, since);
    } else {
        char feen[SANKI_FEEN_SIZE];
        sanki_position_write(position, feen);
        buffer_printf(out, "\"feen\":\"%s\",", feen);
    }
    buffer_printf(out, "\"turn\":\"%s\",\"board\":", seat_name(sanki_position_turn(position)));
    add_pieces(out, position, &pieces, -1);
    buffer_add_string(out, ",\"hands\":{\"first\":");
    add_pieces(out, position, &pieces, SANKI_FIRST);
    buffer_add_string(out, ",\"second\":");
    add_pieces(out, position, &pieces, SANKI_SECOND);
    buffer_add_string(out, "},");
}
