#include "cli/strfry/policy.h"

#include "base/clock.h"
#include "cli/strfry/deletion.h"
#include "validator/kinds.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum {
    MESSAGE_MAX = 600 /* even with every byte escaped, it fits in an answer beside the id */
};

static const char out_of_memory[] = "error: the relay is out of memory";

static void name_beside_socket(char path[PATH_MAX], const char *socket, const char *name)
{
    const char *slash = strrchr(socket, '/');
    snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - socket) : 0, socket, name);
}

bool policy_init(struct policy *policy, const char *memory_path)
{
    char path[PATH_MAX];
    name_beside_socket(path, policy->adviser.socket, RECEIPT_FILE);
    policy->receipts = receipts_create(path, policy->window);
    policy->verifier = verifier_create();
    return policy->receipts && policy->verifier && memory_init(&policy->memory, memory_path);
}

/* The daemon makes the memory's file when it first starts, which may be after we did. */
static void share_memory(struct policy *policy)
{
    char path[PATH_MAX];
    if (policy->memory.shared || policy->memory.file_missing)
        return;
    name_beside_socket(path, policy->adviser.socket, PLUGIN_MEMORY_FILE);
    memory_share(&policy->memory, path);
}

void policy_finish(struct policy *policy)
{
    adviser_finish(&policy->adviser);
    next_finish(&policy->next);
    memory_finish(&policy->memory);
    receipts_destroy(policy->receipts);
    verifier_destroy(policy->verifier);
    event_finish(&policy->event);
    buffer_finish(&policy->scratch);
}

/* From here on, a function that returns a string returns its refusal, or NULL for none. */

static const char *worded(struct policy *policy, const char *prefix, const char *detail)
{
    buffer_clear(&policy->scratch);
    buffer_printf(&policy->scratch, "%s%s", prefix, detail);
    return policy->scratch.failed ? out_of_memory : buffer_string(&policy->scratch);
}

/*
 * strfry takes spellings that clients drop. Were such a copy of a Ply stored first, the true one
 * would be turned away as a duplicate.
 */
static const char *read_event(struct policy *policy, const struct plugin_input *input)
{
    struct json json = json_of(input->event);
    if (event_read(&policy->event, &json))
        return NULL;
    return json.error == event_out_of_memory
               ? out_of_memory
               : worded(policy, "invalid: not a NIP-01 event: ", json.error);
}

/* A forgery would be dropped later, but it must not leave a trace in the memory. */
static const char *authenticate(struct policy *policy, const struct plugin_input *input)
{
    struct event *event = &policy->event;
    struct id id;
    if (!event_hash(event, &id))
        return out_of_memory;
    if (!id_equal(&id, &event->id))
        return "invalid: the id is not the NIP-01 hash of the event";
    if (!input->verified && !verifier_check(policy->verifier, &id, &event->pubkey, event->sig))
        return "invalid: bad signature";
    return NULL;
}

static const char *screen_conclusion(struct policy *policy)
{
    struct buffer *why = &policy->scratch;
    buffer_clear(why);
    buffer_add_string(why, "invalid: ");
    if (!adviser_proves_invalid(&policy->adviser, &policy->event, why))
        return NULL;
    return why->failed || why->size > MESSAGE_MAX ? "invalid: the Conclusion is provably wrong"
                                                  : buffer_string(why);
}

static const char *screen_evidence(struct policy *policy, int64_t now)
{
    const struct event *event = &policy->event;
    /* A deletion takes these two steps in the other order, so one of the two always notices. */
    memory_add_evidence(&policy->memory, &event->id, now);
    if (memory_has_doomed(&policy->memory, &event->id, &event->pubkey))
        return "blocked: its author has already asked to delete this event";
    const char *refusal = event->kind == KIND_CONCLUSION && policy->refuses_invalid
                              ? screen_conclusion(policy)
                              : NULL;
    if (!refusal)
        receipts_admit(policy->receipts, event);
    return refusal;
}

static const char *screen_sanki(struct policy *policy, const struct plugin_input *input)
{
    const struct event *event = &policy->event;
    struct refusal refusal;
    if (kind_is_evidence(event->kind) && event_tag(event, "expiration"))
        return "invalid: Sanki evidence may not carry an expiration";
    if (!admit_form(event, &refusal) ||
        !admit_timing(event, policy->window, input->received_at, &refusal))
        return worded(policy, "", refusal.text);
    const char *fault = authenticate(policy, input);
    if (fault || !kind_is_evidence(event->kind))
        return fault;
    return screen_evidence(policy, input->received_at);
}

static const char *screen(struct policy *policy, const struct plugin_input *input)
{
    bool sanki = kind_is_sanki(input->kind);
    if (input->kind == KIND_PROBE) {
        char process[9];
        snprintf(process, sizeof process, "%08" PRIx32, receipts_answer_probe(policy->receipts));
        return worded(policy, PROBE_ANSWER, process);
    }
    if (!sanki && input->kind != KIND_DELETION)
        return NULL;
    share_memory(policy);
    const char *fault = read_event(policy, input);
    if (!fault && sanki)
        return screen_sanki(policy, input);
    if (!fault && !input->verified)
        fault = authenticate(policy, input);
    return fault ? fault
                 : deletion_screen(&policy->event, &policy->memory, &policy->adviser,
                                   input->received_at);
}

static void remember_if_harmless(struct policy *policy, const struct plugin_input *input)
{
    struct id id;
    if (input->verified && !kind_is_evidence(input->kind) &&
        hex_decode_any_case(id.bytes, sizeof id.bytes, input->id.raw))
        memory_add_harmless(&policy->memory, &id);
}

static void write_answer(const struct plugin_input *input, const char *refusal, struct buffer *out)
{
    buffer_add_string(out, "{\"id\":\"");
    buffer_add(out, input->id.raw.bytes, input->id.raw.size);
    buffer_add_string(out, refusal ? "\",\"action\":\"reject\",\"msg\":"
                                   : "\",\"action\":\"accept\",\"msg\":");
    buffer_add_json_string(out, text_of(refusal ? refusal : ""));
    buffer_add_char(out, '}');
}

void policy_answer(struct policy *policy, struct text line, struct buffer *out)
{
    struct plugin_input input;
    bool read = input_read(&input, line);
    receipts_begin(policy->receipts, input.verified);
    /* Only a question to the daemon or to the next plugin can take long. */
    bool may_wait =
        policy->next.command || input.kind == KIND_DELETION || input.kind == KIND_CONCLUSION;
    int64_t began = may_wait ? clock_now().monotonic_ms : 0;
    const char *refusal = read ? screen(policy, &input) : "invalid: the event cannot be read";
    if (!refusal)
        remember_if_harmless(policy, &input);
    struct text answer;
    if (refusal || !policy->next.command)
        write_answer(&input, refusal, out);
    else if (next_ask(&policy->next, &input, &answer))
        buffer_add(out, answer.bytes, answer.size);
    else
        write_answer(&input, "error: the relay's write policy did not answer", out);
    receipts_end(policy->receipts, may_wait ? clock_now().monotonic_ms - began : 0);
}
