/* The last step of compiling: what needs every variant's tables. */
#include "kernel/rules/compiler.h"

#include <stdlib.h>

/*
 * Play never puts another variant's letter in an army, but a FEEN can. The reference then moves
 * the piece as that variant would.
 */
static void lend_rows(struct sanki_rules *rules)
{
    for (unsigned piece = 0; piece < TOKENS; piece += 2) {
        unsigned side = side_of((token)piece);
        uint16_t row = 0;
        for (unsigned i = 0; i < rules->variant_count && !row; i++)
            row = rules->variants[i].armies[side].rows[piece / 2];
        for (unsigned i = 0; i < rules->variant_count; i++) {
            struct army *army = &rules->variants[i].armies[side];
            if (!army->letters[letter_of((token)piece)].name[0])
                army->rows[piece / 2] = row;
        }
    }
}

/* Lets A1 look only at the pieces that stand where some token could capture from. */
static void index_attacks(struct army *army, const struct buffer *rows)
{
    for (size_t i = 0; i < COUNT_OF(army->rows); i++) {
        const struct row *row = (const struct row *)(const void *)rows->bytes + army->rows[i];
        if (army->rows[i] == 0 || (i > 0 && army->rows[i] == army->rows[i - 1]))
            continue;
        for (unsigned from = 0; from < SQUARES; from++)
            for (squares targets = row->from[from].capture; targets;)
                army->attack_sources[take_lowest(&targets)] |= only(from);
    }
}

struct sanki_rules *link_rules(struct compiler *compiler)
{
    struct sanki_rules *head = compiler->rules;
    if (compiler->rows.failed || compiler->specials.failed || compiler->texts.failed)
        return NULL;
    lend_rows(head);
    for (unsigned i = 0; i < 2 * head->variant_count; i++)
        index_attacks(&head->variants[i / 2].armies[i % 2], &compiler->rows);
    head->specials_at = sizeof *head + compiler->rows.size;
    head->texts_at = head->specials_at + compiler->specials.size;
    head->size = head->texts_at + compiler->texts.size;
    char *block = malloc(head->size);
    if (!block)
        return NULL;
    char *end = mempcpy(block, head, sizeof *head);
    const struct buffer *parts[] = {&compiler->rows, &compiler->specials, &compiler->texts};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        end = mempcpy(end, buffer_text(parts[i]).bytes, parts[i]->size);
    return (void *)block;
}
