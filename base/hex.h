/* Hexadecimal, and the 32-byte values (event ids, public keys, digests) that are written in it. */
#pragma once

#include "base/text.h"

#include <stdint.h>

struct id {
    uint8_t bytes[32];
};

/* Returned by value, so that id_hex(&id).text can be an argument. */
struct id_hex {
    char text[65];
};

/* Writes 2 * size lowercase digits and no terminator. */
void hex_encode(char *out, const uint8_t *bytes, size_t size);

/* Both want exactly 2 * size digits, and leave `out` undefined when they return false. */
bool hex_decode(uint8_t *out, size_t size, struct text lowercase);
bool hex_decode_any_case(uint8_t *out, size_t size, struct text digits);

struct id_hex id_hex(const struct id *id);

static inline bool id_parse(struct id *id, struct text lowercase)
{
    return hex_decode(id->bytes, sizeof id->bytes, lowercase);
}

static inline int id_compare(const struct id *a, const struct id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes);
}

static inline bool id_equal(const struct id *a, const struct id *b)
{
    return id_compare(a, b) == 0;
}

static inline bool ids_have(const struct id *ids, size_t count, const struct id *id)
{
    while (count > 0 && !id_equal(&ids[count - 1], id))
        count--;
    return count > 0;
}
