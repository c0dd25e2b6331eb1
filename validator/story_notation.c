/* Long algebraic notation, also for moves that the rules reject. */
#include "validator/story.h"

#include "base/json.h"

#include <stdio.h>
#include <stdlib.h>

/* What a Ply's content names. */
struct sent_move {
    unsigned from, to;
    struct text actor; /* the piece that is dropped or promoted to; may be empty */
};

/* What notation needs to know of one position. */
struct glance {
    struct sanki_piece piece; /* on the square asked about; its letter is 0 if there is none */
    size_t on_board;
};

struct notation square_notation(unsigned square)
{
    return (struct notation){{(char)('a' + square % 8), (char)('1' + square / 8)}};
}

static bool read_square(struct json *json, unsigned *square)
{
    struct json_string string;
    char scratch[16];
    if (!json_string(json, &string))
        return false;
    struct text name = json_value(string, scratch, sizeof scratch);
    if (!name.bytes || name.size != 2)
        return false;
    unsigned file = (unsigned)(name.bytes[0] - 'a');
    unsigned rank = (unsigned)(name.bytes[1] - '1');
    *square = 8 * rank + file;
    return file < 8 && rank < 8;
}

static bool read_move(struct sent_move *move, const struct sanki_ply *ply)
{
    struct json json = json_of((struct text){ply->content, ply->content_size});
    struct json_string actor = {.raw = text_of("")};
    move->from = SANKI_HAND;
    bool read = json_array(&json) && (json_null(&json) || read_square(&json, &move->from)) &&
                json_next_element(&json) && read_square(&json, &move->to) &&
                json_next_element(&json) && (json_null(&json) || json_string(&json, &actor)) &&
                !json_next_element(&json) && json_end(&json);
    move->actor = is_identifier(actor.raw) ? actor.raw : text_of("");
    return read;
}

static struct glance glance_at(const struct sanki_position *position, unsigned square)
{
    struct glance glance = {0};
    struct sanki_piece pieces[SANKI_PIECES_MAX];
    size_t count = position ? sanki_position_pieces(position, pieces) : 0;
    for (; glance.on_board < count && pieces[glance.on_board].square != SANKI_HAND;
         glance.on_board++)
        if (pieces[glance.on_board].square == square)
            glance.piece = pieces[glance.on_board];
    return glance;
}

/* Foot soldiers go without their letter, as pawns do. */
static struct notation prefix_of(const struct sanki_piece *piece)
{
    return (struct notation){{(char)(strchr("PFS", piece->letter) ? 0 : piece->letter)}};
}

static struct notation as_sent(const struct sanki_position *before, const struct sent_move *move)
{
    struct notation notation;
    struct glance source = glance_at(before, move->from);
    if (move->from == SANKI_HAND)
        snprintf(notation.text, sizeof notation.text, "%.*s*%.2s", (int)move->actor.size,
                 move->actor.bytes, square_notation(move->to).text);
    else
        snprintf(notation.text, sizeof notation.text, "%.1s%.2s-%.2s%s%.*s",
                 prefix_of(&source.piece).text, square_notation(move->from).text,
                 square_notation(move->to).text, move->actor.size > 0 ? "=" : "",
                 (int)move->actor.size, move->actor.bytes);
    return notation;
}

static struct notation as_played(const struct sanki_position *before,
                                 const struct sanki_position *after, const struct sent_move *move)
{
    struct notation notation;
    struct glance source = glance_at(before, move->from);
    struct glance target = glance_at(after, move->to);
    bool capture = target.on_board < source.on_board;
    char promotion[3] = {target.piece.letter != source.piece.letter ? '=' : 0, target.piece.letter};
    const char *check = !sanki_in_check(after, sanki_position_turn(after)) ? ""
                        : sanki_classify(after) == SANKI_CHECKMATE         ? "#"
                                                                           : "+";
    if (move->from == SANKI_HAND)
        snprintf(notation.text, sizeof notation.text, "%c*%.2s%s", target.piece.letter,
                 square_notation(move->to).text, check);
    else if (source.piece.royal && !capture && abs((int)move->to - (int)move->from) == 2)
        snprintf(notation.text, sizeof notation.text, "%s%s",
                 move->to > move->from ? "O-O" : "O-O-O", check);
    else
        snprintf(notation.text, sizeof notation.text, "%.1s%.2s%c%.2s%s%s",
                 prefix_of(&source.piece).text, square_notation(move->from).text,
                 capture ? 'x' : '-', square_notation(move->to).text, promotion, check);
    return notation;
}

struct notation move_notation(const struct sanki_position *before, const struct sanki_ply *ply)
{
    struct sent_move move;
    if (!read_move(&move, ply))
        return (struct notation){""};
    if (!before)
        return as_sent(NULL, &move);
    struct sanki_position after = *before;
    return sanki_apply(&after, ply->content, ply->content_size, NULL) == SANKI_LEGAL
               ? as_played(before, &after, &move)
               : as_sent(before, &move);
}
