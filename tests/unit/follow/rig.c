#include "tests/unit/follow/rig.h"

#include "daemon/ingest/transaction.h"
#include "nostr/filter.h"
#include "storage/inquiries.h"
#include "storage/ledger.h"
#include "storage/subjects.h"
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
        .dice = {seed},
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

static void grade_answers(struct rig *rig, const struct item *item)
{
    const struct session_answer *answers = (const struct session_answer *)item_tail(item).bytes;
    const struct event *events = (const struct event *)rig->events.bytes;
    for (size_t i = 0; i < item->request->answers.count && item->request->answers.proved; i++) {
        uint64_t grade = 1;
        for (size_t j = 0; j < rig->events.size / sizeof *events; j++) {
            struct id subject = event_subject(&events[j]);
            if (id_equal(&subject, &answers[i].session) && !answers[i].crowded &&
                !id_map_get(&rig->taken, &events[j].id))
                grade = 2;
        }
        id_map_put(&rig->proved, &answers[i].session, grade);
        rig->last_answer = answers[i];
    }
    /* An unproved one is due again, as the judgement would have it. */
    for (size_t i = 0; i < item->request->answers.count; i++) {
        int64_t session = store_subject(rig->ingest.store, &answers[i].session).no;
        store_add_attempt(rig->ingest.store, session, rig->relay, 0,
                          item->request->answers.proved ? NEVER : rig->now.wall_ms / 1000 + 5);
    }
}

