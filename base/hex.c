#include "base/hex.h"

enum {
    LOWER = 0x10,
    ANY = 0x20,
    DIGIT = LOWER | ANY
};

static const uint8_t digit_values[256] = {
    ['0'] = DIGIT | 0,  ['1'] = DIGIT | 1,  ['2'] = DIGIT | 2,  ['3'] = DIGIT | 3,
    ['4'] = DIGIT | 4,  ['5'] = DIGIT | 5,  ['6'] = DIGIT | 6,  ['7'] = DIGIT | 7,
    ['8'] = DIGIT | 8,  ['9'] = DIGIT | 9,  ['a'] = DIGIT | 10, ['b'] = DIGIT | 11,
    ['c'] = DIGIT | 12, ['d'] = DIGIT | 13, ['e'] = DIGIT | 14, ['f'] = DIGIT | 15,
    ['A'] = ANY | 10,   ['B'] = ANY | 11,   ['C'] = ANY | 12,   ['D'] = ANY | 13,
    ['E'] = ANY | 14,   ['F'] = ANY | 15,
};

void hex_encode(char *out, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        out[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        out[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
}

static bool decode(uint8_t *out, size_t size, struct text digits, unsigned spelling)
{
    if (digits.size != 2 * size)
        return false;
    for (size_t i = 0; i < size; i++) {
        unsigned high = digit_values[(uint8_t)digits.bytes[2 * i]];
        unsigned low = digit_values[(uint8_t)digits.bytes[2 * i + 1]];
        spelling &= high & low;
        out[i] = (uint8_t)(high << 4 | (low & 15));
    }
    return spelling != 0;
}

bool hex_decode(uint8_t *out, size_t size, struct text lowercase)
{
    return decode(out, size, lowercase, LOWER);
}

bool hex_decode_any_case(uint8_t *out, size_t size, struct text digits)
{
    return decode(out, size, digits, ANY);
}

struct id_hex id_hex(const struct id *id)
{
    struct id_hex hex;
    hex_encode(hex.text, id->bytes, sizeof id->bytes);
    hex.text[64] = '\0';
    return hex;
}
