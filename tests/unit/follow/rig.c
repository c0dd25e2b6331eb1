#include "tests/unit/follow/rig.h"

#include "daemon/ingest/steps.h"
#include "nostr/filter.h"
#include "storage/ledger.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

static void on_connect(void *context)
{
    struct rig *rig = context;
    rig->connect = true;
    buffer_add(&rig->attempts, &rig->now.monotonic_ms, sizeof(int64_t));
}

static void on_drop(void *context)
{
    struct rig *rig = context;
    rig->drops++;
    rig->connect = rig->describe = rig->ping = false;
    buffer_clear(&rig->sent);
}

static void on_describe(void *rig)
{
    ((struct rig *)rig)->describe = true;
}

static void on_ping(void *rig)
{
    ((struct rig *)rig)->ping = true;
}

static bool on_send(void *context, struct text text)
{
    struct rig *rig = context;
    buffer_add(&rig->sent, text.bytes, text.size);
    return true;
}

static void on_pause(void *rig, bool paused)
{
    ((struct rig *)rig)->paused = paused;
}

static void on_submit(void *context, struct item *item)
{
    struct rig *rig = context;
    *rig->last_item = item;
    rig->last_item = &item->next;
}

static void on_wake(void *rig)
{
    ((struct rig *)rig)->next_tick = 0;
}

void rig_init(struct rig *rig, uint64_t seed)
{
    struct buffer error = {0};
    struct relay_config config = {0};
    struct relay_record record = {.name = "ws://relay",
                                  .followed = 1,
                                  .nip11_read_at = -1,
                                  .scanned_at = -1,
                                  .trusted_since = -1};
    *rig = (struct rig){
        .now = {RIG_EPOCH * 1000LL, 5000},
        .cap = 500,
        .status = 200,
        .document = "{\"supported_nips\":[1],\"limitation\":{\"created_at_lower_limit\":1}}",
        .signer = signer_create((const uint8_t[32]){1}),
        .last_item = &rig->items,
    };
    struct store *store = store_open(":memory:", STORE_WRITE, &error);
    ck_assert(store && ingest_init(&rig->ingest, store, rig->signer));
    store_begin(store);
    store_save_relay(store, &record);
    ck_assert(store_commit(store) && relay_url_parse(&config.url, text_of(record.name)));
    rig->relay = record.no;
    config.public_url = config.url;
    const struct follower_hooks hooks = {rig,     on_connect, on_drop,   on_describe, on_ping,
                                         on_send, on_pause,   on_submit, on_wake};
    ck_assert(rig->follower = follower_create(&config, store, rig->signer, &hooks, seed));
}

static void commit(struct rig *rig)
{
    while (rig->items) {
        struct item *item = rig->items;
        if (!(rig->items = item->next))
            rig->last_item = &rig->items;
        if (item->request) {
            store_begin(rig->ingest.store);
            ingest_request(&rig->ingest, item);
            ck_assert(store_commit(rig->ingest.store));
        } else if (item->outcome == OUTCOME_UNDECIDED) {
            id_map_put(&rig->taken, &item->id, id_map_get(&rig->taken, &item->id) + 1);
        }
        item->done(item);
        free(item);
    }
}

void rig_finish(struct rig *rig)
{
    struct store *store = rig->ingest.store;
    follower_stop(rig->follower);
    commit(rig);
    follower_destroy(rig->follower);
    ingest_finish(&rig->ingest);
    store_close(store);
    signer_destroy(rig->signer);
    for (size_t at = 0; at < rig->events.size; at += sizeof(struct event))
        event_finish((struct event *)(rig->events.bytes + at));
    buffer_finish(&rig->events);
    buffer_finish(&rig->attempts);
    buffer_finish(&rig->sent);
    id_map_finish(&rig->taken);
}

void rig_add(struct rig *rig, unsigned kind, uint64_t created_at, uint8_t author)
{
    char content[24];
    struct event event = {.kind = (uint16_t)kind, .created_at = created_at, .pubkey = {{author}}};
    snprintf(content, sizeof content, "%zu", rig->events.size);
    event_begin(&event);
    ck_assert(event_end(&event, text_of(content)) && event_hash(&event, &event.id));
    buffer_add(&rig->events, &event, sizeof event);
}

static int newest_first(const void *a, const void *b)
{
    uint64_t one = ((const struct event *)a)->created_at;
    uint64_t other = ((const struct event *)b)->created_at;
    return (one < other) - (one > other);
}

static void begin_answer(struct buffer *out, const char *verb, struct text name)
{
    buffer_clear(out);
    buffer_printf(out, "[\"%s\",\"%.*s\"", verb, (int)name.size, name.bytes);
}

static void say(struct rig *rig, struct buffer *out)
{
    buffer_add_char(out, ']');
    follower_receive(rig->follower, buffer_text(out), true, rig->now);
}

