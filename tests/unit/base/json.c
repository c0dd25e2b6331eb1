#include "base/json.h"
#include "base/buffer.h"
#include "tests/unit/unit.h"

static bool is_json(const char *text)
{
    struct json json = json_of(text_of(text));
    return json_skip(&json, 4) && json_end(&json);
}

static const char *const well_formed[] = {
    "0",
    "-0.5e+7",
    " [ ] ",
    "{}",
    "{\"a\":[1,{\"b\":null}],\"c\":true}",
    "\"\\ud83d\\ude00\"",
    "\"\xf0\x9f\x98\x80\x7f\"",
    "[[[[]]]]",
};

static const char *const ill_formed[] = {
    "",
    "01",
    "1.",
    "-",
    "1e",
    "[1,]",
    "[,1]",
    "{\"a\":1,}",
    "{\"a\"}",
    "{1:2}",
    "[1 2]",
    "[1}",
    "nul",
    "truth",
    "1 1",
    "\"a",
    "\"\n\"",
    "\"\\x\"",
    "\"\\u12\"",
    "\"\\ud83d\"",
    "\"\\ude00\"",
    "\"\\ud83d\\u0041\"",
    "\"\xc0\x80\"",
    "\"\xed\xa0\x80\"",
    "\"\xf4\x90\x80\x80\"",
    "\"\xe2\x82\"",
    "\xef\xbb\xbf{}",
    "[[[[[]]]]]",
};

START_TEST(accepts_json)
{
    ck_assert_msg(is_json(well_formed[_i]), "%s", well_formed[_i]);
}

START_TEST(refuses_what_is_not_json)
{
    ck_assert_msg(!is_json(ill_formed[_i]), "%s", ill_formed[_i]);
}

START_TEST(reads_whole_numbers_exactly)
{
    uint64_t value;
    struct json json = json_of(text_of("18446744073709551615"));
    ck_assert(json_uint(&json, &value) && value == UINT64_MAX);
    const char *refused[] = {"18446744073709551616", "-0", "1.0", "1e3", "00", "\"1\"", ""};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        json = json_of(text_of(refused[i]));
        ck_assert_msg(!json_uint(&json, &value) && json.error, "%s", refused[i]);
    }
}

START_TEST(every_ascii_byte_survives_writing_and_reading_at_every_offset)
{
    struct buffer written = {0};
    for (int c = 0; c < 0x80; c++) {
        for (size_t at = 0; at < 20; at++) {
            char original[] = "abcdefghijklmnopqrst\xc3\xa9";
            char read[64];
            struct text text = {original, sizeof original - 1};
            struct json_string string;
            original[at] = (char)c;
            buffer_clear(&written);
            buffer_add_json_string(&written, text);
            struct json json = json_of(buffer_text(&written));
            ck_assert(json_string(&json, &string) && json_end(&json));
            ck_assert(text_equal((struct text){read, json_unescape(read, string)}, text));
        }
    }
    buffer_finish(&written);
}

START_TEST(an_escaped_key_equals_its_plain_spelling)
{
    struct json json = json_of(text_of("{\"\\u0069d\":1}"));
    struct json_string key;
    ck_assert(json_object(&json, &key) && json_string_is(key, "id") && !json_string_is(key, "i"));
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, accepts_json, 0, COUNT_OF(well_formed));
    tcase_add_loop_test(tests, refuses_what_is_not_json, 0, COUNT_OF(ill_formed));
    tcase_add_test(tests, reads_whole_numbers_exactly);
    tcase_add_test(tests, every_ascii_byte_survives_writing_and_reading_at_every_offset);
    tcase_add_test(tests, an_escaped_key_equals_its_plain_spelling);
}
