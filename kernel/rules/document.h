/*
 * Reads a manifest or a GGN document in its canonical spelling. Each value knows its path, so a
 * refusal can name the member. The first refusal is kept, and reading on after it is harmless.
 */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "kernel/sanki.h"

struct node {
    struct text text;          /* empty when the member is missing */
    struct text key;           /* its bytes are NULL in an array */
    size_t index;              /* among its siblings, from 1 */
    const struct node *parent; /* NULL at the root */
    char *error;               /* SANKI_ERROR_SIZE bytes; "" while all is well */
};

/* Appends the canonical spelling of a document as someone saved it. False with the cause. */
bool document_read(struct text saved, struct buffer *out, char error[SANKI_ERROR_SIZE]);

static inline bool node_fine(const struct node *node)
{
    return node->error[0] == '\0';
}

/* Returns false. */
bool node_refuse(const struct node *node, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* for (struct node item = {0}; node_next_member(&object, &item);) ... */
bool node_next_member(const struct node *object, struct node *item);
bool node_next_element(const struct node *array, struct node *item);

/* Refuses any member but those named, which are separated by spaces. */
void node_allow(const struct node *object, const char *names);

/* A missing member is refused only when its value is read. */
struct node node_member(const struct node *object, const char *name);

/* Strings come as they are spelled, escapes included. */
struct text node_string(struct node node);
bool node_bool(struct node node);
uint32_t node_number(struct node node, uint32_t least, uint32_t most);

/* The index of the string among the choices, which are separated by spaces. */
unsigned node_choice(struct node node, const char *choices);
