#include "nostr/event.h"

#include "base/sha256.h"

#include <stdarg.h>

void event_finish(struct event *event)
{
    buffer_finish(&event->strings);
    buffer_finish(&event->item_list);
    buffer_finish(&event->tag_list);
    buffer_finish(&event->hashed);
    *event = (struct event){0};
}

void event_begin(struct event *event)
{
    buffer_clear(&event->strings);
    buffer_clear(&event->item_list);
    buffer_clear(&event->tag_list);
    event->content = text_of("");
    event->tag_count = 0;
}

static size_t item_count(const struct event *event)
{
    return event->item_list.size / sizeof(struct text);
}

void event_open_tag(struct event *event)
{
    /* Until the event ends, `count` holds where the tag's items start. */
    buffer_add(&event->tag_list, &(struct tag){.count = item_count(event)}, sizeof(struct tag));
}

char *event_item_room(struct event *event, size_t size)
{
    return buffer_room(&event->strings, size);
}

void event_item_used(struct event *event, size_t size)
{
    event->strings.size += size;
    buffer_add(&event->item_list, &(struct text){.size = size}, sizeof(struct text));
}

void event_add_item(struct event *event, struct text item)
{
    char *room = event_item_room(event, item.size);
    if (!room)
        return;
    if (item.size > 0)
        memcpy(room, item.bytes, item.size);
    event_item_used(event, item.size);
}

void event_add_tag(struct event *event, const char *name, ...)
{
    va_list items;
    va_start(items, name);
    event_open_tag(event);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    for (const char *item = name; item; item = va_arg(items, const char *))
        event_add_item(event, text_of(item));
    va_end(items);
}

bool event_end_with_item(struct event *event, size_t position)
{
    if (event->strings.failed || event->item_list.failed || event->tag_list.failed)
        return false;
    /* The strings have stopped moving, so pointers to them can be taken. */
    struct text *items = (struct text *)event->item_list.bytes;
    const char *at = event->strings.bytes;
    size_t end = item_count(event);
    for (size_t i = 0; i < end; i++) {
        items[i].bytes = at;
        at += items[i].size;
    }
    event->content = items[position];
    end -= position == end - 1;

    struct tag *tags = (struct tag *)event->tag_list.bytes;
    event->tags = tags;
    event->tag_count = event->tag_list.size / sizeof *tags;
    for (size_t i = event->tag_count; i-- > 0;) {
        size_t start = tags[i].count;
        tags[i] = (struct tag){items + start, end - start};
        end = start;
    }
    return true;
}

bool event_end(struct event *event, struct text content)
{
    size_t position = item_count(event);
    event_add_item(event, content);
    return event_end_with_item(event, position);
}

static void write_tags(const struct event *event, struct buffer *out)
{
    buffer_add_char(out, '[');
    for (size_t i = 0; i < event->tag_count; i++) {
        if (i > 0)
            buffer_add_char(out, ',');
        for (size_t j = 0; j < event->tags[i].count; j++) {
            buffer_add_char(out, j > 0 ? ',' : '[');
            buffer_add_json_string(out, event->tags[i].items[j]);
        }
        buffer_add_char(out, ']');
    }
    buffer_add_char(out, ']');
}

void event_write(const struct event *event, struct buffer *out)
{
    buffer_add_string(out, "{\"id\":");
    buffer_add_json_id(out, &event->id);
    buffer_add_string(out, ",\"pubkey\":");
    buffer_add_json_id(out, &event->pubkey);
    buffer_add_string(out, ",\"created_at\":");
    buffer_add_uint(out, event->created_at);
    buffer_add_string(out, ",\"kind\":");
    buffer_add_uint(out, event->kind);
    buffer_add_string(out, ",\"tags\":");
    write_tags(event, out);
    buffer_add_string(out, ",\"content\":");
    buffer_add_json_string(out, event->content);
    buffer_add_string(out, ",\"sig\":\"");
    buffer_add_hex(out, event->sig, sizeof event->sig);
    buffer_add_string(out, "\"}");
}

bool event_hash(struct event *event, struct id *id)
{
    struct buffer *out = &event->hashed;
    buffer_clear(out);
    buffer_add_string(out, "[0,");
    buffer_add_json_id(out, &event->pubkey);
    buffer_add_char(out, ',');
    buffer_add_uint(out, event->created_at);
    buffer_add_char(out, ',');
    buffer_add_uint(out, event->kind);
    buffer_add_char(out, ',');
    write_tags(event, out);
    buffer_add_char(out, ',');
    buffer_add_json_string(out, event->content);
    buffer_add_char(out, ']');
    *id = sha256(out->bytes, out->size);
    return !out->failed;
}

const struct tag *event_tag(const struct event *event, const char *name)
{
    for (size_t i = 0; i < event->tag_count; i++)
        if (tag_is(&event->tags[i], name))
            return &event->tags[i];
    return NULL;
}

unsigned id_leading_zero_bits(const struct id *id)
{
    for (unsigned i = 0; i < sizeof id->bytes; i++)
        if (id->bytes[i] != 0)
            return 8 * i + (unsigned)__builtin_clz(id->bytes[i]) - 24;
    return 8 * sizeof id->bytes;
}

bool event_address(const struct event *event, struct id *address)
{
    unsigned kind = event->kind;
    bool addressable = kind >= 30000 && kind < 40000;
    if (!addressable && kind != 0 && kind != 3 && (kind < 10000 || kind >= 20000))
        return false;
    const struct tag *d = addressable ? event_tag(event, "d") : NULL;
    struct text name = d ? tag_item(d, 1) : text_of("");
    /* The first byte is never '[', so no address is also an event's id. */
    struct id parts[] = {
        {{0, (uint8_t)(kind >> 8), (uint8_t)kind}}, event->pubkey, sha256(name.bytes, name.size)};
    *address = sha256(parts, sizeof parts);
    return true;
}
