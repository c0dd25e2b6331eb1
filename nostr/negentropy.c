#include "nostr/negentropy.h"

#include "nostr/negentropy_wire.h"

enum negentropy_step negentropy_read(struct text hex, struct buffer *ids, struct buffer *reply)
{
    enum negentropy_step step = NEGENTROPY_DONE;
    uint8_t bytes[FINGERPRINT_SIZE];
    if (!take_bytes(&hex, bytes, 1) || bytes[0] != NEGENTROPY_VERSION)
        return NEGENTROPY_FAULT;
    buffer_add_hex(reply, bytes, 1);
    while (hex.size > 0) {
        /* We answer range for range, so the bounds, each relative to the last, stay as spelled. */
        const char *bound = hex.bytes;
        uint64_t mode;
        if (!take_bound(&hex, &(struct range_bound){0}))
            return NEGENTROPY_FAULT;
        buffer_add(reply, bound, (size_t)(hex.bytes - bound));
        if (!take_varint(&hex, &mode) || mode > RANGE_ID_LIST ||
            (mode == RANGE_ID_LIST && !take_ids(&hex, ids)) ||
            (mode == RANGE_FINGERPRINT && !take_bytes(&hex, bytes, FINGERPRINT_SIZE)))
            return NEGENTROPY_FAULT;
        if (mode == RANGE_FINGERPRINT)
            step = NEGENTROPY_MORE;
        buffer_add_string(reply, mode == RANGE_FINGERPRINT ? "0200" : "00");
    }
    return ids->failed || reply->failed ? NEGENTROPY_FAULT : step;
}
