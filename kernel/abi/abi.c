#include "kernel/abi/operations.h"
#include "kernel/rules/canonical_json.h"

#include <stdio.h>

#define WITH(member) (1U << MEMBER_##member)
#define WITH_EVENTS (WITH(SESSION) | WITH(PLIES) | WITH(ATTESTATIONS))

static const struct operation_entry {
    const char *name;
    operation *run;
    uint32_t members;
} operations[] = {
    {"apply", op_apply, WITH(POSITION) | WITH(MOVE)},
    {"legal_moves", op_legal_moves, WITH(POSITION)},
    {"classify", op_classify, WITH(POSITION)},
    {"check", op_check, WITH_EVENTS | WITH(CONCLUSION)},
    {"verdict_at", op_verdict_at, WITH_EVENTS | WITH(INVOKER) | WITH(CUTOFF)},
    {"natural_state", op_natural_state, WITH_EVENTS | WITH(CUTOFF)},
    {"select_conclusion", op_select_conclusion, WITH_EVENTS | WITH(CONCLUSIONS)},
    {"describe", op_describe, 0},
    {"ggn", op_ggn, WITH(VARIANT)},
    {"select", op_select, WITH(BOUNDARY) | WITH(CAP) | WITH(CANDIDATES)},
    {"elapsed", op_elapsed, WITH(ANCHOR) | WITH(TIMING)},
    {"charges", op_charges, WITH(START) | WITH(TIMINGS)},
    {"clock", op_clock, WITH(TIME_CONTROL) | WITH(CLOCK) | WITH(ELAPSED)},
};

void add_error(struct buffer *out, const char *code, const char *subject, const char *message)
{
    char whole[SANKI_ERROR_SIZE];
    if (subject)
        snprintf(whole, sizeof whole, "%s: %s", subject, message);
    add_word(out, "{\"error\":{\"code\":", code);
    buffer_add_string(out, ",\"message\":");
    buffer_add_json_string(out, text_of(subject ? whole : message));
    buffer_add_string(out, "}}");
}

static const struct operation_entry *operation_named(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (text_is(name, operations[i].name))
            return &operations[i];
    return NULL;
}

/* Such a request may have any other members, so long as it is strict JSON. */
static bool asks_unknown_operation(struct text text, struct buffer *out)
{
    struct json json = json_of(text);
    struct json_string key;
    struct json_string name;
    bool more = json_object(&json, &key);
    while (more && !json_string_is(key, "op"))
        more = json_skip(&json, JSON_DEPTH_MAX) && json_next_member(&json, &key);
    if (!more || !json_string(&json, &name))
        return false;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (json_string_is(name, operations[i].name))
            return false;
    struct buffer scratch = {0};
    json = json_of(text);
    bool strict = canonical_json(&json, &scratch);
    out->failed |= scratch.failed;
    buffer_finish(&scratch);
    return strict;
}

static void dispatch(struct abi_call call, struct text text)
{
    const struct abi_request *request = call.request;
    const struct operation_entry *entry = request->fault ? NULL : operation_named(request->op);
    if (request->out_of_memory)
        call.out->failed = true;
    else if (!entry && asks_unknown_operation(text, call.out))
        add_error(call.out, "unsupported_op", NULL, "there is no such operation");
    else if (request->fault)
        add_error(call.out, "malformed", request->fault_member, request->fault);
    else if (!entry)
        add_error(call.out, "malformed", "op", "this member is missing");
    else if (request->members != (entry->members | WITH(OP)))
        add_error(call.out, "malformed", entry->name, "a member is missing, or is not one of its");
    else if (request->late_fault && !(entry->members & WITH(SESSION)))
        add_error(call.out, "malformed", request->fault_member, request->late_fault);
    else
        entry->run(call);
}

char *sanki_abi_call(const struct sanki_rules *rules, const char *request, size_t size,
                     size_t *response_size)
{
    struct buffer out = {0};
    if (size > SANKI_REQUEST_MAX) {
        add_error(&out, "oversized", NULL, "the request is above 32 MiB");
    } else {
        struct text text = {size ? request : "", size};
        struct abi_request parsed;
        request_read(&parsed, text);
        dispatch((struct abi_call){rules, &parsed, &out}, text);
        request_finish(&parsed);
    }
    buffer_string(&out);
    if (out.failed)
        buffer_finish(&out);
    if (response_size)
        *response_size = out.size;
    return out.bytes;
}
