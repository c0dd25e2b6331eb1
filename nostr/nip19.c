#include "nostr/nip19.h"

#include <ctype.h>
#include <strings.h>

enum {
    NAME_SIZE_MAX = 5000,
    CHECKSUM_DIGITS = 6,
    TLV_SPECIAL = 0
};

static const char alphabet[32] = {'q', 'p', 'z', 'r', 'y', '9', 'x', '8', 'g', 'f', '2',
                                  't', 'v', 'd', 'w', '0', 's', '3', 'j', 'n', '5', '4',
                                  'k', 'h', 'c', 'e', '6', 'm', 'u', 'a', '7', 'l'};

static const struct form {
    const char *prefix;
    enum nip19_type type;
    bool tlv;
} forms[] = {
    {"npub", NIP19_PUBKEY, false}, {"nprofile", NIP19_PUBKEY, true}, {"nsec", NIP19_SECRET, false},
    {"note", NIP19_EVENT, false},  {"nevent", NIP19_EVENT, true},
};

/* BIP-173's checksum, one five-bit digit at a time. */
static uint32_t checksum_add(uint32_t sum, unsigned digit)
{
    static const uint32_t generator[] = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                         0x2a1462b3};
    uint32_t next = (sum & 0x1ffffff) << 5 ^ digit;
    for (unsigned bit = 0; bit < COUNT_OF(generator); bit++)
        if (sum >> (25 + bit) & 1)
            next ^= generator[bit];
    return next;
}

static uint32_t checksum_begin(const char *prefix)
{
    uint32_t sum = 1;
    for (const char *c = prefix; *c; c++)
        sum = checksum_add(sum, (uint8_t)*c >> 5);
    sum = checksum_add(sum, 0);
    for (const char *c = prefix; *c; c++)
        sum = checksum_add(sum, *c & 31);
    return sum;
}

/* Returns how many bytes the digits hold; 0 when they are damaged. */
static size_t decode(uint8_t *out, const char *prefix, struct text digits)
{
    uint32_t sum = checksum_begin(prefix);
    uint32_t held = 0;
    unsigned bits = 0;
    size_t size = 0;
    for (size_t i = 0; i < digits.size; i++) {
        const char *place = memchr(alphabet, tolower((uint8_t)digits.bytes[i]), sizeof alphabet);
        if (!place)
            return 0;
        unsigned digit = (unsigned)(place - alphabet);
        sum = checksum_add(sum, digit);
        if (i + CHECKSUM_DIGITS >= digits.size)
            continue;
        held = (held << 5 | digit) & 0xfff;
        if ((bits += 5) >= 8)
            out[size++] = (uint8_t)(held >> (bits -= 8));
    }
    return sum == 1 && bits < 5 && (held & ((1U << bits) - 1)) == 0 ? size : 0;
}

static bool take_special(struct id *id, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at + 2 + sizeof *id <= size; at += 2 + (size_t)bytes[at + 1])
        if (bytes[at] == TLV_SPECIAL && bytes[at + 1] == sizeof *id) {
            memcpy(id->bytes, bytes + at + 2, sizeof *id);
            return true;
        }
    return false;
}

static bool parse_form(struct id *id, const struct form *form, struct text text)
{
    size_t skip = strlen(form->prefix) + 1;
    if (text.size < skip || strncasecmp(text.bytes, form->prefix, skip - 1) != 0 ||
        text.bytes[skip - 1] != '1')
        return false;
    uint8_t bytes[NAME_SIZE_MAX];
    size_t size = decode(bytes, form->prefix, (struct text){text.bytes + skip, text.size - skip});
    bool found = form->tlv ? take_special(id, bytes, size) : size == sizeof *id;
    if (found && !form->tlv)
        memcpy(id->bytes, bytes, sizeof *id);
    explicit_bzero(bytes, sizeof bytes);
    return found;
}

bool nip19_parse(struct id *id, enum nip19_type type, struct text text)
{
    static const char scheme[] = "nostr:";
    if (hex_decode_any_case(id->bytes, sizeof id->bytes, text))
        return true;
    text = text_without(text, scheme);
    for (size_t i = 0; i < COUNT_OF(forms) && text.size <= NAME_SIZE_MAX; i++)
        if (forms[i].type == type && parse_form(id, &forms[i], text))
            return true;
    return false;
}

struct npub nip19_npub(const struct id *pubkey)
{
    struct npub npub = {"npub1"};
    char *out = npub.text + strlen(npub.text);
    uint32_t sum = checksum_begin("npub");
    for (size_t bit = 0; bit < 8 * sizeof *pubkey; bit += 5) {
        size_t at = bit / 8;
        unsigned pair = pubkey->bytes[at] << 8 | (at < 31 ? pubkey->bytes[at + 1] : 0);
        unsigned digit = pair >> (11 - bit % 8) & 31;
        sum = checksum_add(sum, digit);
        *out++ = alphabet[digit];
    }
    for (int i = 0; i < CHECKSUM_DIGITS; i++)
        sum = checksum_add(sum, 0);
    for (int i = CHECKSUM_DIGITS - 1; i >= 0; i--)
        *out++ = alphabet[(sum ^ 1) >> 5 * i & 31];
    return npub;
}
