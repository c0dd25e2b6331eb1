#include "cli/strfry/policy.h"

#include "cli/strfry/deletion.h"
#include "validator/kinds.h"

enum {
    MESSAGE_MAX = 600 /* even with every byte escaped, it fits in an answer beside the id */
};

static const char out_of_memory[] = "error: the relay is out of memory";

bool policy_init(struct policy *policy, const char *memory_path)
{
    policy->verifier = verifier_create();
    return policy->verifier && memory_init(&policy->memory, memory_path);
}

void policy_finish(struct policy *policy)
{
    adviser_finish(&policy->adviser);
    next_finish(&policy->next);
    memory_finish(&policy->memory);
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
static const char *read_event(struct policy *policy, const struct request *request)
{
    struct json json = json_of(request->event);
    if (event_read(&policy->event, &json))
        return NULL;
    return json.error == event_out_of_memory
               ? out_of_memory
               : worded(policy, "invalid: not a NIP-01 event: ", json.error);
}

/* A forgery would be dropped later, but it must not leave a trace in the memory. */
static const char *authenticate(struct policy *policy, const struct request *request)
{
    struct event *event = &policy->event;
    struct id id;
    if (!event_hash(event, &id))
        return out_of_memory;
    if (!id_equal(&id, &event->id))
        return "invalid: the id is not the NIP-01 hash of the event";
    if (!request->verified && !verifier_check(policy->verifier, &id, &event->pubkey, event->sig))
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
    return event->kind == KIND_CONCLUSION && policy->refuses_invalid ? screen_conclusion(policy)
                                                                     : NULL;
}

static const char *screen_sanki(struct policy *policy, const struct request *request)
{
    const struct event *event = &policy->event;
    struct refusal refusal;
    if (kind_is_evidence(event->kind) && event_tag(event, "expiration"))
        return "invalid: Sanki evidence may not carry an expiration";
    if (!admit_form(event, &refusal) ||
        !admit_timing(event, policy->window, request->received_at, &refusal))
        return worded(policy, "", refusal.text);
    const char *fault = authenticate(policy, request);
    if (fault || !kind_is_evidence(event->kind))
        return fault;
    return screen_evidence(policy, request->received_at);
}

static const char *screen(struct policy *policy, const struct request *request)
{
    bool sanki = kind_is_sanki(request->kind);
    if (!sanki && request->kind != KIND_DELETION)
        return NULL;
    const char *fault = read_event(policy, request);
    if (!fault && sanki)
        return screen_sanki(policy, request);
    if (!fault && !request->verified)
        fault = authenticate(policy, request);
    return fault ? fault
                 : deletion_screen(&policy->event, &policy->memory, &policy->adviser,
                                   request->received_at);
}

static void remember_if_harmless(struct policy *policy, const struct request *request)
{
    struct id id;
    if (request->verified && !kind_is_evidence(request->kind) &&
        hex_decode_any_case(id.bytes, sizeof id.bytes, request->id.raw))
        memory_add_harmless(&policy->memory, &id);
}

static void write_answer(const struct request *request, const char *refusal, struct buffer *out)
{
    buffer_add_string(out, "{\"id\":\"");
    buffer_add(out, request->id.raw.bytes, request->id.raw.size);
    buffer_add_string(out, refusal ? "\",\"action\":\"reject\",\"msg\":"
                                   : "\",\"action\":\"accept\",\"msg\":");
    buffer_add_json_string(out, text_of(refusal ? refusal : ""));
    buffer_add_char(out, '}');
}

void policy_answer(struct policy *policy, struct text line, struct buffer *out)
{
    struct request request;
    const char *refusal = request_read(&request, line) ? screen(policy, &request)
                                                       : "invalid: the event cannot be read";
    if (!refusal)
        remember_if_harmless(policy, &request);
    struct text answer;
    if (refusal || !policy->next.command)
        write_answer(&request, refusal, out);
    else if (next_ask(&policy->next, &request, &answer))
        buffer_add(out, answer.bytes, answer.size);
    else
        write_answer(&request, "error: the relay's write policy did not answer", out);
}
