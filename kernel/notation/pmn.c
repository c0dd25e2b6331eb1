/* PMN, in which Sashité's engines and apps exchange moves. A legal move has one spelling. */
#include "kernel/position/resolve.h"

static void pmn_write(const struct position *position, struct move move, char *out)
{
    token victim = position->board[move.form == FORM_EN_PASSANT ? move.key : move.to];
    bool drop = move.from == SANKI_HAND;
    if (drop) {
        *out++ = letter_char(move.letter, position->turn);
        *out++ = '*';
    } else {
        square_write(out, move.from);
        out[2] = (char)(move.form != FORM_PLAIN ? '~' : victim ? '+' : '-');
        out += 3;
    }
    square_write(out, move.to);
    out += 2;
    if (move.letter && !drop) {
        *out++ = '=';
        *out++ = letter_char(move.letter, position->turn);
    }
    token held = victim ? capture_mutation(position, victim) : 0;
    if (letter_of(held) != letter_of(victim) || side_of(held) != side_of(victim)) {
        *out++ = '/';
        *out++ = letter_char(letter_of(held), side_of(held));
    }
    *out = '\0';
}

enum sanki_legality sanki_pmn_write(const struct sanki_position *position, const char *content,
                                    size_t size, char pmn[SANKI_NOTATION_SIZE])
{
    struct position inner = position_import(position);
    struct move move;
    enum sanki_legality legality = a8_resolve(&inner, (struct text){content, size}, &move);
    pmn[0] = '\0';
    if (legality == SANKI_LEGAL)
        pmn_write(&inner, move, pmn);
    return legality;
}

/* Takes only what tells one move from another; the caller checks the rest of the spelling. */
static bool pmn_read(const char *pmn, size_t size, struct move *move)
{
    if (size == 4 && pmn[1] == '*') {
        move->from = SANKI_HAND;
        move->letter = (uint8_t)letter_of(token_of_char(pmn[0]));
        return square_parse((struct text){pmn + 2, 2}, &move->to);
    }
    if (size >= 7 && pmn[5] == '=')
        move->letter = (uint8_t)letter_of(token_of_char(pmn[6]));
    return size >= 5 && square_parse((struct text){pmn, 2}, &move->from) &&
           square_parse((struct text){pmn + 3, 2}, &move->to);
}

enum sanki_legality sanki_pmn_parse(const struct sanki_position *position, const char *pmn,
                                    size_t size, struct sanki_move *move)
{
    struct position inner = position_import(position);
    struct move read = {0};
    if (!pmn_read(pmn, size, &read))
        return SANKI_NOT_A_MOVE;
    if (read.letter && !army_on_move(&inner)->letters[read.letter].name[0])
        return read.from == SANKI_HAND ? SANKI_NO_SUCH_PIECE : SANKI_WRONG_ACTOR;
    struct sanki_move found = move_export(&inner, read);
    char spelling[SANKI_NOTATION_SIZE];
    enum sanki_legality legality =
        sanki_pmn_write(position, found.content, strlen(found.content), spelling);
    if (legality != SANKI_LEGAL)
        return legality;
    if (!text_is((struct text){pmn, size}, spelling))
        return SANKI_NOT_A_MOVE;
    *move = found;
    return SANKI_LEGAL;
}
