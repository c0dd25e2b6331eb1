#pragma once

#include "base/text.h"

/* The longest start of UTF-8 text that has at most `most` bytes and splits no character. */
static inline struct text text_whole_characters(struct text text, size_t most)
{
    if (text.size <= most)
        return text;
    while (most > 0 && (text.bytes[most] & 0xc0) == 0x80)
        most--;
    return (struct text){text.bytes, most};
}
