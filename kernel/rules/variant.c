/* One member of a manifest's `variants`, read once for each side. */
#include "kernel/rules/compiler.h"

static const char *const side_names[] = {"first", "second"};

static uint8_t read_letter(const struct node *node, struct text text)
{
    token piece = text.size == 1 ? token_of_char(text.bytes[0]) : 0;
    if (piece && side_of(piece) == SANKI_FIRST)
        return (uint8_t)letter_of(piece);
    node_refuse(node, "expected one uppercase letter");
    return 0;
}

/* Royals are never promoted, held or dropped, so every other table names common pieces. */
static uint8_t read_common_letter(const struct node *node, struct text text,
                                  const struct army *army)
{
    uint8_t letter = read_letter(node, text);
    if (!army->letters[letter].name[0])
        node_refuse(node, "the variant has no such piece");
    if (army->letters[letter].royal)
        node_refuse(node, "a royal piece can't be named here");
    return letter;
}

static uint64_t read_letter_set(struct node list, const struct army *army)
{
    uint64_t set = 0;
    for (struct node item = {0}; node_next_element(&list, &item);) {
        uint64_t letter = only(read_common_letter(&item, node_string(item), army));
        if (set & letter)
            node_refuse(&item, "this letter is given twice");
        set |= letter;
    }
    return set;
}

static squares read_rank(struct node ranks, unsigned side)
{
    node_allow(&ranks, "first second");
    return RANK_1 << 8 * (node_number(node_member(&ranks, side_names[side]), 1, 8) - 1);
}

static void read_pieces(struct node pieces, struct army *army)
{
    for (struct node piece = {0}; node_next_member(&pieces, &piece);) {
        struct letter_rules *letter = &army->letters[read_letter(&piece, piece.key)];
        node_allow(&piece, "name royal");
        struct node node = node_member(&piece, "name");
        struct text name = node_string(node);
        if (!is_lowercase_word(name, PIECE_NAME_MAX))
            node_refuse(&node, "expected 1 to %d lowercase letters", PIECE_NAME_MAX);
        else if (army_letter_named(army, name))
            node_refuse(&node, "another piece has this name");
        else
            memcpy(letter->name, name.bytes, name.size);
        letter->royal = node_bool(node_member(&piece, "royal"));
    }
}

static void read_foot_soldier(struct node node, struct army *army, unsigned side)
{
    if (text_is(node.text, "null"))
        return;
    node_allow(&node, "home_rank letter");
    struct node letter = node_member(&node, "letter");
    army->soldier = read_common_letter(&letter, node_string(letter), army);
    army->home_rank = read_rank(node_member(&node, "home_rank"), side);
}

static void read_promotion(struct node table, struct army *army, unsigned side)
{
    for (struct node entry = {0}; node_next_member(&table, &entry);) {
        struct letter_rules *letter = &army->letters[read_common_letter(&entry, entry.key, army)];
        node_allow(&entry, "rank targets");
        letter->promotion_rank = read_rank(node_member(&entry, "rank"), side);
        struct node targets = node_member(&entry, "targets");
        letter->promotions = read_letter_set(targets, army);
        letter->promotion_count = (uint8_t)__builtin_popcountll(letter->promotions);
        if (!letter->promotions)
            node_refuse(&targets, "expected at least one target");
        army->promotion_ranks |= letter->promotion_rank;
    }
}

static void read_drops(struct node node, struct army *army)
{
    node_allow(&node, "letters nifu uchifuzume");
    army->drops = read_letter_set(node_member(&node, "letters"), army);
    army->nifu = read_letter_set(node_member(&node, "nifu"), army);
    army->uchifuzume = read_letter_set(node_member(&node, "uchifuzume"), army);
}

static void read_capture(struct node node, struct army *army)
{
    node_allow(&node, "demote foreign side");
    for (unsigned letter = 0; letter < LETTERS; letter++)
        army->letters[letter].demoted = (uint8_t)letter;
    struct node table = node_member(&node, "demote");
    for (struct node entry = {0}; node_next_member(&table, &entry);) {
        uint8_t letter = read_common_letter(&entry, entry.key, army);
        army->letters[letter].demoted = read_common_letter(&entry, node_string(entry), army);
    }
    struct node foreign = node_member(&node, "foreign");
    if (!text_is(node_string(foreign), "keep"))
        army->foreign = read_common_letter(&foreign, node_string(foreign), army);
    army->flips = node_choice(node_member(&node, "side"), "keep flip");
}

static void check_initial_piece(const struct node *node, struct army *army, unsigned side,
                                token piece, unsigned square)
{
    const struct letter_rules *letter = &army->letters[letter_of(piece)];
    char shown[5] = {0};
    token_write(shown, piece);
    bool soldier = letter_of(piece) == army->soldier;
    bool marked = state_of(piece) != TOKEN_BARE;
    if (side_of(piece) != side || !letter->name[0] || letter->royal != !!(piece & TOKEN_ROYAL))
        node_refuse(node, "%s is not one of this side's pieces", shown);
    else if ((letter->royal && marked) || (soldier && state_of(piece) == TOKEN_MINUS))
        node_refuse(node, "%s can't have this marker before the first move", shown);
    else if (letter->royal)
        army->royal_homes |= only(square);
    else if (soldier)
        army->soldiers_start_marked |= marked;
    else if (marked) {
        army->rooks |= only(letter_of(piece));
        army->rook_homes |= only(square);
    }
}

/* Each side's ranks are written from the top down, and lie against its own edge. */
static void read_initial(struct node fragments, struct army *army, unsigned side)
{
    node_allow(&fragments, "first second");
    struct node node = node_member(&fragments, side_names[side]);
    struct text text = node_string(node);
    struct text rest = text;
    token ranks[INITIAL_RANKS_MAX][8] = {{0}};
    unsigned count = 0;
    bool fine;
    do
        fine = count < INITIAL_RANKS_MAX && take_rank(&rest, ranks[count++]);
    while (fine && take_char(&rest, '/'));
    if (!fine || rest.size > 0) {
        node_refuse(&node, "expected 1 to %d ranks of a FEEN", INITIAL_RANKS_MAX);
        return;
    }
    memcpy(army->initial, text.bytes, text.size);
    unsigned top = side == SANKI_FIRST ? count - 1 : 7;
    for (unsigned i = 0; i < 8 * count; i++)
        if (ranks[i / 8][i % 8])
            check_initial_piece(&node, army, side, ranks[i / 8][i % 8], 8 * (top - i / 8) + i % 8);
}

void compile_variant(const struct node *node, struct variant *variant)
{
    node_allow(node, "capture drops foot_soldier ggn initial pieces promotion style");
    for (unsigned side = 0; side < 2; side++) {
        struct army *army = &variant->armies[side];
        struct node style = node_member(node, "style");
        army->style = read_letter(&style, node_string(style));
        read_pieces(node_member(node, "pieces"), army);
        read_foot_soldier(node_member(node, "foot_soldier"), army, side);
        read_promotion(node_member(node, "promotion"), army, side);
        read_drops(node_member(node, "drops"), army);
        read_capture(node_member(node, "capture"), army);
        read_initial(node_member(node, "initial"), army, side);
    }
}
