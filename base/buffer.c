#include "base/buffer.h"

#include "base/json.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buffer_finish(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

bool buffer_grow(struct buffer *buffer, size_t more)
{
    if (buffer->failed || more > SIZE_MAX / 4 - buffer->size) {
        buffer->failed = true;
        return false;
    }
    size_t capacity = buffer->capacity ? buffer->capacity : 256;
    while (capacity <= buffer->size + more)
        capacity *= 2;
    char *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void buffer_add_uint(struct buffer *buffer, uint64_t value)
{
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + value % 10);
    while ((value /= 10) > 0);
    buffer_add(buffer, digits + start, sizeof digits - start);
}

void buffer_add_hex(struct buffer *buffer, const uint8_t *bytes, size_t size)
{
    char *end = buffer_room(buffer, 2 * size);
    if (end) {
        hex_encode(end, bytes, size);
        buffer->size += 2 * size;
    }
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    size_t wanted = 128;
    for (char *end; (end = buffer_room(buffer, wanted));) {
        size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
        wanted = (size_t)vsnprintf(end, room, format, arguments);
        va_end(arguments);
        if (wanted < room) {
            buffer->size += wanted;
            return;
        }
    }
}

static void add_escape(struct buffer *buffer, uint8_t c)
{
    static const char letters[] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                   ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    if (letters[c]) {
        buffer_add(buffer, (char[]){'\\', letters[c]}, 2);
    } else {
        buffer_add_string(buffer, "\\u00");
        buffer_add_hex(buffer, &c, 1);
    }
}

void buffer_add_json_string(struct buffer *buffer, struct text text)
{
    buffer_add_char(buffer, '"');
    while (text.size > 0) {
        size_t plain = json_plain_run(text);
        buffer_add(buffer, text.bytes, plain);
        if (plain == text.size)
            break;
        uint8_t c = (uint8_t)text.bytes[plain];
        if (c >= 0x80)
            buffer_add_char(buffer, (char)c);
        else
            add_escape(buffer, c);
        text = (struct text){text.bytes + plain + 1, text.size - plain - 1};
    }
    buffer_add_char(buffer, '"');
}

void buffer_add_json_id(struct buffer *buffer, const struct id *id)
{
    buffer_add_char(buffer, '"');
    buffer_add_hex(buffer, id->bytes, sizeof id->bytes);
    buffer_add_char(buffer, '"');
}

void buffer_consume(struct buffer *buffer, size_t size)
{
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

const char *buffer_string(struct buffer *buffer)
{
    char *end = buffer_room(buffer, 0);
    if (!end)
        return "";
    *end = '\0';
    return buffer->bytes;
}

void buffer_add_text_member(struct buffer *buffer, const char *name, struct text text)
{
    buffer_printf(buffer, ",\"%s\":", name);
    if (text.size > 0)
        buffer_add_json_string(buffer, text);
    else
        buffer_add_string(buffer, "null");
}
