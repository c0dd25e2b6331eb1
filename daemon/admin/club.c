/* The verbs that run a club: its members, and the Rule Systems that it keeps. */
#include "daemon/admin/verbs.h"
#include "storage/members.h"

static void find_member(struct call *call, struct store *store, struct request *request)
{
    const struct config *config = call->parts->config;
    if (!call_find_key(call, store, &request->member.pubkey))
        return;
    if (request->member.added && !config->club)
        call_fail(call, "members are for the built-in relay, and this daemon is no club");
    if (!request->member.added &&
        ids_have(config->members, config->member_count, &request->member.pubkey))
        call_fail(call, "the configuration names that member: remove it there, and reload");
}

static void member_set(struct call *call, const struct request *request)
{
    bool open = request->member.none_left && call->parts->config->member_count == 0;
    buffer_printf(&call->answer, "\"player\":\"%s\",\"member\":%s,\"changed\":%s,\"open\":%s",
                  id_hex(&request->member.pubkey).text, request->member.added ? "true" : "false",
                  request->member.changed ? "true" : "false", open ? "true" : "false");
}

void admin_set_member(struct call *call)
{
    struct request request = {REQUEST_MEMBER,
                              .member.added = text_is(call->arguments.verb, "add_member")};
    call_look(call, find_member, &request);
    call_write(call, &request, member_set);
}

static void list_members(struct call *call, struct store *store)
{
    const struct config *config = call->parts->config;
    struct buffer keys = {0};
    buffer_add(&keys, config->members, config->member_count * sizeof(struct id));
    store_load_members(store, &keys);
    buffer_add_string(&call->answer, "\"members\":[");
    for (size_t i = 0; i < keys.size / sizeof(struct id); i++) {
        const struct id *key = (const struct id *)keys.bytes + i;
        bool configured = i < config->member_count;
        if (configured || !ids_have(config->members, config->member_count, key))
            buffer_printf(&call->answer, "%s{\"player\":\"%s\",\"configured\":%s}", i ? "," : "",
                          id_hex(key).text, configured ? "true" : "false");
    }
    buffer_add_char(&call->answer, ']');
    call->answer.failed |= keys.failed;
    buffer_finish(&keys);
}

void admin_members(struct call *call)
{
    call_read_now(call, list_members);
}

static void rules_kept(struct call *call, const struct request *request)
{
    buffer_printf(&call->answer, "\"kept\":\"%s\"", id_hex(&request->keep_rules).text);
}

void admin_keep_rules(struct call *call)
{
    struct request request = {.type = REQUEST_KEEP_RULES};
    if (!id_parse(&request.keep_rules, call->arguments.target))
        call_fail(call, "name the Rule System by 64 hex digits");
    call_write(call, &request, rules_kept);
}
