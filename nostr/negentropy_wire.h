/* Reading a NIP-77 message from its hex. Each call takes from the front, or is false. */
#pragma once

#include "base/buffer.h"

enum {
    NEGENTROPY_VERSION = 0x61,
    FINGERPRINT_SIZE = 16
};

enum range_mode {
    RANGE_SKIP,
    RANGE_FINGERPRINT,
    RANGE_ID_LIST
};

/* A range's upper bound, as it is spelled. */
struct range_bound {
    uint64_t time; /* 0 for infinity; else 1 + the seconds since the last bound */
    struct id prefix;
    uint64_t prefix_size;
};

static inline bool take_bytes(struct text *hex, uint8_t *bytes, size_t size)
{
    if (hex->size < 2 * size ||
        !hex_decode_any_case(bytes, size, (struct text){hex->bytes, 2 * size}))
        return false;
    *hex = (struct text){hex->bytes + 2 * size, hex->size - 2 * size};
    return true;
}

static inline bool take_varint(struct text *hex, uint64_t *value)
{
    uint8_t digit;
    *value = 0;
    do {
        if (*value > UINT64_MAX >> 7 || !take_bytes(hex, &digit, 1))
            return false;
        *value = *value << 7 | (digit & 0x7f);
    } while (digit & 0x80);
    return true;
}

static inline bool take_bound(struct text *hex, struct range_bound *bound)
{
    *bound = (struct range_bound){0};
    return take_varint(hex, &bound->time) && take_varint(hex, &bound->prefix_size) &&
           bound->prefix_size <= sizeof bound->prefix &&
           take_bytes(hex, bound->prefix.bytes, bound->prefix_size);
}

/* Appends them to `ids`, unless that is NULL. */
static inline bool take_ids(struct text *hex, struct buffer *ids)
{
    struct id id;
    uint64_t count;
    if (!take_varint(hex, &count))
        return false;
    for (; count > 0; count--) {
        if (!take_bytes(hex, id.bytes, sizeof id))
            return false;
        if (ids)
            buffer_add(ids, &id, sizeof id);
    }
    return true;
}
