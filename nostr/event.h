/* A Nostr event (NIP-01), holding exactly the values that its id hashes. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

enum {
    SIGNATURE_SIZE = 64
};

struct tag {
    const struct text *items; /* items[0] is the name */
    size_t count;             /* at least 1 */
};

/* {0} is ready to fill. It owns its strings, and reuses their memory when filled again. */
struct event {
    struct id id;
    struct id pubkey;
    uint8_t sig[SIGNATURE_SIZE];
    uint64_t created_at;
    uint16_t kind;
    struct text content;
    const struct tag *tags;
    size_t tag_count;

    struct buffer strings, item_list, tag_list, hashed; /* private */
};

void event_finish(struct event *event);

static inline size_t event_memory(const struct event *event)
{
    return event->strings.capacity + event->item_list.capacity + event->tag_list.capacity;
}

/* To fill an event: event_begin, any tags, then event_end, which is false when out of memory. */
void event_begin(struct event *event);
void event_add_tag(struct event *event, const char *name, ...) __attribute__((sentinel));
bool event_end(struct event *event, struct text content);

/* A tag item by item. event_item_room gives `size` bytes, or NULL; say how many were used. */
void event_open_tag(struct event *event);
void event_add_item(struct event *event, struct text item);
char *event_item_room(struct event *event, size_t size);
void event_item_used(struct event *event, size_t size);

/* Ends an event whose content was added as an item, after the first `position` true items. */
bool event_end_with_item(struct event *event, size_t position);

/* json->error when event_read could not allocate: no verdict on the text. */
extern const char event_out_of_memory[];

/*
 * Reads one event object, accepting the spellings that rust-nostr accepts. Checks neither the id
 * nor the signature. On false, json->error says why.
 */
bool event_read(struct event *event, struct json *json);

/* Appends NIP-01's plain form. */
void event_write(const struct event *event, struct buffer *out);

/* The id that the event's values give. False when out of memory. */
bool event_hash(struct event *event, struct id *id);

/* Item `index`, or the empty text when the tag is shorter. */
static inline struct text tag_item(const struct tag *tag, size_t index)
{
    return index < tag->count ? tag->items[index] : (struct text){"", 0};
}

static inline bool tag_is(const struct tag *tag, const char *name)
{
    return text_is(tag->items[0], name);
}

/* Whether a filter can name it: it has a letter for a name, and a value. */
static inline bool tag_is_indexed(const struct tag *tag)
{
    return tag->count > 1 && tag->items[0].size == 1;
}

/* The first tag of that name, or NULL. */
const struct tag *event_tag(const struct event *event, const char *name);

/* NIP-13's difficulty. */
unsigned id_leading_zero_bits(const struct id *id);

/* For replaceable and addressable kinds: a digest of what makes two events revisions of one. */
bool event_address(const struct event *event, struct id *address);
