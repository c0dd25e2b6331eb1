/* WebSocket frames (RFC 6455), read as their bytes come. No sockets, and no memory of its own. */
#pragma once

#include "base/buffer.h"

enum opcode {
    OPCODE_CONTINUATION = 0,
    OPCODE_TEXT = 1,
    OPCODE_BINARY = 2,
    OPCODE_CLOSE = 8,
    OPCODE_PING = 9,
    OPCODE_PONG = 10
};

enum {
    FRAME_HEADER_MAX = 14,
    CONTROL_SIZE_MAX = 125
};

/* {0} is a connection's start. */
struct frames {
    uint8_t header[FRAME_HEADER_MAX];
    uint8_t header_size;
    bool in_payload, in_message;
    uint64_t size, taken; /* of the payload */
    char control[CONTROL_SIZE_MAX];
};

struct piece {
    enum {
        PIECE_NONE, /* more bytes are needed */
        PIECE_OF_MESSAGE,
        PIECE_ENDS_MESSAGE,
        PIECE_CONTROL, /* a whole frame, of `opcode` */
        PIECE_BROKEN   /* nothing more can be read */
    } type;
    enum opcode opcode;
    struct text text; /* until the next call */
};

/* Takes bytes from `*at` on, up to `end`, and unmasks them where they are. */
struct piece frames_read(struct frames *frames, char **at, const char *end);

/* Adds one whole frame, made of the parts in order. */
void frames_write(struct buffer *out, enum opcode opcode, const struct text *parts, size_t count);
