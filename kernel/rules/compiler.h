/* The steps of sanki_rules_load. Each reports a refusal through its node. */
#pragma once

#include "kernel/rules/document.h"
#include "kernel/rules/rules.h"

struct compiler {
    struct sanki_rules *rules; /* without what follows it in the finished block, which is: */
    struct buffer rows;
    struct buffer specials;
    struct buffer texts;
};

/* Every parameter of a variant but its GGN. */
void compile_variant(const struct node *node, struct variant *variant);

/* Wants every variant's parameters, since en passant names the others' foot soldiers. */
void compile_ggn(struct compiler *compiler, const struct node *document, struct variant *variant);

/* Reads one possibility of `mover`; the caller has set the row and squares of `special`. */
void compile_possibility(const struct sanki_rules *rules, const struct node *node,
                         struct army *army, token mover, struct special *special);

/* Reads a QPI such as "W:+P". */
bool qpi_parse(struct text text, uint8_t *style, token *piece);

/* Joins the parts into one block. NULL when out of memory. */
struct sanki_rules *link_rules(struct compiler *compiler);
