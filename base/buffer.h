/*
 * A growing byte string; {0} is an empty one. A failed allocation sets `failed` and makes every
 * later call do nothing, so a writer checks once, at the end.
 */
#pragma once

#include "base/hex.h"

struct buffer {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed;
};

void buffer_finish(struct buffer *buffer);

/* Empties the buffer and forgets a failure, but keeps the memory. */
static inline void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

bool buffer_grow(struct buffer *buffer, size_t more);

/* Room for `more` bytes at the end, or NULL. The caller adds what it wrote to `size`. */
static inline char *buffer_room(struct buffer *buffer, size_t more)
{
    if ((buffer->failed || buffer->capacity - buffer->size <= more) && !buffer_grow(buffer, more))
        return NULL;
    return buffer->bytes + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    char *end = buffer_room(buffer, size);
    if (end && size > 0) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    buffer_add(buffer, &c, 1);
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, string, strlen(string));
}

void buffer_add_uint(struct buffer *buffer, uint64_t value);
void buffer_add_hex(struct buffer *buffer, const uint8_t *bytes, size_t size);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Quoted, with the fewest escapes: the spelling that NIP-01 hashes and the kernel ABI answers. */
void buffer_add_json_string(struct buffer *buffer, struct text text);
void buffer_add_json_id(struct buffer *buffer, const struct id *id);

/* A comma and an object's member, which is null if the text is empty. */
void buffer_add_text_member(struct buffer *buffer, const char *name, struct text text);

/* Removes the first `size` bytes. */
void buffer_consume(struct buffer *buffer, size_t size);

static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->bytes ? buffer->bytes : "", buffer->size};
}

/* The contents with a terminator that `size` doesn't count; "" after a failure. */
const char *buffer_string(struct buffer *buffer);
