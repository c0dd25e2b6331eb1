#include "kernel/position/feen.h"

static bool comes_before(struct hand_item a, struct hand_item b)
{
    return a.count != b.count ? a.count > b.count : a.piece < b.piece;
}

static const char *take_hand(struct position *position, unsigned holder, struct text *text,
                             char closing)
{
    struct hand_item previous = {.count = UINT8_MAX};
    bool seen[TOKENS] = {false};
    while (!take_char(text, closing)) {
        unsigned count = take_number(text);
        token piece = token_take(text);
        if (!piece || count == 1)
            return "the hands are not two lists of pieces, joined by /";
        if (position->held + (count ? count : 1) > SANKI_PIECES_MAX)
            return "there are more than 64 pieces";
        struct hand_item item = {piece, (uint8_t)(count ? count : 1)};
        if (seen[piece] || !comes_before(previous, item))
            return "a hand is not grouped and ordered by count, letter and case";
        seen[piece] = true;
        previous = item;
        for (unsigned i = 0; i < item.count; i++)
            hand_add(position, holder, piece);
    }
    return NULL;
}

static const char *read_styles(struct position *position, struct text text)
{
    bool shaped = text.size == 3 && text.bytes[1] == '/';
    token active = shaped ? token_of_char(text.bytes[0]) : 0;
    token other = shaped ? token_of_char(text.bytes[2]) : 0;
    if (!active || !other || side_of(active) == side_of(other))
        return "it does not end in two styles of opposite case, such as W/w";
    const struct sanki_rules *rules = position->rules;
    position->turn = side_of(active);
    const struct army *a = rules_army(rules, letter_of(active), side_of(active));
    const struct army *b = rules_army(rules, letter_of(other), side_of(other));
    if (!a || !b || !rules->pairings[a->variant][b->variant].defined)
        return "the rules have no pairing of these styles";
    position->armies[side_of(active)] = a;
    position->armies[side_of(other)] = b;
    return NULL;
}

const char *feen_parse(struct position *position, const struct sanki_rules *rules, struct text feen)
{
    token board[SQUARES] = {0};
    const char *fault;
    *position = (struct position){.rules = rules};
    for (unsigned rank = 8; rank-- > 0;)
        if (!take_rank(&feen, &board[8 * rank]) || !take_char(&feen, rank ? '/' : ' '))
            return "it does not start with eight ranks of eight squares, then a space";
    if ((fault = take_hand(position, SANKI_FIRST, &feen, '/')) ||
        (fault = take_hand(position, SANKI_SECOND, &feen, ' ')) ||
        (fault = read_styles(position, feen)))
        return fault;
    unsigned pieces = position->held;
    for (unsigned square = 0; square < SQUARES; square++) {
        if (board[square]) {
            put(position, square, board[square]);
            pieces++;
        }
    }
    return pieces > SANKI_PIECES_MAX ? "there are more than 64 pieces" : NULL;
}

size_t feen_hand(const struct position *position, unsigned holder,
                 struct hand_item items[SANKI_PIECES_MAX])
{
    size_t count = 0;
    for (unsigned i = 0; i < position->held;) {
        uint16_t held = position->hands[i];
        struct hand_item item = {token_held(held), 0};
        for (; i < position->held && position->hands[i] == held; i++)
            item.count++;
        if (holder_of(held) != holder)
            continue;
        size_t at = count++;
        for (; at > 0 && comes_before(item, items[at - 1]); at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
    return count;
}

static char *write_rank(char *out, const token rank[8])
{
    for (unsigned file = 0; file < 8; file++) {
        if (rank[file])
            out = token_write(out, rank[file]);
        else if (file > 0 && !rank[file - 1])
            out[-1]++;
        else
            *out++ = '1';
    }
    return out;
}

static char *write_hand(char *out, const struct position *position, unsigned holder)
{
    struct hand_item items[SANKI_PIECES_MAX];
    size_t count = feen_hand(position, holder, items);
    for (size_t i = 0; i < count; i++) {
        if (items[i].count >= 10)
            *out++ = (char)('0' + items[i].count / 10);
        if (items[i].count >= 2)
            *out++ = (char)('0' + items[i].count % 10);
        out = token_write(out, items[i].piece);
    }
    return out;
}

size_t feen_write(const struct position *position, char feen[SANKI_FEEN_SIZE])
{
    char *out = feen;
    for (unsigned rank = 8; rank-- > 0;) {
        out = write_rank(out, &position->board[8 * rank]);
        *out++ = rank ? '/' : ' ';
    }
    out = write_hand(out, position, SANKI_FIRST);
    *out++ = '/';
    out = write_hand(out, position, SANKI_SECOND);
    *out++ = ' ';
    *out++ = letter_char(army_on_move(position)->style, position->turn);
    *out++ = '/';
    *out++ = letter_char(position->armies[!position->turn]->style, !position->turn);
    *out = '\0';
    return (size_t)(out - feen);
}
