/* One GGN possibility: its conditions, and the effect (E) that their form implies. */
#include "kernel/rules/compiler.h"

bool qpi_parse(struct text text, uint8_t *style, token *piece)
{
    if (text.size < 3 || text.bytes[1] != ':')
        return false;
    token prefix = token_of_char(text.bytes[0]);
    struct text rest = {text.bytes + 2, text.size - 2};
    *style = (uint8_t)letter_of(prefix);
    *piece = token_take(&rest);
    return prefix && *piece && rest.size == 0 && side_of(prefix) == side_of(*piece) &&
           !(*piece & TOKEN_DERIVED);
}

static void read_conditions(const struct node *conditions, bool denied, struct special *special)
{
    for (struct node node = {0}; node_next_member(conditions, &node);) {
        struct named_piece named = {.denied = denied};
        struct text value = node_string(node);
        if (!square_parse(node.key, &named.square))
            node_refuse(&node, "not a square");
        else if (text_is(value, "empty"))
            *(denied ? &special->not_empty : &special->empty) |= only(named.square);
        else if (text_is(value, "enemy"))
            *(denied ? &special->not_enemy : &special->enemy) |= only(named.square);
        else if (!qpi_parse(value, &named.style, &named.piece))
            node_refuse(&node, "expected empty, enemy or a QPI");
        else if (special->named_count == NAMED_PIECES_MAX)
            node_refuse(&node, "a possibility may name at most %d pieces", NAMED_PIECES_MAX);
        else {
            /* Field by field: padding would make the built-in tables differ between builds. */
            struct named_piece *slot = &special->named[special->named_count++];
            slot->piece = named.piece;
            slot->square = named.square;
            slot->style = named.style;
            slot->denied = denied;
        }
    }
}

static enum form form_implied(const struct sanki_rules *rules, const struct army *army, token mover,
                              const struct named_piece *named)
{
    const struct army *owner = rules_army(rules, named->style, side_of(named->piece));
    if (named->denied || !owner || named->piece & TOKEN_ROYAL)
        return FORM_PLAIN;
    bool soldier = letter_of(named->piece) == owner->soldier;
    if (side_of(named->piece) == side_of(mover))
        return owner == army && !soldier && state_of(named->piece) == TOKEN_PLUS ? FORM_CASTLING
                                                                                 : FORM_PLAIN;
    return soldier && state_of(named->piece) == TOKEN_MINUS ? FORM_EN_PASSANT : FORM_PLAIN;
}

static void check_castling(const struct node *node, struct army *army, token mover,
                           const struct special *special)
{
    int step = geometry_step(special->from, special->to);
    squares vacated = special->empty | only(special->from) | only(special->key);
    if (!(mover & TOKEN_ROYAL))
        node_refuse(node, "only a royal can castle");
    else if (step == 0 || !(vacated & only((unsigned)(special->to - step))))
        node_refuse(node, "castling must go along a line, and leave the rook an empty square");
    army->royal_homes |= only(special->from);
    army->rook_homes |= only(special->key);
}

void compile_possibility(const struct sanki_rules *rules, const struct node *node,
                         struct army *army, token mover, struct special *special)
{
    for (struct node member = {0}; node_next_member(node, &member);) {
        if (text_is(member.key, "must") || text_is(member.key, "deny"))
            read_conditions(&member, text_is(member.key, "deny"), special);
        else
            node_refuse(&member, "unknown member");
    }
    bool captures = special->enemy & only(special->to);
    bool drop = special->from == SANKI_HAND;
    if (!(special->empty & only(special->to)) && (drop || !captures))
        node_refuse(node, "`must` has to say that the destination is %s",
                    drop ? "empty" : "empty or enemy");

    special->key = special->from;
    for (unsigned i = 0; i < special->named_count; i++) {
        const struct named_piece *named = &special->named[i];
        enum form form = form_implied(rules, army, mover, named);
        /* A1 is asked while markers are being rewritten, so it must not read them. */
        if (captures)
            node_refuse(node, "a capture on the destination can't depend on a QPI");
        if (form == FORM_PLAIN)
            continue;
        if (special->form != FORM_PLAIN || drop || named->square == special->from) {
            node_refuse(node, "the conditions imply more than one effect");
            return;
        }
        special->form = (uint8_t)form;
        special->key = named->square;
        if (form == FORM_CASTLING) {
            army->rooks |= only(letter_of(named->piece));
            check_castling(node, army, mover, special);
        }
    }
}