static void commit(struct rig *rig)
{
    while (rig->items) {
        struct item *item = rig->items;
        if (!(rig->items = item->next))
            rig->last_item = &rig->items;
        if (item->request) {
            store_begin(rig->ingest.store);
            if (item->request->type == REQUEST_SCAN)
                rig->scanned_events = rig->taken.count;
            if (item->request->type == REQUEST_ANSWERS)
                grade_answers(rig, item);
            else
                ingest_request(&rig->ingest, item);
            ck_assert(store_commit(rig->ingest.store));
        } else if (item->outcome == OUTCOME_UNDECIDED) {
            rig->last_arrival = item->row.arrival;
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
    id_map_finish(&rig->proved);
    buffer_finish(&rig->filter_times);
}

struct id rig_add_about(struct rig *rig, unsigned kind, uint64_t created_at, uint8_t author,
                        const struct id *subject)
{
    char content[24];
    struct event event = {.kind = (uint16_t)kind, .created_at = created_at, .pubkey = {{author}}};
    snprintf(content, sizeof content, "%zu", rig->events.size);
    event_begin(&event);
    if (subject)
        event_add_tag(&event, "e", id_hex(subject).text, "",
                      kind == KIND_GAME_SESSION ? "direct_challenge" : "game_session", NULL);
    ck_assert(event_end(&event, text_of(content)) && event_hash(&event, &event.id));
    buffer_add(&rig->events, &event, sizeof event);
    return event.id;
}

void rig_add(struct rig *rig, unsigned kind, uint64_t created_at, uint8_t author)
{
    rig_add_about(rig, kind, created_at, author, NULL);
}

void rig_inquire(struct rig *rig, const struct inquiry *inquiry)
{
    struct store *store = rig->ingest.store;
    store_begin(store);
    store_put_inquiry(store, store_ensure_subject(store, &inquiry->session).no, rig->relay,
                      rig->now.wall_ms / 1000, (struct attempts){0, -1}, inquiry);
    ck_assert(store_commit(store));
    follower_wake(rig->follower);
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

static void say_event(struct rig *rig, struct text name, const struct event *event)
{
    struct buffer out = {0};
    begin_answer(&out, "EVENT", name);
    buffer_add_char(&out, ',');
    event_write(event, &out);
    say(rig, &out);
    buffer_finish(&out);
}

void rig_push(struct rig *rig)
{
    say_event(rig, text_of(rig->live),
              (const struct event *)(rig->events.bytes + rig->events.size) - 1);
}

/* Sends the events, or appends their ids to `list`. True when there were more. */
static bool select_events(struct rig *rig, struct text name, const struct filter *filter,
                          struct buffer *list)
{
    const struct event *events = (const struct event *)rig->events.bytes;
    size_t total = rig->events.size / sizeof *events;
    bool first = rig->first_cap && filter->since == 0 && filter->until == UINT64_MAX;
    size_t cap = list ? total : first ? rig->first_cap : rig->cap;
    size_t count = 0;
    if (!list && dice_chance(&rig->dice, rig->failing_reads))
        cap = dice_chance(&rig->dice, 50) ? 0 : dice_below(&rig->dice, cap);
    for (size_t i = 0; i < total; i++) {
        uint64_t date = events[i].created_at;
        if (!filter_matches(filter, &events[i]) || events[i].kind == rig->hidden_kind ||
            (rig->excludes_bounds && (date == filter->since || date == filter->until)))
            continue;
        if (count == cap || count++ == filter->limit)
            return true;
        if (list)
            buffer_printf(list, "01000201%s", id_hex(&events[i].id).text);
        else
            say_event(rig, name, &events[i]);
    }
    return false;
}

/* Why it won't answer the filters that are next, or NULL. */
static const char *refusal_of(struct rig *rig, struct json filters)
{
    const char *refusal = NULL;
    struct json_string key;
    while (json_next_element(&filters)) {
        const int64_t *times = (const int64_t *)rig->filter_times.bytes;
        if (rig->filters_a_minute && rig->filters >= rig->filters_a_minute &&
            rig->now.monotonic_ms - times[rig->filters - rig->filters_a_minute] < 60000)
            return "rate-limited: too many filters";
        buffer_add(&rig->filter_times, &rig->now.monotonic_ms, sizeof(int64_t));
        rig->filters++;
        for (bool more = json_object(&filters, &key); more;
             more = json_next_member(&filters, &key)) {
            size_t most = json_string_is(key, "kinds") ? rig->kinds_max : rig->values_max;
            size_t count = 0;
            struct json list = filters;
            for (bool next = json_array(&list); next; next = json_next_element(&list))
                count += json_skip(&list, 1);
            if (most && count > most)
                refusal = "invalid: no";
            json_skip(&filters, 2);
        }
    }
    return refusal;
}

static void answer_req(struct rig *rig, struct text name, struct json filters)
{
    struct buffer out = {0};
    struct filter filter;
    const char *refusal = refusal_of(rig, filters);
    bool more = false;
    if (text_starts(name, "live0"))
        snprintf(rig->live, sizeof rig->live, "%.*s", (int)name.size, name.bytes);
    while (!refusal && json_next_element(&filters)) {
        ck_assert(filter_read(&filter, &filters));
        more |= select_events(rig, name, &filter, NULL);
        filter_finish(&filter);
    }
    begin_answer(&out, refusal ? "CLOSED" : "EOSE", name);
    if (refusal)
        buffer_printf(&out, ",\"%s\"", refusal);
    else if (rig->gives_hints)
        buffer_printf(&out, ",[\"%s\"]", more ? "more" : "finish");
    say(rig, &out);
    buffer_finish(&out);
}

static void answer_neg_open(struct rig *rig, struct text name, struct json rest)
{
    struct buffer out = {0};
    struct filter filter;
    ck_assert(json_next_element(&rest) && filter_read(&filter, &rest));
    begin_answer(&out, "NEG-MSG", name);
    buffer_add_string(&out, ",\"61");
    select_events(rig, name, &filter, &out);
    buffer_add_char(&out, '"');
    say(rig, &out);
    filter_finish(&filter);
    buffer_finish(&out);
}

static void answer_count(struct rig *rig, struct text name)
{
    struct buffer out = {0};
    begin_answer(&out, rig->count_refusal ? "CLOSED" : "COUNT", name);
    if (rig->count_refusal)
        buffer_printf(&out, ",\"%s\"", rig->count_refusal);
    else
        buffer_add_string(&out, ",{\"count\":0}");
    say(rig, &out);
    buffer_finish(&out);
}

static void answer_all(struct rig *rig)
{
    struct buffer sent = rig->sent;
    struct json json = json_of(buffer_text(&sent));
    struct json_string verb;
    struct json_string name;
    rig->sent = (struct buffer){0};
    while (json_peek(&json) == JSON_ARRAY) {
        struct json message = json;
        ck_assert(json_skip(&json, 4) && json_array(&message) && json_string(&message, &verb) &&
                  json_next_element(&message) && json_string(&message, &name));
        if (json_string_is(verb, "REQ"))
            answer_req(rig, name.raw, message);
        else if (json_string_is(verb, "COUNT"))
            answer_count(rig, name.raw);
        else if (json_string_is(verb, "NEG-OPEN") && rig->nip77)
            answer_neg_open(rig, name.raw, message);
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
