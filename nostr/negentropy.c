#include "nostr/negentropy.h"

enum {
    VERSION = 0x61,
    FINGERPRINT_SIZE = 16
};

enum mode {
    SKIP,
    FINGERPRINT,
    ID_LIST
};

static bool take(struct text *hex, uint8_t *bytes, size_t size)
{
    if (hex->size < 2 * size ||
        !hex_decode_any_case(bytes, size, (struct text){hex->bytes, 2 * size}))
        return false;
    *hex = (struct text){hex->bytes + 2 * size, hex->size - 2 * size};
    return true;
}

static bool take_varint(struct text *hex, uint64_t *value)
{
    uint8_t digit;
    *value = 0;
    do {
        if (*value > UINT64_MAX >> 7 || !take(hex, &digit, 1))
            return false;
        *value = *value << 7 | (digit & 0x7f);
    } while (digit & 0x80);
    return true;
}

static bool take_bound(struct text *hex)
{
    struct id prefix;
    uint64_t time;
    uint64_t size;
    return take_varint(hex, &time) && take_varint(hex, &size) && size <= sizeof prefix &&
           take(hex, prefix.bytes, size);
}

static bool take_ids(struct text *hex, struct buffer *ids)
{
    struct id id;
    uint64_t count;
    if (!take_varint(hex, &count))
        return false;
    for (; count > 0; count--) {
        if (!take(hex, id.bytes, sizeof id))
            return false;
        buffer_add(ids, &id, sizeof id);
    }
    return true;
}

enum negentropy_step negentropy_read(struct text hex, struct buffer *ids, struct buffer *reply)
{
    enum negentropy_step step = NEGENTROPY_DONE;
    uint8_t bytes[FINGERPRINT_SIZE];
    if (!take(&hex, bytes, 1) || bytes[0] != VERSION)
        return NEGENTROPY_FAULT;
    buffer_add_hex(reply, bytes, 1);
    while (hex.size > 0) {
        /* We answer range for range, so the bounds, each relative to the last, stay as spelled. */
        const char *bound = hex.bytes;
        uint64_t mode;
        if (!take_bound(&hex))
            return NEGENTROPY_FAULT;
        buffer_add(reply, bound, (size_t)(hex.bytes - bound));
        if (!take_varint(&hex, &mode) || mode > ID_LIST ||
            (mode == ID_LIST && !take_ids(&hex, ids)) ||
            (mode == FINGERPRINT && !take(&hex, bytes, FINGERPRINT_SIZE)))
            return NEGENTROPY_FAULT;
        if (mode == FINGERPRINT)
            step = NEGENTROPY_MORE;
        buffer_add_string(reply, mode == FINGERPRINT ? "0200" : "00");
    }
    return ids->failed || reply->failed ? NEGENTROPY_FAULT : step;
}
