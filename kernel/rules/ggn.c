/* Compiles a GGN document into rows of regular possibilities and an index of the special ones. */
#include "kernel/rules/compiler.h"

/* What is gathered for one side of the variant. */
struct side_tables {
    struct army *army;
    struct buffer specials;
    uint64_t dropped; /* the letters that some possibility drops */
};

struct entry {
    const struct sanki_rules *rules;
    struct side_tables *side;
    token mover;
    struct row row;
};

static bool is_regular(const struct special *special, squares path)
{
    return special->named_count == 0 && !special->not_empty && !special->not_enemy &&
           !(special->enemy & ~only(special->to)) && (special->empty & ~only(special->to)) == path;
}

static void add_possibility(struct entry *entry, const struct special *special)
{
    struct army *army = entry->side->army;
    bool drop = special->from == SANKI_HAND;
    squares path = drop ? 0 : entry->rules->geometry.between[special->from][special->to];
    if (drop && state_of(entry->mover) == TOKEN_BARE)
        entry->side->dropped |= only(letter_of(entry->mover));
    if (!is_regular(special, path)) {
        army->irregular |= (special->enemy & only(special->to)) != 0;
        buffer_add(&entry->side->specials, special, sizeof *special);
    } else if (!drop) {
        struct reach *reach = &entry->row.from[special->from];
        *(special->enemy ? &reach->capture : &reach->quiet) |= only(special->to);
        reach->screens |= path;
    } else if (state_of(entry->mover) == TOKEN_BARE) {
        army->letters[letter_of(entry->mover)].drop_squares |= only(special->to);
    }
}

static void read_source(struct entry *entry, const struct node *source)
{
    uint8_t from = SANKI_HAND;
    if (!text_is(source->key, "*") && !square_parse(source->key, &from))
        node_refuse(source, "not a square or *");
    for (struct node list = {0}; node_next_member(source, &list);) {
        uint8_t to = 0;
        if (!square_parse(list.key, &to) || to == from)
            node_refuse(&list, "not a square other than the source");
        for (struct node node = {0}; node_next_element(&list, &node);) {
            struct special special;
            memset(&special, 0, sizeof special);
            special.row = (uint16_t)row_of(entry->side->army, entry->mover);
            special.from = from;
            special.to = to;
            compile_possibility(entry->rules, &node, entry->side->army, entry->mover, &special);
            add_possibility(entry, &special);
        }
    }
}

static void read_entry(struct compiler *compiler, const struct node *node,
                       struct side_tables sides[2])
{
    struct entry entry = {.rules = compiler->rules};
    uint8_t style;
    if (!qpi_parse(node->key, &style, &entry.mover) || style != sides[0].army->style) {
        node_refuse(node, "not a QPI in the variant's style");
        return;
    }
    entry.side = &sides[side_of(entry.mover)];
    const struct letter_rules *letter = &entry.side->army->letters[letter_of(entry.mover)];
    if (!letter->name[0])
        return; /* a variant may use only some of a document's pieces */
    if (letter->royal != !!(entry.mover & TOKEN_ROYAL))
        node_refuse(node, "the manifest says that this piece is %sroyal",
                    letter->royal ? "" : "not ");
    entry.side->army->rows[entry.mover / 2] = (uint16_t)(compiler->rows.size / sizeof entry.row);
    for (struct node source = {0}; node_next_member(node, &source);)
        read_source(&entry, &source);
    buffer_add(&compiler->rows, &entry.row, sizeof entry.row);
}

static const struct special *specials_in(const struct buffer *buffer, size_t *count)
{
    *count = buffer->size / sizeof(struct special);
    return (const void *)buffer->bytes;
}

/* Steps `*at` to the next irregular capture of a row; NULL at the end. */
static const struct special *next_capture(const struct buffer *buffer, unsigned row, size_t *at)
{
    size_t count;
    const struct special *specials = specials_in(buffer, &count);
    while (*at < count) {
        const struct special *special = &specials[(*at)++];
        if (special->row == row && special->enemy & only(special->to))
            return special;
    }
    return NULL;
}

