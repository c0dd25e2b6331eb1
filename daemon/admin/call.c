#include "daemon/admin/call.h"

#include "storage/prefixes.h"
#include "validator/library.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct call *call_begin(const struct admin_parts *parts, struct client *client, struct text line)
{
    struct call *call = malloc(sizeof *call + line.size);
    if (!call)
        return NULL;
    *call = (struct call){.parts = parts,
                          .client = client,
                          .load = CLIENT_LOAD_MAX,
                          .library = library_retain(*parts->library)};
    memcpy(call->line, line.bytes, line.size);
    client->calls++;
    client->load += call->load;
    call->failed =
        !arguments_read(&call->arguments, (struct text){call->line, line.size}, &call->answer);
    return call;
}

void call_overlap(struct call *call, size_t size)
{
    call->client->load -= call->load;
    call->load = sizeof *call + size;
    call->client->load += call->load;
}

bool call_fail(struct call *call, const char *format, ...)
{
    if (call->failed)
        return false;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    buffer_clear(&call->answer);
    buffer_add_string(&call->answer, message);
    call->failed = true;
    return false;
}

static void release(struct call *call)
{
    struct client *client = call->client;
    client->calls--;
    client->load -= call->load;
    library_release(call->library);
    buffer_finish(&call->answer);
    free(call);
    client_resume(client);
}

void call_end(struct call *call)
{
    struct buffer *out = &call->client->out;
    buffer_add_char(out, '{');
    if (call->arguments.id >= 0)
        buffer_printf(out, "\"id\":%lld,", (long long)call->arguments.id);
    if (call->failed || call->answer.failed) {
        buffer_add_string(out, "\"error\":");
        buffer_add_json_string(out, call->answer.failed ? text_of("out of memory")
                                                        : buffer_text(&call->answer));
    } else {
        buffer_add(out, call->answer.bytes, call->answer.size);
    }
    buffer_add_string(out, "}\n");
    release(call);
}

void call_end_with(struct call *call, cJSON *document)
{
    char id[24];
    snprintf(id, sizeof id, "%lld", (long long)call->arguments.id);
    char *printed = call->arguments.id < 0 || cJSON_AddRawToObject(document, "id", id)
                        ? cJSON_PrintUnformatted(document)
                        : NULL;
    cJSON_Delete(document);
    if (printed) {
        buffer_printf(&call->client->out, "%s\n", printed);
        free(printed);
        release(call);
    } else {
        call_fail(call, "out of memory");
        call_end(call);
    }
}

static void check_read(struct call *call, struct store *store)
{
    if (!store_commit(store)) {
        /* What the verb failed to find proves nothing. */
        call->failed = false;
        call_fail(call, "cannot read the database: %s", store_error(store));
    }
}

static void run_read(struct job *job, struct store *store)
{
    struct call *call = (struct call *)job;
    store_begin_reading(store);
    call->read(call, store);
    check_read(call, store);
}

static void end_read(struct job *job)
{
    call_end((struct call *)job);
}

void call_read_now(struct call *call, void (*read)(struct call *, struct store *))
{
    call->read = read;
    run_read(&call->job, call->parts->store);
    call_end(call);
}

void call_read(struct call *call, void (*read)(struct call *, struct store *))
{
    call->read = read;
    call->job.run = run_read;
    call->job.done = end_read;
    readers_submit(call->parts->readers, &call->job);
}

void call_look(struct call *call, void (*look)(struct call *, struct store *, struct request *),
               struct request *request)
{
    struct store *store = call->parts->store;
    store_begin_reading(store);
    look(call, store, request);
    check_read(call, store);
}

static void end_write(struct item *item)
{
    struct call *call = item->owner;
    if (item->outcome == OUTCOME_STORED)
        call->written(call, item->request);
    else
        call_fail(call, "cannot write to the database; the log says why");
    call_end(call);
}

void call_write(struct call *call, const struct request *request,
                void (*written)(struct call *, const struct request *))
{
    struct item *item = call->failed ? NULL : item_of_request(request);
    if (!item) {
        call_fail(call, "out of memory");
        call_end(call);
        return;
    }
    call->written = written;
    item->owner = call;
    item->done = end_write;
    item->urgent = item->impatient = true;
    pipeline_submit(call->parts->pipeline, item);
    pipeline_flush(call->parts->pipeline);
}

static bool find(struct call *call, struct store *store, struct text digits, const char *noun,
                 int (*match)(struct store *, const struct prefix *, struct id *), struct id *id)
{
    struct prefix prefix;
    if (!prefix_parse(&prefix, digits))
        return call_fail(call, "name a %s by 1 to 64 hex digits", noun);
    int count = match(store, &prefix, id);
    if (count == 0)
        return call_fail(call, "no %s matches %.*s", noun, (int)digits.size, digits.bytes);
    return count == 1 || call_fail(call, "more than one %s starts with %.*s: give more digits",
                                   noun, (int)digits.size, digits.bytes);
}

bool call_find_game(struct call *call, struct store *store, struct id *id, struct lookup *game)
{
    if (!find(call, store, call->arguments.target, "session or Conclusion", store_match_game, id))
        return false;
    *game = store_look_up(store, id);
    return game->found || call_fail(call, "its Conclusions have yet to be judged");
}

bool call_find_key(struct call *call, struct store *store, struct id *pubkey)
{
    return find(call, store, call->arguments.player, "player", store_match_key, pubkey);
}

bool call_find_relay(struct call *call, struct store *store, struct relay_record *relay)
{
    struct relay_url url;
    if (!relay_url_parse(&url, call->arguments.relay))
        return call_fail(call, "name the relay by its public ws:// or wss:// URL");
    return store_relay_named(store, url.name, relay) ||
           call_fail(call, "%s is not a relay that we know; `sankictl relays` lists public URLs",
                     url.name);
}
