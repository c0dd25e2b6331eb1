/* The operations on the rules and on one position. */
#include "kernel/abi/operations.h"
#include "kernel/position/feen.h"
#include "kernel/position/resolve.h"
#include "kernel/position/terminal.h"
#include "kernel/rules/reference_ggn.h"

void op_describe(struct abi_call call)
{
    const struct sanki_rules *rules = call.rules;
    struct sanki_rules_info info = sanki_rules_info(rules);
    buffer_printf(call.out,
                  "{\"abi\":\"%s\",\"game\":\"%s\",\"kernel\":\"%s\",\"max_step\":%u,"
                  "\"parameters\":%s,\"positions\":",
                  SANKI_ABI_ID, info.game, info.kernel, info.max_step, info.parameters);
    char separator = '{';
    for (unsigned i = 0; i < rules->variant_count * rules->variant_count; i++) {
        const char *first = rules->variants[i / rules->variant_count].name;
        const char *second = rules->variants[i % rules->variant_count].name;
        char feen[SANKI_FEEN_SIZE];
        if (sanki_initial_feen(rules, first, second, feen)) {
            buffer_printf(call.out, "%c\"%s/%s\":\"%s\"", separator, first, second, feen);
            separator = ',';
        }
    }
    buffer_printf(call.out, "},\"variants\":%s}", rules_text(rules, rules->vocabulary).bytes);
}

void op_ggn(struct abi_call call)
{
    const struct variant *variant = rules_variant(call.rules, call.request->variant);
    if (!variant) {
        add_error(call.out, "unknown_variant", NULL, "the rules have no such variant");
        return;
    }
    buffer_add_string(call.out, "{\"ggn\":");
    if (variant->ggn.size > 0)
        buffer_add(call.out, rules_text(call.rules, variant->ggn).bytes, variant->ggn.size);
    else
        reference_ggn(call.out, variant->armies[0].style);
    add_word(call.out, ",\"variant\":", variant->name);
    buffer_add_char(call.out, '}');
}

static bool read_position(struct abi_call call, struct position *position)
{
    const char *fault = feen_parse(position, call.rules, call.request->position);
    if (fault)
        add_error(call.out, "invalid_position", "not a FEEN", fault);
    return !fault;
}

static void add_move(void *context, unsigned from, unsigned to, const char *actor)
{
    struct buffer *out = context;
    char *at = buffer_room(out, 2 * SANKI_MOVE_SIZE);
    if (!at)
        return;
    if (at[-1] != '[')
        *at++ = ',';
    *at++ = '"';
    at = content_write(at, text_of("\\\""), from, to, actor);
    *at++ = '"';
    out->size = (size_t)(at - out->bytes);
}

void op_legal_moves(struct abi_call call)
{
    struct position position;
    if (!read_position(call, &position))
        return;
    buffer_add_string(call.out, "{\"moves\":[");
    visit_legal_moves(&position, add_move, call.out);
    buffer_add_string(call.out, "]}");
}

static void close_with_status(struct buffer *out, const char *before,
                              const struct position *position)
{
    add_word(out, before, sanki_status_name(a9_classify(position, (struct history){0})));
    buffer_add_char(out, '}');
}

void op_apply(struct abi_call call)
{
    struct position position;
    struct move move;
    char feen[SANKI_FEEN_SIZE];
    if (!read_position(call, &position))
        return;
    enum sanki_legality legality = a8_resolve(&position, call.request->move, &move);
    if (legality != SANKI_LEGAL) {
        add_error(call.out, "illegal", NULL, sanki_legality_text(legality));
        return;
    }
    buffer_add_string(call.out,
                      play(&position, move) ? "{\"irreversible\":true" : "{\"irreversible\":false");
    feen_write(&position, feen);
    add_word(call.out, ",\"position\":", feen);
    close_with_status(call.out, ",\"status\":", &position);
}

void op_classify(struct abi_call call)
{
    struct position position;
    if (read_position(call, &position))
        close_with_status(call.out, "{\"status\":", &position);
}
