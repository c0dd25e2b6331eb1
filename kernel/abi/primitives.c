/* The operations that expose S1 and S2 on their own. */
#include "kernel/abi/operations.h"
#include "kernel/rules/rules.h"
#include "kernel/session/clock.h"

#include <stdlib.h>

static int compare_candidates(const void *left, const void *right)
{
    const struct abi_candidate *a = left;
    const struct abi_candidate *b = right;
    if (a->created_at != b->created_at)
        return a->created_at < b->created_at ? -1 : 1;
    int order = memcmp(a->id.bytes, b->id.bytes, a->id.size < b->id.size ? a->id.size : b->id.size);
    return order ? order : (a->id.size > b->id.size) - (a->id.size < b->id.size);
}

/* These candidates have no content, so none is a duplicate, and the cap may be any size. */
void op_select(struct abi_call call)
{
    const struct abi_request *request = call.request;
    struct abi_candidate *candidates = (void *)request->candidates.bytes;
    size_t count = request->candidates.size / sizeof *candidates;
    size_t split = 0;
    if (count > 0)
        qsort(candidates, count, sizeof *candidates, compare_candidates);
    while (split < count && candidates[split].created_at < request->boundary)
        split++;
    for (size_t i = 0; i < count; i++) {
        const struct abi_candidate *candidate = &candidates[i < split ? split - 1 - i : i];
        if (candidate->legal && (i < split ? i : i - split) < request->cap) {
            buffer_add_string(call.out, "{\"result\":\"applied\",\"selected\":");
            buffer_add_json_string(call.out, candidate->id);
            buffer_add_char(call.out, '}');
            return;
        }
    }
    buffer_add_string(call.out, "{\"result\":\"unfilled\",\"selected\":null}");
}

void op_elapsed(struct abi_call call)
{
    add_number(call.out, "{\"elapsed\":", s2_elapsed(call.request->anchor, call.request->timing));
    buffer_add_char(call.out, '}');
}

/* Lists one seat's charges, if `out` is given, and returns the last anchor. */
static uint64_t add_charges(struct buffer *out, const struct abi_request *request, size_t seat)
{
    const uint64_t *timings = (const void *)request->timings.bytes;
    uint64_t anchor = request->start;
    for (size_t i = 0; i < request->timings.size / sizeof *timings; i++) {
        if (out && i % 2 == seat)
            add_number(out, i > 1 ? "," : "", s2_elapsed(anchor, timings[i]));
        anchor = s2_next_anchor(anchor, timings[i]);
    }
    return anchor;
}

void op_charges(struct abi_call call)
{
    size_t count = call.request->timings.size / sizeof(uint64_t);
    if (count > call.rules->session.move_cap) {
        add_error(call.out, "malformed", "timings", "there are more than the move cap allows");
        return;
    }
    add_number(call.out, "{\"anchor\":", add_charges(NULL, call.request, 0));
    buffer_add_string(call.out, ",\"first\":[");
    add_charges(call.out, call.request, SANKI_FIRST);
    add_word(call.out, "],\"on_move\":", count % 2 ? "second" : "first");
    buffer_add_string(call.out, ",\"second\":[");
    add_charges(call.out, call.request, SANKI_SECOND);
    buffer_add_string(call.out, "]}");
}

void add_clock(struct buffer *out, struct sanki_clock clock)
{
    add_number(out, "{\"period\":", clock.period);
    add_number(out, ",\"plies_in_period\":", clock.plies_in_period);
    add_number(out, ",\"remaining\":", clock.remaining);
    buffer_add_char(out, '}');
}

void op_clock(struct abi_call call)
{
    struct abi_request *request = call.request;
    struct time_control control = {(const void *)request->periods.bytes,
                                   request->periods.size / sizeof *control.periods};
    if (!s2_charge(control, &request->clock, request->elapsed)) {
        buffer_add_string(call.out, "{\"kind\":\"flagged\"}");
        return;
    }
    buffer_add_string(call.out, "{\"clock\":");
    add_clock(call.out, request->clock);
    buffer_add_string(call.out, ",\"kind\":\"continued\"}");
}
