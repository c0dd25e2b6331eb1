/* Borrowed bytes with a length: event strings may hold U+0000, so C strings won't do. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct text {
    const char *bytes;
    size_t size;
};

static inline struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

static inline bool text_equal(struct text a, struct text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool text_is(struct text text, const char *string)
{
    return text_equal(text, text_of(string));
}

static inline bool text_starts(struct text text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && text_equal((struct text){text.bytes, size}, text_of(prefix));
}

/* What follows the prefix, or all of the text if it starts otherwise. */
static inline struct text text_without(struct text text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text_starts(text, prefix) ? (struct text){text.bytes + size, text.size - size} : text;
}

/* Parts the text at the first separator. With none, it is all `before`, and this returns false. */
static inline bool text_cut(struct text text, char separator, struct text *before,
                            struct text *after)
{
    const char *at = text.size > 0 ? memchr(text.bytes, separator, text.size) : NULL;
    *before = (struct text){text.bytes, at ? (size_t)(at - text.bytes) : text.size};
    *after = at ? (struct text){at + 1, text.size - before->size - 1} : text_of("");
    return at;
}
