/* The verbs that operate the daemon: status, doctor, recheck, republish, reload and bans. */
#include "daemon/admin/verbs.h"
#include "storage/bans.h"

#include <stdlib.h>

static void tell_status(struct call *call, cJSON *(*render)(const struct status *))
{
    struct status *status = call->parts->status.take(call->parts->status.context);
    cJSON *document = status ? render(status) : NULL;
    free(status);
    call_end_with(call, document);
}

void admin_status(struct call *call)
{
    tell_status(call, status_json);
}

void admin_relays(struct call *call)
{
    tell_status(call, status_relays_json);
}

void admin_doctor(struct call *call)
{
    struct status *status = call->parts->status.take(call->parts->status.context);
    cJSON *document = status ? status_doctor(status, call->parts->store) : NULL;
    free(status);
    call_end_with(call, document);
}

static void find_session(struct call *call, struct store *store, struct request *request)
{
    struct id id;
    struct lookup game;
    if (!call_find_game(call, store, &id, &game))
        return;
    request->recheck.session = game.session;
    if (game.sealed)
        call_fail(call, "that session's evidence was pruned, so its judgements stand");
}

static void rechecked(struct call *call, const struct request *request)
{
    buffer_printf(&call->answer, "\"scheduled\":%lld", (long long)request->recheck.scheduled);
}

void admin_recheck(struct call *call)
{
    struct request request = {REQUEST_RECHECK, .recheck.all = !call->arguments.target.bytes};
    if (!request.recheck.all)
        call_look(call, find_session, &request);
    call_write(call, &request, rechecked);
}

static void republishing(struct call *call, const struct request *request)
{
    buffer_printf(&call->answer, "\"judgements\":%lld", (long long)request->to_republish);
}

void admin_republish(struct call *call)
{
    call_write(call, &(struct request){.type = REQUEST_REPUBLISH}, republishing);
}

static void reloaded(void *context, const char *error)
{
    struct call *call = context;
    if (error)
        call_fail(call, "%s; the old settings still run", error);
    else
        buffer_add_string(&call->answer, "\"reloaded\":true");
    call_end(call);
}

void admin_reload(struct call *call)
{
    call->parts->reload(call->parts->daemon, reloaded, call);
}

static void find_player(struct call *call, struct store *store, struct request *request)
{
    call_find_key(call, store, &request->ban.pubkey);
}

static void ban_set(struct call *call, const struct request *request)
{
    buffer_printf(&call->answer, "\"player\":\"%s\",\"banned\":%s,\"changed\":%s",
                  id_hex(&request->ban.pubkey).text, request->ban.banned ? "true" : "false",
                  request->ban.changed ? "true" : "false");
}

static void set_ban(struct call *call, bool banned)
{
    struct request request = {REQUEST_BAN, .ban.banned = banned};
    call_look(call, find_player, &request);
    call_write(call, &request, ban_set);
}

void admin_ban(struct call *call)
{
    if (!call->parts->config->club)
        call_fail(call, "a ban holds only on the built-in relay, and this daemon is no club");
    set_ban(call, true);
}

void admin_unban(struct call *call)
{
    set_ban(call, false);
}

static void list_bans(struct call *call, struct store *store)
{
    struct buffer keys = {0};
    store_load_bans(store, &keys);
    buffer_add_string(&call->answer, "\"bans\":[");
    for (size_t at = 0; at < keys.size; at += sizeof(struct id)) {
        buffer_add_string(&call->answer, at ? "," : "");
        buffer_add_json_id(&call->answer, (const struct id *)(keys.bytes + at));
    }
    buffer_add_char(&call->answer, ']');
    call->answer.failed |= keys.failed;
    buffer_finish(&keys);
}

void admin_bans(struct call *call)
{
    call_read(call, list_bans);
}
