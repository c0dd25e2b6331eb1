/* The thirteen operations. Each appends its whole response, or an error. */
#pragma once

#include "kernel/abi/request.h"

struct abi_call {
    const struct sanki_rules *rules;
    struct abi_request *request;
    struct buffer *out;
};

typedef void operation(struct abi_call call);

operation op_describe, op_ggn, op_legal_moves, op_apply, op_classify;
operation op_natural_state, op_verdict_at, op_check, op_select_conclusion;
operation op_select, op_elapsed, op_charges, op_clock;

/* `subject` may be NULL. */
void add_error(struct buffer *out, const char *code, const char *subject, const char *message);

void add_clock(struct buffer *out, struct sanki_clock clock);

static inline void add_number(struct buffer *out, const char *before, uint64_t number)
{
    buffer_add_string(out, before);
    buffer_add_uint(out, number);
}

/* For a word that needs no escapes. */
static inline void add_word(struct buffer *out, const char *before, const char *word)
{
    buffer_add_string(out, before);
    buffer_add_char(out, '"');
    buffer_add_string(out, word);
    buffer_add_char(out, '"');
}
