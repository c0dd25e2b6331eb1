/* The operator's word that a relay was not to be believed for a span of time. */
#include "daemon/admin/verbs.h"
#include "storage/closings.h"

enum {
    SESSIONS_LISTED_MAX = 20
};

static void plan(struct call *call, struct store *store, struct request *request)
{
    const struct arguments *arguments = &call->arguments;
    struct relay_record relay = {0};
    if (arguments->since < 0 || arguments->until < arguments->since)
        call_fail(call, "give both ends of the span, with its start before its end");
    call_find_relay(call, store, &relay);
    *request = (struct request){REQUEST_DISTRUST,
                                .distrust = {.relay = relay.no,
                                             .span = {arguments->since, arguments->until},
                                             .undo = arguments->undo}};
}

static void preview(struct call *call, struct store *store)
{
    struct request request;
    struct buffer sessions = {0};
    plan(call, store, &request);
    if (call->failed)
        return;
    struct withdrawal withdrawal = {0};
    if (!request.distrust.undo)
        withdrawal = store_withdrawal(store, request.distrust.relay, request.distrust.span,
                                      &sessions, SESSIONS_LISTED_MAX);
    buffer_printf(&call->answer,
                  "\"changed\":false,\"results\":%lld,\"notices\":%lld,\"pruned\":%lld,"
                  "\"sessions\":[",
                  (long long)withdrawal.results, (long long)withdrawal.notices,
                  (long long)withdrawal.pruned);
    for (size_t at = 0; at < sessions.size; at += sizeof(struct id)) {
        buffer_add_string(&call->answer, at ? "," : "");
        buffer_add_json_id(&call->answer, (const struct id *)(sessions.bytes + at));
    }
    buffer_add_char(&call->answer, ']');
    call->answer.failed |= sessions.failed;
    buffer_finish(&sessions);
}

static void applied(struct call *call, const struct request *request)
{
    buffer_printf(&call->answer, "\"changed\":%s", request->distrust.changed ? "true" : "false");
}

void admin_distrust(struct call *call)
{
    if (!call->arguments.confirmed) {
        call_read(call, preview);
        return;
    }
    struct request request;
    call_look(call, plan, &request);
    call_write(call, &request, applied);
}
