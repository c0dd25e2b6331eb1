/* Which JSON is an event, and what its id hashes. */
#include "base/sha256.h"
#include "nostr/event.h"
#include "tests/unit/unit.h"

#define HEX "abababababababababababababababababababababababababababababababab"
#define UPPER "ABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABAB"

static const char *const plain[][2] = {
    {"id", "\"" HEX "\""}, {"pubkey", "\"" HEX "\""}, {"created_at", "7"},        {"kind", "1"},
    {"tags", "[[\"t\"]]"}, {"content", "\"\""},       {"sig", "\"" HEX HEX "\""},
};

static const struct {
    const char *member;
    const char *value;  /* NULL leaves the member out */
    const char *hashed; /* after the pubkey; NULL when it is no event */
} spellings[] = {
    {"id", "\"" UPPER "\"", "7,1,[[\"t\"]],\"\""},
    {"pubkey", "\"" UPPER "\"", "7,1,[[\"t\"]],\"\""},
    {"sig", "\"" UPPER HEX "\"", "7,1,[[\"t\"]],\"\""},
    {"kind", "1,\"Kind\":2,\"seen\":{\"on\":[1.5e3,null]}", "7,1,[[\"t\"]],\"\""},
    {"kind", " 65535\r\n", "7,65535,[[\"t\"]],\"\""},
    {"created_at", "1000000000000000", "1000000000000000,1,[[\"t\"]],\"\""},
    {"created_at", "18446744073709551615", "18446744073709551615,1,[[\"t\"]],\"\""},
    {"content", "\"a\\u0000junk\"", "7,1,[[\"t\"]],\"a\\u0000junk\""},
    {"content", "\"\\u007f\\/\\u0041\\u001F\\u000a\"", "7,1,[[\"t\"]],\"\x7f/A\\u001f\\n\""},
    {"content", "\"\\ud83d\\ude00\\u2028\"", "7,1,[[\"t\"]],\"\xf0\x9f\x98\x80\xe2\x80\xa8\""},
    {"tags", "[ [\"\\u0000\" , \"\"] ]", "7,1,[[\"\\u0000\",\"\"]],\"\""},
    {"tags", "[]", "7,1,[],\"\""},
    {"id", "\"0x" HEX "\"", NULL},
    {"sig", "\"0x" HEX HEX "\"", NULL},
    {"sig", "\"" HEX "\"", NULL},
    {"sig", NULL, NULL},
    {"content", NULL, NULL},
    {"tags", "[[]]", NULL},
    {"tags", "[[\"t\",1]]", NULL},
    {"tags", "[[\"t\",[\"u\"]]]", NULL},
    {"tags", "[\"t\"]", NULL},
    {"tags", "null", NULL},
    {"kind", "1,\"kind\":1", NULL},
    {"kind", "1,\"\\u006bind\":1", NULL},
    {"kind", "65536", NULL},
    {"kind", "4294970719", NULL},
    {"kind", "\"1\"", NULL},
    {"created_at", "7.0", NULL},
    {"created_at", "7e0", NULL},
    {"created_at", "-7", NULL},
    {"created_at", "07", NULL},
    {"created_at", "18446744073709551616", NULL},
    {"content", "\"\\ud83d\"", NULL},
    {"content", "\"\\u00zz\"", NULL},
    {"content", "\"\xc0\x80\"", NULL},
    {"content", "\"\n\"", NULL},
};

START_TEST(reads_each_spelling_as_the_players_clients_do)
{
    struct buffer text = {0};
    /* Members come in any order, so each spelling starts at another. */
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        const char *const *member = plain[(i + (size_t)_i) % COUNT_OF(plain)];
        const char *value =
            strcmp(member[0], spellings[_i].member) == 0 ? spellings[_i].value : member[1];
        if (value)
            buffer_printf(&text, "%c\"%s\":%s", text.size == 0 ? '{' : ',', member[0], value);
    }
    buffer_add_char(&text, '}');
    struct event event = {0};
    struct json json = json_of(buffer_text(&text));
    ck_assert_msg(event_read(&event, &json) == (spellings[_i].hashed != NULL), "%s",
                  buffer_string(&text));
    if (spellings[_i].hashed) {
        struct id id;
        buffer_clear(&text);
        buffer_printf(&text, "[0,\"" HEX "\",%s]", spellings[_i].hashed);
        struct id wanted = sha256(text.bytes, text.size);
        ck_assert(event_hash(&event, &id) && id_equal(&id, &wanted));
        buffer_clear(&text);
        event_write(&event, &text);
        ck_assert_ptr_null(strstr(buffer_string(&text), "AB"));
    }
    event_finish(&event);
    buffer_finish(&text);
}

START_TEST(an_address_joins_revisions_only)
{
    struct event event = {0};
    struct id addresses[4];
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        event_begin(&event);
        event.kind = i < 2 ? 30420 : 10000;
        event_add_tag(&event, "d", i % 2 ? "one" : "other", NULL);
        ck_assert(event_end(&event, text_of("")) && event_address(&event, &addresses[i]));
    }
    ck_assert(!id_equal(&addresses[0], &addresses[1]) && id_equal(&addresses[2], &addresses[3]));
    event.kind = 3423;
    ck_assert(!event_address(&event, &addresses[0]));
    event_finish(&event);
}

START_TEST(counts_proof_of_work)
{
    ck_assert_uint_eq(id_leading_zero_bits(&(struct id){{0x80}}), 0);
    ck_assert_uint_eq(id_leading_zero_bits(&(struct id){{0, 0x2f}}), 10);
    ck_assert_uint_eq(id_leading_zero_bits(&(struct id){{0}}), 256);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_each_spelling_as_the_players_clients_do, 0,
                        COUNT_OF(spellings));
    tcase_add_test(tests, an_address_joins_revisions_only);
    tcase_add_test(tests, counts_proof_of_work);
}
