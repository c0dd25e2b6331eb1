/* The verbs that change something: recheck, reload and bans. */
#include "daemon/admin/verbs.h"
#include "storage/agenda.h"
#include "storage/bans.h"
#include "storage/subjects.h"

static void schedule(struct call *call, struct core *core)
{
    int64_t count = 1;
    struct id id;
    struct lookup game;
    if (!call->request.target.bytes) {
        count = store_reopen_all(core->store);
    } else if (call_find_game(call, core->store, &id, &game)) {
        struct subject session = store_subject(core->store, &game.session);
        if (session.sealed)
            call_fail(call, "that session's evidence was pruned, so its judgements stand");
        else if ((count = session.concluded))
            store_reopen_session(core->store, session.no);
    }
    if (!call->failed)
        buffer_printf(&call->answer, "\"scheduled\":%lld", (long long)count);
}

void admin_recheck(struct call *call)
{
    call_write(call, schedule);
}

static void reloaded(void *context, const char *error)
{
    struct call *call = context;
    if (error)
        call_fail(call, "%s; the old settings still run", error);
    else
        buffer_add_string(&call->answer, "\"reloaded\":true");
    sweep_hasten(&call->admin->sweep);
    call_end(call);
}

void admin_reload(struct call *call)
{
    daemon_reload(call->admin->daemon, reloaded, call);
}

static void set_ban(struct call *call, struct core *core)
{
    bool banned = text_is(call->request.verb, "ban");
    struct id pubkey;
    if (!call_find_key(call, core->store, &pubkey))
        return;
    bool changed = store_is_banned(core->store, &pubkey) != banned;
    store_set_ban(core->store, &pubkey, banned, core->now.wall_ms / 1000);
    buffer_printf(&call->answer, "\"player\":\"%s\",\"banned\":%s,\"changed\":%s",
                  id_hex(&pubkey).text, banned ? "true" : "false", changed ? "true" : "false");
}

void admin_ban(struct call *call)
{
    if (call->admin->daemon->timing_relay) {
        call_write(call, set_ban);
        return;
    }
    call_fail(call, "a ban holds only on the built-in relay, and this daemon follows other relays");
    call_end(call);
}

void admin_unban(struct call *call)
{
    call_write(call, set_ban);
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
