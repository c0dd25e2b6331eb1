#include "kernel/position/resolve.h"

#include "base/json.h"
#include "kernel/position/moves.h"

static bool read_square(struct json *json, uint8_t *square)
{
    struct json_string string;
    char scratch[2];
    return json_string(json, &string) &&
           square_parse(json_value(string, scratch, sizeof scratch), square);
}

static bool read_actor(struct json *json, struct text *actor, char scratch[PIECE_NAME_MAX])
{
    struct json_string string;
    if (!json_string(json, &string))
        return false;
    *actor = json_value(string, scratch, PIECE_NAME_MAX);
    return is_lowercase_word(*actor, PIECE_NAME_MAX);
}

/* Leaves `actor` empty for null. */
static bool content_parse(struct text content, struct move *move, struct text *actor,
                          char scratch[PIECE_NAME_MAX])
{
    if (content.size == 0 || content.size > SANKI_CONTENT_MAX)
        return false;
    struct json json = json_of(content);
    *move = (struct move){.from = SANKI_HAND};
    return json_array(&json) && (json_null(&json) || read_square(&json, &move->from)) &&
           json_next_element(&json) && read_square(&json, &move->to) && json_next_element(&json) &&
           (json_null(&json) || read_actor(&json, actor, scratch)) && !json_next_element(&json) &&
           json_end(&json) && move->from != move->to;
}

static enum sanki_legality resolve_drop(const struct position *position, struct text actor,
                                        struct move *move)
{
    move->letter = (uint8_t)army_letter_named(army_on_move(position), actor);
    if (!(letters_to_drop(position) & only(move->letter)))
        return SANKI_NO_SUCH_PIECE;
    if (!(drop_possibilities(position, move->letter) & only(move->to)))
        return SANKI_NO_SUCH_MOVEMENT;
    if (a7_nifu(position, move->letter) & only(move->to))
        return SANKI_NIFU;
    if (!a6_royal_safe_after(position, *move))
        return SANKI_ROYAL_UNSAFE;
    return a7_uchifuzume(position, *move) ? SANKI_UCHIFUZUME : SANKI_LEGAL;
}

/* The letters among which a board move's actor must choose; none if it must be null. */
static uint64_t choices_of(const struct position *position, unsigned from, unsigned to)
{
    const struct letter_rules *piece =
        &army_on_move(position)->letters[letter_of(position->board[from])];
    bool chooses = promotion_squares(position, from) & only(to) && piece->promotion_count > 1;
    return chooses ? piece->promotions : 0;
}

static enum sanki_legality resolve_board_move(const struct position *position, struct text actor,
                                              struct move *move)
{
    const struct army *army = army_on_move(position);
    if (!(position->sides[position->turn] & only(move->from)))
        return SANKI_NO_SUCH_PIECE;
    if (!find_possibility(position, move))
        return SANKI_NO_SUCH_MOVEMENT;
    /* The specification wants null here too, but the reference lets castling carry any actor. */
    if (move->form == FORM_CASTLING)
        actor.size = 0;
    uint64_t choices = choices_of(position, move->from, move->to);
    move->letter = (uint8_t)army_letter_named(army, actor);
    if (choices ? !(choices & only(move->letter)) : actor.size > 0)
        return SANKI_WRONG_ACTOR;
    if (!choices && promotion_squares(position, move->from) & only(move->to))
        move->letter =
            (uint8_t)lowest(army->letters[letter_of(position->board[move->from])].promotions);
    return a6_royal_safe_after(position, *move) ? SANKI_LEGAL : SANKI_ROYAL_UNSAFE;
}

enum sanki_legality a8_resolve(const struct position *position, struct text content,
                               struct move *move)
{
    char scratch[PIECE_NAME_MAX];
    struct text actor = {"", 0};
    if (!content_parse(content, move, &actor, scratch))
        return SANKI_NOT_A_MOVE;
    return move->from == SANKI_HAND ? resolve_drop(position, actor, move)
                                    : resolve_board_move(position, actor, move);
}

/* Swaps files and ranks, so that the lowest member of a set is the first by name. */
static squares by_name(squares set)
{
    squares swapped = 0;
    while (set)
        swapped |= only(square_transposed(take_lowest(&set)));
    return swapped;
}

static void visit_by_actor(const struct army *army, uint64_t letters, unsigned from, unsigned to,
                           move_visitor *visit, void *context)
{
    while (letters) {
        unsigned first = lowest(letters);
        for (uint64_t rest = letters & (letters - 1); rest;) {
            unsigned letter = take_lowest(&rest);
            if (strcmp(army->letters[letter].name, army->letters[first].name) < 0)
                first = letter;
        }
        visit(context, from, to, army->letters[first].name);
        letters &= ~only(first);
    }
}

void visit_legal_moves(const struct position *position, move_visitor *visit, void *context)
{
    const struct army *army = army_on_move(position);
    struct move_set set;
    legal_set(position, &set);
    for (squares sources = by_name(set.sources); sources;) {
        unsigned from = square_transposed(take_lowest(&sources));
        for (squares targets = by_name(set.targets[from]); targets;) {
            unsigned to = square_transposed(take_lowest(&targets));
            uint64_t choices = choices_of(position, from, to);
            if (choices)
                visit_by_actor(army, choices, from, to, visit, context);
            else
                visit(context, from, to, NULL);
        }
    }
    for (unsigned i = 0; set.letters && i < SQUARES; i++) {
        unsigned to = square_transposed(i);
        uint64_t letters = 0;
        for (uint64_t rest = set.letters; rest;) {
            unsigned letter = take_lowest(&rest);
            letters |= (set.drops[letter] >> to & 1) << letter;
        }
        visit_by_actor(army, letters, SANKI_HAND, to, visit, context);
    }
}

static char *write_word(char *out, struct text quote, const char *word, size_t size, char after)
{
    if (word) {
        out = mempcpy(out, quote.bytes, quote.size);
        out = mempcpy(out, word, size);
        out = mempcpy(out, quote.bytes, quote.size);
    } else {
        out = mempcpy(out, "null", 4);
    }
    *out = after;
    return out + 1;
}

char *content_write(char *out, struct text quote, unsigned from, unsigned to, const char *actor)
{
    char source[2];
    char destination[2];
    square_write(source, from);
    square_write(destination, to);
    *out++ = '[';
    out = write_word(out, quote, from == SANKI_HAND ? NULL : source, 2, ',');
    out = write_word(out, quote, destination, 2, ',');
    return write_word(out, quote, actor, actor ? strlen(actor) : 0, ']');
}

struct sanki_move move_export(const struct position *position, struct move move)
{
    struct sanki_move exported = {.from = move.from, .to = move.to};
    bool named =
        move.letter && (move.from == SANKI_HAND || choices_of(position, move.from, move.to));
    content_write(exported.content, text_of("\""), move.from, move.to,
                  named ? army_on_move(position)->letters[move.letter].name : NULL);
    return exported;
}
