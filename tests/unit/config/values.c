#include "config/values.h"
#include "nostr/nip19.h"
#include "tests/unit/unit.h"

enum {
    REFUSED = -1
};

static const struct {
    bool (*parse)(int64_t *, const char *);
    const char *text;
    int64_t expected;
} numbers[] = {
    {value_duration, "90", 90},
    {value_duration, "15m", 900},
    {value_duration, "2 Days", 172800},
    {value_duration, "6M", REFUSED},
    {value_duration, "1h30m", REFUSED},
    {value_duration, "-1", REFUSED},
    {value_duration, "99999999999999999999y", REFUSED},
    {value_size, "3 GiB", 3LL << 30},
    {value_size, "1.5G", REFUSED},
    {value_count, "010", 10},
    {value_count, "10,000", REFUSED},
    {value_count, "", REFUSED},
    {value_time, "2027-01-01", 1798761600},
    {value_time, "2027-01-01T00:01:02Z", 1798761662},
    {value_time, "2027-01-01 00:01", 1798761660},
    {value_time, "1798761600", 1798761600},
    {value_time, "0", 0},
    {value_time, "2027", REFUSED},
    {value_time, "20270101", REFUSED},
    {value_time, "2027-02-30", REFUSED},
    {value_time, "2027-01-01T00:00:00+02:00", REFUSED},
};

START_TEST(reads_numbers_with_units)
{
    int64_t value;
    bool read = numbers[_i].parse(&value, numbers[_i].text);
    ck_assert_int_eq(read ? value : REFUSED, numbers[_i].expected);
}

/* The examples of NIP-19. */
static const char npub[] = "npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg";
static const char pubkey[] = "7e7e9c42a91bfef19fa929e5fda1b72e0ebc1a4c1141673e2794234d86addf4e";
static const struct {
    enum nip19_type type;
    const char *name, *hex;
} names[] = {
    {NIP19_PUBKEY, npub, pubkey},
    {NIP19_PUBKEY, "nostr:NPUB10ELFCS4FR0L0R8AF98JLMGDH9C8TCXJVZ9QKW038JS35MP4DMA8QZVJPTG", pubkey},
    {NIP19_EVENT, pubkey, pubkey},
    {NIP19_SECRET, "nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5",
     "67dea2ed018072d675f5415ecfaed7d2597555e202d85b3d65ea4e58d2d92ffa"},
    {NIP19_PUBKEY,
     "nprofile1qqsrhuxx8l9ex335q7he0f09aej04zpazpl0ne2cgukyawd24mayt8gpp4mhxue69uhhytnc9e3k7mgpz4mh"
     "xue69uhkg6nzv9ejuumpv34kytnrdaksjlyr9p",
     "3bf0c63fcb93463407af97a5e5ee64fa883d107ef9e558472c4eb9aaaefa459d"},
};

START_TEST(reads_nip19_names)
{
    struct id id;
    ck_assert(nip19_parse(&id, names[_i].type, text_of(names[_i].name)));
    struct id_hex hex = id_hex(&id);
    ck_assert_str_eq(hex.text, names[_i].hex);
}

START_TEST(writes_an_npub_and_refuses_any_damage_to_it)
{
    struct id id;
    ck_assert(id_parse(&id, text_of(pubkey)));
    const struct npub written = nip19_npub(&id);
    ck_assert_str_eq(written.text, npub);
    ck_assert(!nip19_parse(&id, NIP19_EVENT, text_of(npub)));
    for (size_t i = 0; i < strlen(npub); i++) {
        struct npub damaged = written;
        damaged.text[i] = damaged.text[i] == 'q' ? 'p' : 'q';
        ck_assert(!nip19_parse(&id, NIP19_PUBKEY, text_of(damaged.text)));
        ck_assert(!nip19_parse(&id, NIP19_PUBKEY, (struct text){npub, i}));
    }
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_numbers_with_units, 0, COUNT_OF(numbers));
    tcase_add_loop_test(tests, reads_nip19_names, 0, COUNT_OF(names));
    tcase_add_test(tests, writes_an_npub_and_refuses_any_damage_to_it);
}
