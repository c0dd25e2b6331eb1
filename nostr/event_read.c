#include "nostr/event.h"

const char event_out_of_memory[] = "out of memory";

enum member {
    ID,
    PUBKEY,
    CREATED_AT,
    KIND,
    TAGS,
    CONTENT,
    SIG,
    UNKNOWN
};

static const struct {
    struct text name;
    const char *missing;
} members[UNKNOWN] = {
/* clang-format off */
#define MEMBER(name) {{name, sizeof(name) - 1}, "the event has no " name}
    /* clang-format on */
    MEMBER("id"),   MEMBER("pubkey"),  MEMBER("created_at"), MEMBER("kind"),
    MEMBER("tags"), MEMBER("content"), MEMBER("sig"),
#undef MEMBER
};

static enum member member_named(struct json_string key)
{
    char scratch[16];
    struct text name = json_value(key, scratch, sizeof scratch);
    enum member member = ID;
    while (member < UNKNOWN && !text_equal(name, members[member].name))
        member++;
    return member;
}

static void read_hex(struct json *json, uint8_t *out, size_t size, const char *error)
{
    char scratch[2 * SIGNATURE_SIZE];
    struct json_string string;
    if (!json_string(json, &string) ||
        !hex_decode_any_case(out, size, json_value(string, scratch, sizeof scratch)))
        json_fail(json, error);
}

static void read_item(struct event *event, struct json *json)
{
    struct json_string string;
    if (!json_string(json, &string))
        return;
    char *room = event_item_room(event, string.raw.size);
    if (room)
        event_item_used(event, json_unescape(room, string));
}

static size_t read_tags(struct event *event, struct json *json)
{
    size_t items = 0;
    for (bool tags = json_array(json); tags; tags = json_next_element(json)) {
        event_open_tag(event);
        if (!json_array(json))
            json_fail(json, "a tag is empty");
        do {
            read_item(event, json);
            items++;
        } while (json_next_element(json));
    }
    return items;
}

bool event_read(struct event *event, struct json *json)
{
    size_t items = 0;
    size_t content_position = 0;
    unsigned seen = 0;
    uint64_t kind = 0;
    struct json_string key;
    event_begin(event);
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key)) {
        enum member member = member_named(key);
        if (member != UNKNOWN && (seen & 1U << member))
            return json_fail(json, "the event has a member twice");
        seen |= 1U << member;
        switch (member) {
        case ID:
            read_hex(json, event->id.bytes, sizeof event->id, "id is not 64 hex digits");
            break;
        case PUBKEY:
            read_hex(json, event->pubkey.bytes, sizeof event->pubkey,
                     "pubkey is not 64 hex digits");
            break;
        case SIG:
            read_hex(json, event->sig, sizeof event->sig, "sig is not 128 hex digits");
            break;
        case CREATED_AT:
            if (!json_uint(json, &event->created_at))
                json->error = "created_at is not a plain whole number";
            break;
        case KIND:
            if (!json_uint(json, &kind))
                json->error = "kind is not a plain whole number";
            else if (kind > UINT16_MAX)
                json_fail(json, "kind is above 65535");
            break;
        case TAGS:
            items = read_tags(event, json);
            break;
        case CONTENT:
            content_position = items;
            read_item(event, json);
            break;
        case UNKNOWN:
            json_skip(json, JSON_SKIP_DEPTH_MAX);
            break;
        }
    }
    for (enum member member = ID; member < UNKNOWN; member++)
        if (!(seen & 1U << member))
            json_fail(json, members[member].missing);
    event->kind = (uint16_t)kind;
    return !json->error &&
           (event_end_with_item(event, content_position) || json_fail(json, event_out_of_memory));
}
