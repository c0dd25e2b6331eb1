#include "daemon/admin/admin.h"

#include "base/clock.h"
#include "daemon/admin/verbs.h"
#include "storage/judgements.h"

#include <stdlib.h>

enum {
    WATCH_BACKLOG_MAX = 8 << 20
};

struct admin {
    struct admin_parts parts;
    struct connections *connections;
};

static const struct verb {
    const char *name;
    void (*run)(struct call *call);
    bool for_plugin;
} verbs[] = {
    {"evidence", admin_evidence, true},
    {"hopeless", admin_hopeless, true},
    {"status", admin_status, false},
    {"relays", admin_relays, false},
    {"doctor", admin_doctor, false},
    {"explain", admin_explain, false},
    {"sessions", admin_sessions, false},
    {"conclusions", admin_conclusions, false},
    {"games", admin_games, false},
    {"standings", admin_standings, false},
    {"rules", admin_rules, false},
    {"import", admin_import, false},
    {"export", admin_export, false},
    {"watch", admin_watch, false},
    {"recheck", admin_recheck, false},
    {"distrust", admin_distrust, false},
    {"republish", admin_republish, false},
    {"reload", admin_reload, false},
    {"ban", admin_ban, false},
    {"unban", admin_unban, false},
    {"bans", admin_bans, false},
    {"members", admin_members, false},
    {"add_member", admin_set_member, false},
    {"remove_member", admin_set_member, false},
    {"keep_rules", admin_keep_rules, false},
};

static const struct verb *verb_of(struct call *call)
{
    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs) && !call->failed; verb++) {
        if (!text_is(call->arguments.verb, verb->name))
            continue;
        if (verb->for_plugin || call->client->trusted)
            return verb;
        call_fail(call, "%s is for admin.sock; this is the plugin's socket", verb->name);
    }
    call_fail(call, "unknown verb");
    return NULL;
}

void admin_take_line(void *parts, struct client *client, struct text line)
{
    struct call *call = call_begin(parts, client, line);
    if (!call) {
        /* Hangs up: a missing answer would leave the client waiting. */
        client->out.failed = true;
        return;
    }
    const struct verb *verb = verb_of(call);
    if (verb && !client->trusted)
        ((struct admin_parts *)parts)->plugin_asked_at = clock_now().wall_ms / 1000;
    if (verb)
        verb->run(call);
    else
        call_end(call);
}

void admin_watch(struct call *call)
{
    call->client->watching = true;
    buffer_add_string(&call->answer, "\"watching\":true");
    call_end(call);
}

static bool read_judgements(struct store *store, const int64_t *judgements, size_t count,
                            struct buffer *lines)
{
    store_begin_reading(store);
    for (size_t i = 0; i < count; i++)
        if (store_judgement_json(store, judgements[i], lines))
            buffer_add_char(lines, '\n');
    return store_commit(store) && !lines->failed;
}

void admin_announce(struct admin *admin, const int64_t *judgements, size_t count)
{
    struct buffer lines = {0};
    bool read = false;
    struct client *next;
    for (struct client *client = connections_clients(admin->connections); client; client = next) {
        next = client->next;
        if (!client->watching || count == 0)
            continue;
        if (!read && !(read = read_judgements(admin->parts.store, judgements, count, &lines))) {
            buffer_clear(&lines);
            client_dismiss(client, "cannot read the database");
        } else if (client->out.size > WATCH_BACKLOG_MAX) {
            client_dismiss(client, "judgements came faster than they were read");
        } else {
            buffer_add(&client->out, lines.bytes, lines.size);
        }
        client_resume(client);
    }
    buffer_finish(&lines);
}

struct admin *admin_create(const struct admin_parts *parts, struct buffer *error)
{
    struct admin *admin = calloc(1, sizeof *admin);
    if (!admin) {
        buffer_add_string(error, "out of memory");
        return NULL;
    }
    admin->parts = *parts;
    admin->connections = connections_create(parts->lws, parts->config->state_dir, admin_take_line,
                                            &admin->parts, error);
    if (admin->connections)
        return admin;
    free(admin);
    return NULL;
}

bool admin_is_transferring(const struct admin *admin)
{
    const struct client *client = connections_clients(admin->connections);
    while (client && !client->transferring)
        client = client->next;
    return client;
}

int64_t admin_plugin_asked_at(const struct admin *admin)
{
    return admin->parts.plugin_asked_at;
}

void admin_stop(struct admin *admin)
{
    connections_stop(admin->connections);
}

void admin_destroy(struct admin *admin)
{
    connections_destroy(admin->connections);
    free(admin);
}
