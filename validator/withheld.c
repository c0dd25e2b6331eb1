#include "validator/withheld.h"

#include "base/json.h"
#include "base/sha256.h"

/* The maps hold sets of bits: one for each reason, and these. */
enum {
    NAMED = REASON_COUNT,
    DELETED,
    UNTIMED,
    UNREADABLE
};

struct reading {
    struct withheld *withheld;
    const struct id *session;
    struct json json;
    bool failed;
};

void withheld_finish(struct withheld *withheld)
{
    buffer_finish(&withheld->set_aside);
    id_map_finish(&withheld->sessions);
    id_map_finish(&withheld->events);
}

static struct id key_of(const struct id *session, const struct id *event)
{
    return sha256((struct id[]){*session, *event}, 2 * sizeof(struct id));
}

static bool has(uint64_t bits, unsigned bit)
{
    return bits >> bit & 1;
}

static void set(struct reading *reading, struct id_map *map, const struct id *key, unsigned bit)
{
    map->seed = reading->withheld->seed;
    reading->failed |= !id_map_put(map, key, id_map_get(map, key) | UINT64_C(1) << bit);
}

static void mark(struct reading *reading, const struct id *event, unsigned bit)
{
    struct id key = key_of(reading->session, event);
    set(reading, &reading->withheld->events, &key, bit);
    set(reading, &reading->withheld->sessions, reading->session, NAMED);
}

static bool read_id(struct json *json, struct id *id)
{
    struct json_string string;
    return json_string(json, &string) && (id_parse(id, string.raw) || json_fail(json, "no id"));
}

static void read_ids(struct reading *reading, unsigned bit)
{
    struct json *json = &reading->json;
    struct id id;
    for (bool more = json_array(json); more && read_id(json, &id); more = json_next_element(json)) {
        mark(reading, &id, bit);
        buffer_add(&reading->withheld->set_aside, &(struct set_aside){*reading->session, id},
                   sizeof(struct set_aside));
    }
}

static void read_conclusion(struct reading *reading)
{
    struct json *json = &reading->json;
    struct json_string key, name = {{"", 0}, false};
    struct id id;
    bool named = false;
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key)) {
        if (json_string_is(key, "conclusion"))
            named = read_id(json, &id);
        else if (json_string_is(key, "reason"))
            json_string(json, &name);
        else
            json_skip(json, JSON_SKIP_DEPTH_MAX);
    }
    enum reason reason = REASON_INCOMPLETE; /* also for one that a later release adds */
    for (enum reason known = 0; known < REASON_COUNT; known++)
        if (state_of(known) != STATE_VALID && json_string_is(name, reason_name(known)))
            reason = known;
    if (named)
        mark(reading, &id, reason);
    else
        json_fail(json, "no Conclusion");
}

static void read_member(struct reading *reading)
{
    struct json *json = &reading->json;
    struct json_string key;
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key)) {
        if (json_string_is(key, "withheld"))
            for (bool left = json_array(json); left; left = json_next_element(json))
                read_conclusion(reading);
        else if (json_string_is(key, "deleted"))
            read_ids(reading, DELETED);
        else if (json_string_is(key, "untimed"))
            read_ids(reading, UNTIMED);
        else
            json_skip(json, JSON_SKIP_DEPTH_MAX);
    }
}

bool withheld_read(struct withheld *withheld, const struct id *session, struct text object)
{
    struct reading reading = {withheld, session, json_of(object), false};
    struct json *json = &reading.json;
    struct json_string key;
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key)) {
        if (json_string_is(key, "sankid"))
            read_member(&reading);
        else
            json_skip(json, JSON_SKIP_DEPTH_MAX);
    }
    if (json->error)
        set(&reading, &withheld->sessions, session, UNREADABLE);
    return !reading.failed && !withheld->set_aside.failed;
}

struct withholding withheld_of(const struct withheld *withheld, const struct id *session,
                               const struct id *event)
{
    uint64_t of_session = id_map_get(&withheld->sessions, session);
    struct withholding withholding = {REASON_CANONICAL, false, false};
    if (!of_session)
        return withholding;
    struct id key = key_of(session, event);
    uint64_t bits = id_map_get(&withheld->events, &key);
    withholding.deleted = has(bits, DELETED);
    withholding.untimed = has(bits, UNTIMED);
    /* Where joined dumps differ, the state that says least wins. */
    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        if ((has(bits, reason) || (reason == REASON_INCOMPLETE && has(of_session, UNREADABLE))) &&
            state_of(reason) > state_of(withholding.reason))
            withholding.reason = reason;
    return withholding;
}
