/* import and export, a batch at a time. */
#include "daemon/admin/verbs.h"
#include "storage/export.h"

enum {
    IMPORT_BATCH_MAX = 10000,
    EXPORT_PAGE_BYTES = 512 << 10
};

static void end_import(struct call *call)
{
    if (--call->import.waiting > 0)
        return;
    if (!call->failed) {
        buffer_add_char(&call->answer, ']');
        for (int outcome = OUTCOME_STORED; outcome < OUTCOME_COUNT; outcome++)
            buffer_printf(&call->answer, ",\"%s\":%lld", outcome_name(outcome),
                          (long long)call->import.outcomes[outcome]);
    }
    call_end(call);
}

static void imported(struct item *item)
{
    struct call *call = item->owner;
    call->import.outcomes[item->outcome]++;
    if (item->outcome != OUTCOME_STORED && item->outcome != OUTCOME_DUPLICATE && !call->failed)
        buffer_printf(&call->answer, "%s{\"index\":%llu,\"outcome\":\"%s\"}",
                      call->import.count++ ? "," : "", (unsigned long long)item->index,
                      outcome_name(item->outcome));
    end_import(call);
}

static bool plan_row(struct call *call, struct event_row *row)
{
    struct store *store = call->parts->store;
    struct relay_record relay = {.no = RELAY_UNKNOWN};
    if (call->arguments.relay.bytes) {
        store_begin_reading(store);
        call_find_relay(call, store, &relay);
        if (!store_commit(store))
            call_fail(call, "cannot read the database: %s", store_error(store));
    }
    int64_t now = clock_now().wall_ms / 1000;
    *row =
        (struct event_row){.arrival = {relay.no, WAY_IMPORTED, now, now}, .served = relay.built_in};
    return !call->failed;
}

/* NULL with the call failed. The list is known to be JSON, so a bad event can be passed over. */
static struct item *read_item(struct call *call, struct json *json, struct event *event)
{
    struct json start = *json;
    struct item *item = NULL;
    if (event_read(event, json)) {
        item = kind_is_sanki(event->kind) ? item_of_event(event, (size_t)(json->at - start.at))
                                          : item_of_refusal(OUTCOME_MALFORMED);
    } else if (json->error != event_out_of_memory) {
        *json = start;
        json_skip(json, JSON_SKIP_DEPTH_MAX);
        item = item_of_refusal(OUTCOME_MALFORMED);
    }
    if (!item)
        call_fail(call, "out of memory");
    return item;
}

static void submit_events(struct call *call, const struct event_row *row)
{
    struct pipeline *pipeline = call->parts->pipeline;
    struct json json = json_of(call->arguments.events);
    struct event event = {0};
    uint64_t index = 0;
    buffer_add_string(&call->answer, "\"refused\":[");
    for (bool more = json_array(&json); more; more = json_next_element(&json)) {
        if (index == IMPORT_BATCH_MAX)
            call_fail(call, "a batch may have %d events; the rest were left", IMPORT_BATCH_MAX);
        struct item *item = call->failed ? NULL : read_item(call, &json, &event);
        if (!item)
            break;
        item->row.arrival = row->arrival;
        item->row.served = row->served;
        item->impatient = true;
        item->done = imported;
        item->owner = call;
        item->index = index++;
        call->import.waiting++;
        pipeline_submit(pipeline, item);
    }
    event_finish(&event);
    pipeline_flush(pipeline);
    call_overlap(call, call->arguments.events.size + index * sizeof(struct item));
}

void admin_import(struct call *call)
{
    struct event_row row;
    call->client->transferring = true;
    call->import.waiting = 1;
    if (!call->arguments.events.bytes)
        call_fail(call, "the request has no events");
    else if (plan_row(call, &row))
        submit_events(call, &row);
    end_import(call);
}

static void export_session(struct call *call, struct store *store)
{
    struct id target;
    struct lookup game;
    if (!call_find_game(call, store, &target, &game))
        return;
    if (game.sealed) {
        call_fail(call, "that session's evidence was pruned");
        return;
    }
    buffer_add_string(&call->answer, "\"events\":[");
    store_export_session(store, call->library, &game.session, ',', SIZE_MAX, &call->answer);
    buffer_add_string(&call->answer, "],\"next\":null");
}

static void export_page(struct call *call, struct store *store)
{
    const struct arguments *arguments = &call->arguments;
    struct relay_record relay = {.no = arguments->published ? RELAY_OURSELVES : 0};
    if (arguments->relay.bytes && !call_find_relay(call, store, &relay))
        return;
    int64_t last = store_last_event(store);
    struct export_range range = {
        arguments->after < 0 ? 0 : arguments->after,
        arguments->last < 0 || arguments->last > last ? last : arguments->last, relay.no};
    buffer_add_string(&call->answer, "\"events\":[");
    store_export(store, &range, EXPORT_PAGE_BYTES, &call->answer);
    if (range.after >= range.last)
        buffer_add_string(&call->answer, "],\"next\":null");
    else
        buffer_printf(&call->answer, "],\"next\":{\"after\":%lld,\"last\":%lld}",
                      (long long)range.after, (long long)range.last);
}

void admin_export(struct call *call)
{
    call->client->transferring = true;
    call_read(call, call->arguments.target.bytes ? export_session : export_page);
}