static bool capture_alike(const struct row *rows, const struct side_tables *side, unsigned one,
                          unsigned other)
{
    for (unsigned from = 0; from < SQUARES; from++)
        if (rows[one].from[from].capture != rows[other].from[from].capture)
            return false;
    for (size_t i = 0, j = 0;;) {
        const struct special *a = next_capture(&side->specials, one, &i);
        const struct special *b = next_capture(&side->specials, other, &j);
        if (!a || !b)
            return !a && !b;
        if (a->from != b->from || a->to != b->to || a->empty != b->empty || a->enemy != b->enemy ||
            a->not_empty != b->not_empty || a->not_enemy != b->not_enemy)
            return false;
    }
}

/* Whether play can put this state marker on the letter. */
static bool can_bear(const struct army *army, unsigned letter, unsigned state)
{
    if (army->letters[letter].royal)
        return state == TOKEN_MINUS;
    if (letter == army->soldier)
        return state == TOKEN_PLUS && army->soldiers_start_marked;
    return army->rooks & only(letter) && (state == TOKEN_MINUS || army->keys[FORM_CASTLING]);
}

/*
 * The recompositions of markers read A1, so a marker must not change what a piece attacks. A token
 * that the document leaves out and play never needs moves as the plain piece, as in the reference.
 */
static void check_letter(const struct compiler *compiler, const struct node *document,
                         const struct side_tables *side, token plain)
{
    struct army *army = side->army;
    for (unsigned state = TOKEN_MINUS; state <= TOKEN_BARE; state += TOKEN_PLUS) {
        token piece = with_state(plain, state);
        char qpi[7] = {letter_char(army->style, side_of(piece)), ':'};
        token_write(qpi + 2, piece);
        struct node entry = {.key = text_of(qpi), .parent = document, .error = document->error};
        uint16_t *row = &army->rows[piece / 2];
        if (!*row && (piece == plain || can_bear(army, letter_of(piece), state)))
            node_refuse(&entry, "missing, though play can produce this token");
        if (piece == plain && army->drops & ~side->dropped & only(letter_of(piece)))
            node_refuse(&entry, "it is in `drops.letters`, but has no move from the hand (*)");
        if (!*row)
            *row = (uint16_t)row_of(army, plain);
        if (row_of(army, plain) &&
            !capture_alike((const void *)compiler->rows.bytes, side, *row, row_of(army, plain)))
            node_refuse(&entry, "a state marker can't change what a piece captures");
        army->rows[(piece ^ TOKEN_ROYAL) / 2] = *row;
    }
}

/* Sorts a side's specials by form and key into the rules' one array. */
static void index_specials(struct compiler *compiler, const struct side_tables *side)
{
    size_t count;
    const struct special *specials = specials_in(&side->specials, &count);
    for (unsigned form = 0; form < FORMS; form++) {
        for (unsigned key = 0; key <= SANKI_HAND + 1; key++) {
            side->army->specials[form][key] =
                (uint32_t)(compiler->specials.size / sizeof *specials);
            for (size_t i = 0; i < count; i++) {
                if (specials[i].form != form || specials[i].key != key)
                    continue;
                buffer_add(&compiler->specials, &specials[i], sizeof *specials);
                side->army->keys[form] |= key < SQUARES ? only(key) : 0;
            }
        }
    }
}

void compile_ggn(struct compiler *compiler, const struct node *document, struct variant *variant)
{
    struct side_tables sides[2] = {{.army = &variant->armies[0]}, {.army = &variant->armies[1]}};
    for (struct node entry = {0}; node_next_member(document, &entry);)
        read_entry(compiler, &entry, sides);
    for (unsigned side = 0; side < 2; side++) {
        if (compiler->rows.failed || sides[side].specials.failed)
            node_refuse(document, "out of memory");
        index_specials(compiler, &sides[side]);
        for (unsigned letter = 1; letter < LETTERS && node_fine(document); letter++) {
            const struct letter_rules *rules = &sides[side].army->letters[letter];
            if (rules->name[0])
                check_letter(compiler, document, &sides[side],
                             token_of(letter, side) | (rules->royal ? TOKEN_ROYAL : 0));
        }
        buffer_finish(&sides[side].specials);
    }
}
