/* The position calls of sanki.h. */
#include "kernel/position/feen.h"
#include "kernel/position/resolve.h"
#include "kernel/position/terminal.h"

bool sanki_position_parse(struct sanki_position *position, const struct sanki_rules *rules,
                          const char *feen, size_t size)
{
    struct position parsed;
    if (feen_parse(&parsed, rules, (struct text){feen, size}))
        return false;
    position_export(position, &parsed);
    return true;
}

const char *sanki_feen_fault(const struct sanki_rules *rules, const char *feen, size_t size)
{
    struct position parsed;
    return feen_parse(&parsed, rules, (struct text){feen, size});
}

size_t sanki_position_write(const struct sanki_position *position, char feen[SANKI_FEEN_SIZE])
{
    struct position inner = position_import(position);
    return feen_write(&inner, feen);
}

enum sanki_seat sanki_position_turn(const struct sanki_position *position)
{
    return position_import(position).turn;
}

const char *sanki_position_variant(const struct sanki_position *position, enum sanki_seat seat)
{
    struct position inner = position_import(position);
    return inner.rules->variants[inner.armies[seat != SANKI_FIRST]->variant].name;
}

bool sanki_in_check(const struct sanki_position *position, enum sanki_seat seat)
{
    struct position inner = position_import(position);
    return in_check(&inner, seat != SANKI_FIRST);
}

static struct sanki_piece describe_piece(const struct position *position, struct hand_item item,
                                         unsigned holder, unsigned square)
{
    token piece = item.piece;
    return (struct sanki_piece){
        .name = position->armies[side_of(piece)]->letters[letter_of(piece)].name,
        .side = side_of(piece),
        .holder = holder,
        .square = (uint8_t)square,
        .count = item.count,
        .letter = letter_char(letter_of(piece), SANKI_FIRST),
        .state = state_char(piece),
        .royal = piece & TOKEN_ROYAL,
    };
}

size_t sanki_position_pieces(const struct sanki_position *position,
                             struct sanki_piece pieces[SANKI_PIECES_MAX])
{
    struct position inner = position_import(position);
    size_t count = 0;
    for (squares rest = occupied(&inner); rest;) {
        unsigned square = take_lowest(&rest);
        struct hand_item item = {inner.board[square], 1};
        pieces[count++] = describe_piece(&inner, item, side_of(item.piece), square);
    }
    for (unsigned holder = 0; holder < 2; holder++) {
        struct hand_item items[SANKI_PIECES_MAX];
        size_t held = feen_hand(&inner, holder, items);
        for (size_t i = 0; i < held; i++)
            pieces[count++] = describe_piece(&inner, items[i], holder, SANKI_HAND);
    }
    return count;
}

struct move_list {
    struct sanki_move *moves;
    size_t capacity, count;
};

static void list_move(void *context, unsigned from, unsigned to, const char *actor)
{
    struct move_list *list = context;
    if (list->count < list->capacity) {
        struct sanki_move *move = &list->moves[list->count];
        *move = (struct sanki_move){.from = (uint8_t)from, .to = (uint8_t)to};
        content_write(move->content, text_of("\""), from, to, actor);
    }
    list->count++;
}

size_t sanki_legal_moves(const struct sanki_position *position, struct sanki_move *moves,
                         size_t capacity)
{
    struct position inner = position_import(position);
    struct move_list list = {moves, capacity, 0};
    visit_legal_moves(&inner, list_move, &list);
    return list.count;
}

enum sanki_legality sanki_apply(struct sanki_position *position, const char *content, size_t size,
                                bool *irreversible)
{
    struct position inner = position_import(position);
    struct move move;
    enum sanki_legality legality = a8_resolve(&inner, (struct text){content, size}, &move);
    if (legality != SANKI_LEGAL)
        return legality;
    bool resets = play(&inner, move);
    if (irreversible)
        *irreversible = resets;
    position_export(position, &inner);
    return SANKI_LEGAL;
}

enum sanki_status sanki_classify(const struct sanki_position *position)
{
    struct position inner = position_import(position);
    return a9_classify(&inner, (struct history){0});
}
