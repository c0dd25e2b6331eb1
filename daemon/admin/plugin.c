/* The two questions that the strfry plugin may ask. */
#include "daemon/admin/verbs.h"
#include "storage/id_index.h"
#include "storage/receipts.h"
#include "storage/subjects.h"

enum {
    EVIDENCE_IDS_MAX = 4096,
    /* A list of a few ids is answered sooner than a job could start. */
    EVIDENCE_AT_ONCE_BYTES = 300
};

static bool is_evidence(struct store *store, const struct id *id, struct event *event)
{
    if (!store_load_event(store, store_find_event(store, id), event))
        return store_has_receipt(store, id);
    return kind_is_sanki(event->kind) && event->kind != KIND_RULE_SYSTEM &&
           event->kind != KIND_OPEN_CHALLENGE;
}

static void find_evidence(struct call *call, struct store *store)
{
    struct json json = json_of(call->arguments.ids);
    struct event event = {0};
    size_t asked = 0;
    size_t found = 0;
    buffer_add_string(&call->answer, "\"evidence\":[");
    for (bool more = json_array(&json); more; more = json_next_element(&json)) {
        struct json_string hex;
        struct id id;
        if (++asked > EVIDENCE_IDS_MAX || !json_string(&json, &hex) ||
            !hex_decode_any_case(id.bytes, sizeof id.bytes, hex.raw)) {
            json_fail(&json, "");
        } else if (is_evidence(store, &id, &event)) {
            buffer_add_string(&call->answer, found++ ? "," : "");
            buffer_add_json_id(&call->answer, &id);
        }
    }
    buffer_add_char(&call->answer, ']');
    event_finish(&event);
    if (json.error)
        call_fail(call, "ids must be a list of at most %d event ids in hex", EVIDENCE_IDS_MAX);
    else if (found < asked && call->behind)
        call_fail(call, "not caught up, so evidence may be missing");
}

void admin_evidence(struct call *call)
{
    call->job.queue = READ_FOR_PLUGIN;
    call->behind = !call->parts->caught_up(call->parts->daemon);
    if (!call->arguments.ids.bytes)
        call->arguments.ids = text_of("");
    (call->arguments.ids.size <= EVIDENCE_AT_ONCE_BYTES ? call_read_now : call_read)(call,
                                                                                     find_evidence);
}

static bool is_hopeless(struct call *call, struct store *store, const struct event *conclusion,
                        struct judgement *judgement)
{
    /* With its Plies pruned, a true claim would look false. */
    struct id session = event_subject(conclusion);
    if (conclusion->kind != KIND_CONCLUSION || store_subject(store, &session).sealed)
        return false;
    struct store_archive archive;
    store_archive_init(&archive, store);
    bool hopeless = judge_hopeless(&archive.archive, call->library, conclusion, judgement);
    store_archive_finish(&archive);
    return hopeless;
}

static void judge(struct call *call, struct store *store)
{
    struct json json = json_of(call->arguments.event.bytes ? call->arguments.event : text_of(""));
    struct event event = {0};
    struct judgement judgement;
    buffer_add_string(&call->answer, "\"judgement\":");
    if (!event_read(&event, &json))
        call_fail(call, "event: %s", json.error);
    else if (is_hopeless(call, store, &event, &judgement))
        judgement_write(&judgement, &call->answer);
    else
        buffer_add_string(&call->answer, "null");
    event_finish(&event);
}

void admin_hopeless(struct call *call)
{
    call->job.queue = READ_FOR_PLUGIN;
    call_read(call, judge);
}