static void answer(struct rig *rig, struct text name, const struct filter *filter, bool listing)
{
    const struct event *events = (const struct event *)rig->events.bytes;
    size_t total = rig->events.size / sizeof *events;
    bool first = rig->first_cap && filter->since == 0 && filter->until == UINT64_MAX;
    size_t cap = listing ? total : first ? rig->first_cap : rig->cap;
    size_t count = 0;
    struct buffer out = {0};
    begin_answer(&out, "NEG-MSG", name);
    buffer_add_string(&out, ",\"61");
    for (size_t i = 0; i < total && count < cap && count < filter->limit; i++) {
        if (!filter_matches(filter, &events[i]))
            continue;
        count++;
        if (listing) {
            buffer_printf(&out, "01000201%s", id_hex(&events[i].id).text);
            continue;
        }
        begin_answer(&out, "EVENT", name);
        buffer_add_char(&out, ',');
        event_write(&events[i], &out);
        say(rig, &out);
    }
    if (listing)
        buffer_add_char(&out, '"');
    else
        begin_answer(&out, "EOSE", name);
    say(rig, &out);
    buffer_finish(&out);
}

static void answer_all(struct rig *rig)
{
    struct buffer sent = rig->sent;
    struct json json = json_of(buffer_text(&sent));
    struct json_string verb;
    struct json_string name;
    struct filter filter;
    rig->sent = (struct buffer){0};
    while (json_peek(&json) == JSON_ARRAY) {
        struct json message = json;
        ck_assert(json_skip(&json, 4) && json_array(&message) && json_string(&message, &verb) &&
                  json_next_element(&message) && json_string(&message, &name));
        bool listing = json_string_is(verb, "NEG-OPEN");
        if (!json_string_is(verb, "REQ") && !(listing && rig->nip77))
            continue;
        ck_assert(json_next_element(&message) && filter_read(&filter, &message));
        answer(rig, name.raw, &filter, listing);
        filter_finish(&filter);
    }
    buffer_finish(&sent);
}

/* False when there was nothing to do. */
static bool respond(struct rig *rig)
{
    bool hears = !rig->mute && !rig->paused;
    if (rig->connect) {
        rig->connect = false;
        if (rig->refuses_connections)
            follower_disconnected(rig->follower, "refused", rig->now);
        else
            follower_connected(rig->follower, rig->now);
    } else if (rig->describe) {
        struct description description = {.fault = DESCRIPTION_HUNG_UP};
        if (!rig->hangs_up_on_http)
            description =
                (struct description){.status = rig->status, .body = text_of(rig->document)};
        rig->describe = false;
        rig->descriptions++;
        follower_described(rig->follower, &description, rig->now);
    } else if (hears && rig->sent.size > 0) {
        answer_all(rig);
    } else if (hears && rig->ping) {
        rig->ping = false;
        follower_pong(rig->follower, rig->now);
    } else if (rig->items && !rig->writer_stalled) {
        commit(rig);
    } else {
        return false;
    }
    return true;
}

void rig_run(struct rig *rig, int64_t milliseconds)
{
    int64_t end = rig->now.monotonic_ms + milliseconds;
    if (rig->events.size > 0)
        qsort(rig->events.bytes, rig->events.size / sizeof(struct event), sizeof(struct event),
              newest_first);
    for (;;) {
        if (rig->next_tick <= rig->now.monotonic_ms) {
            rig->next_tick = follower_tick(rig->follower, rig->now);
            rig->ticks++;
        }
        if (respond(rig) || rig->next_tick <= rig->now.monotonic_ms)
            continue;
        if (rig->now.monotonic_ms == end)
            return;
        int64_t step = (rig->next_tick < end ? rig->next_tick : end) - rig->now.monotonic_ms;
        rig->now.monotonic_ms += step;
        rig->now.wall_ms += step;
    }
}

int64_t rig_tolerance(struct rig *rig)
{
    store_begin_reading(rig->ingest.store);
    int64_t tolerance = store_standing(rig->ingest.store, rig->relay).declared.tolerance;
    ck_assert(store_commit(rig->ingest.store));
    return tolerance;
}

struct relay_record rig_record(struct rig *rig)
{
    struct relay_record record;
    store_begin_reading(rig->ingest.store);
    ck_assert(store_relay(rig->ingest.store, rig->relay, &record));
    ck_assert(store_commit(rig->ingest.store));
    return record;
}

size_t rig_watches(struct rig *rig, struct span *spans, size_t capacity)
{
    struct buffer found = {0};
    store_begin_reading(rig->ingest.store);
    struct buffer entries = {0};
    struct ledger ledger =
        store_ledger(rig->ingest.store, rig->relay, (struct span){0, NEVER}, &entries);
    for (size_t i = 0; i < ledger.count; i++)
        if (ledger.entries[i].fact == FACT_WATCHED)
            buffer_add(&found, &ledger.entries[i].span, sizeof(struct span));
    buffer_finish(&entries);
    ck_assert(store_commit(rig->ingest.store));
    size_t count = found.size / sizeof *spans;
    memcpy(spans, buffer_text(&found).bytes, (count < capacity ? count : capacity) * sizeof *spans);
    buffer_finish(&found);
    return count;
}
