#include "daemon/feed/frames.h"

enum {
    /* In a header's first byte. */
    FINAL = 0x80,
    RESERVED = 0x70,
    OPCODE = 0x0f,
    /* In its second. */
    MASKED = 0x80,
    LENGTH = 0x7f,
    LENGTH_IN_2 = 126,
    LENGTH_IN_8 = 127,

    MASK_SIZE = 4
};

static size_t length_bytes(uint8_t second)
{
    return (second & LENGTH) == LENGTH_IN_8 ? 8 : (second & LENGTH) == LENGTH_IN_2 ? 2 : 0;
}

static bool header_is_whole(const struct frames *frames)
{
    uint8_t second = frames->header[1];
    return frames->header_size == 2 + length_bytes(second) + (second & MASKED ? MASK_SIZE : 0);
}

static enum opcode opcode_of(const struct frames *frames)
{
    return frames->header[0] & OPCODE;
}

/* False when the header breaks the protocol. */
static bool begin_payload(struct frames *frames)
{
    const uint8_t *header = frames->header;
    size_t count = length_bytes(header[1]);
    frames->size = count > 0 ? 0 : header[1] & LENGTH;
    for (size_t i = 0; i < count; i++)
        frames->size = frames->size << 8 | header[2 + i];
    frames->taken = 0;
    frames->in_payload = true;
    if (header[0] & RESERVED || frames->size > INT64_MAX)
        return false;
    switch (opcode_of(frames)) {
    case OPCODE_CLOSE:
    case OPCODE_PING:
    case OPCODE_PONG:
        return header[0] & FINAL && frames->size <= CONTROL_SIZE_MAX;
    case OPCODE_CONTINUATION:
        return frames->in_message;
    case OPCODE_TEXT:
    case OPCODE_BINARY:
        return !frames->in_message;
    }
    return false;
}

static void unmask(const struct frames *frames, char *bytes, size_t size)
{
    if (!(frames->header[1] & MASKED))
        return;
    /* Long enough for the compiler to use vectors. */
    uint8_t mask[4 * MASK_SIZE];
    for (size_t i = 0; i < sizeof mask; i++)
        mask[i] = frames->header[frames->header_size - MASK_SIZE + (frames->taken + i) % MASK_SIZE];
    uint8_t *at = (uint8_t *)bytes;
    for (; size >= sizeof mask; size -= sizeof mask, at += sizeof mask)
        for (size_t i = 0; i < sizeof mask; i++)
            at[i] ^= mask[i];
    for (size_t i = 0; i < size; i++)
        at[i] ^= mask[i];
}

static struct piece take_payload(struct frames *frames, char **at, const char *end)
{
    uint64_t left = frames->size - frames->taken;
    size_t size = left < (size_t)(end - *at) ? (size_t)left : (size_t)(end - *at);
    struct piece piece = {size > 0 ? PIECE_OF_MESSAGE : PIECE_NONE, opcode_of(frames), {*at, size}};
    if (size > 0)
        unmask(frames, *at, size);
    if (piece.opcode >= OPCODE_CLOSE) {
        memcpy(frames->control + frames->taken, *at, size);
        piece.type = size == left ? PIECE_CONTROL : PIECE_NONE;
        piece.text = (struct text){frames->control, (size_t)frames->size};
    } else if (size == left) {
        frames->in_message = !(frames->header[0] & FINAL);
        piece.type = frames->in_message ? piece.type : PIECE_ENDS_MESSAGE;
    }
    *at += size;
    frames->taken += size;
    if (size == left) {
        frames->in_payload = false;
        frames->header_size = 0;
    }
    return piece;
}

struct piece frames_read(struct frames *frames, char **at, const char *end)
{
    struct piece piece = {.type = PIECE_NONE};
    while (piece.type == PIECE_NONE && *at < end) {
        if (!frames->in_payload) {
            frames->header[frames->header_size++] = (uint8_t) * (*at)++;
            if (!header_is_whole(frames))
                continue;
            if (!begin_payload(frames))
                return (struct piece){.type = PIECE_BROKEN};
        }
        piece = take_payload(frames, at, end);
    }
    return piece;
}

void frames_write(struct buffer *out, enum opcode opcode, const struct text *parts, size_t count)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    uint8_t header[FRAME_HEADER_MAX] = {FINAL | opcode, size < LENGTH_IN_2   ? (uint8_t)size
                                                        : size <= UINT16_MAX ? LENGTH_IN_2
                                                                             : LENGTH_IN_8};
    size_t length = length_bytes(header[1]);
    for (size_t i = 0; i < length; i++)
        header[2 + i] = (uint8_t)(size >> 8 * (length - 1 - i));
    buffer_add(out, header, 2 + length);
    for (size_t i = 0; i < count; i++)
        buffer_add(out, parts[i].bytes, parts[i].size);
}
