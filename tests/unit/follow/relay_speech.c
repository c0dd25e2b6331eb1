/* The readers of what a relay says: its messages, NIP-11 and NIP-77. */
#include "nostr/negentropy.h"
#include "nostr/relay_message.h"
#include "tests/unit/unit.h"
#include "validator/clock_policy.h"

#define ID "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"
#define EVENT(tags)                                                                                \
    "{\"id\":\"" ID "\",\"pubkey\":\"" ID "\",\"kind\":1,\"created_at\":7,\"tags\":" tags          \
    ",\"content\":\"\",\"sig\":\"" ID ID "\"}"

static const struct {
    const char *text;
    enum relay_verb verb;
    const char *subject, *said;
} messages[] = {
    {"[\"EVENT\",\"1\"," EVENT("[]") "]", RELAY_EVENT, "1", ""},
    {" [ \"EVENT\" , \"1\" , " EVENT("[]") " , 5 ]\n", RELAY_EVENT, "1", ""},
    {"[\"EVENT\",\"1\"," EVENT("[[1]]") "]", RELAY_BAD_EVENT, "1", ""},
    {"[\"EVENT\",\"1\"," EVENT("[[\"\\ud800\"]]") "]", RELAY_BAD_EVENT, "1", ""},
    {"[\"EVENT\",\"1\",null]", RELAY_BAD_EVENT, "1", ""},
    {"[\"EVENT\",\"1\"," EVENT("[]"), RELAY_UNREADABLE, "1", ""},
    {"[\"EVENT\",\"1\",{\"id\":\"00", RELAY_UNREADABLE, "1", ""},
    {"[\"EVENT\",\"1\"]", RELAY_UNREADABLE, "1", ""},
    {"[\"EOSE\",\"1\"]", RELAY_EOSE, "1", ""},
    {"[\"EOSE\",\"1\"] x", RELAY_UNREADABLE, "1", ""},
    {"[\"EOSE\",1]", RELAY_UNREADABLE, "", ""},
    {"[\"CLOSED\",\"1\"]", RELAY_CLOSED, "1", ""},
    {"[\"CLOSED\",\"1\",\"why\"]", RELAY_CLOSED, "1", "why"},
    {"[\"OK\",\"a\",true]", RELAY_OK, "a", ""},
    {"[\"OK\",\"a\",false,null]", RELAY_OK, "a", ""},
    {"[\"OK\",\"a\",\"true\",\"\"]", RELAY_UNREADABLE, "a", ""},
    {"[\"NOTICE\",\"hello\"]", RELAY_NOTICE, "", "hello"},
    {"[\"AUTH\",\"c\"]", RELAY_AUTH, "", "c"},
    {"[\"NEG-MSG\",\"1\",\"61\"]", RELAY_NEG_MSG, "1", "61"},
    {"[\"NEG-ERR\",\"1\",\"blocked: big\",9]", RELAY_NEG_ERR, "1", "blocked: big"},
    {"[\"COUNT\",\"1\",{}]", RELAY_COUNT, "1", ""},
    {"[\"HELLO\",\"1\",{}]", RELAY_OTHER, "", ""},
    {"[]", RELAY_UNREADABLE, "", ""},
    {"", RELAY_UNREADABLE, "", ""},
};

START_TEST(messages_are_told_apart)
{
    struct event event = {0};
    struct relay_message message = relay_message_read(text_of(messages[_i].text), &event);
    ck_assert_int_eq(message.verb, messages[_i].verb);
    ck_assert(text_is(message.subject, messages[_i].subject));
    ck_assert(text_is(message.text.raw, messages[_i].said));
    event_finish(&event);
}

START_TEST(what_is_no_event_may_still_have_a_date)
{
    struct event event = {0};
    struct relay_message message = relay_message_read(
        text_of("[\"EVENT\",\"1\",{\"id\":\"0x1\",\"tags\":[[[1]]],\"created_at\":9}]"), &event);
    ck_assert(message.verb == RELAY_BAD_EVENT && message.dated && message.created_at == 9);
    event_finish(&event);
}

static const struct {
    const char *text;
    bool finish, more;
} hints[] = {
    {"[\"EOSE\",\"a\"]", false, false},
    {"[\"EOSE\",\"a\",[7,\"other\",\"finish\"]]", true, false},
    {"[\"EOSE\",\"a\",[\"finish\",\"more\"]]", false, true},
    {"[\"EOSE\",\"a\",\"finish\"]", false, false},
};

START_TEST(an_eose_may_carry_hints)
{
    struct relay_message message = relay_message_read(text_of(hints[_i].text), NULL);
    ck_assert_int_eq(message.verb, RELAY_EOSE);
    ck_assert(message.finish == hints[_i].finish && message.more == hints[_i].more);
}

#define LIMITS(members) "{\"limitation\":{" members "}}"
#define LOWER "\"created_at_lower_limit\":"
#define SANKID(members) "{\"limitation\":{" LOWER "1},\"sankid\":{" members "}}"
#define WINDOW ",\"created_at_window_kinds\":"

static const struct {
    const char *text;
    int64_t tolerance;
    bool keeps;
    int64_t since;
} documents[] = {
    {LIMITS(LOWER "1"), 1, false, 0},
    {"\xef\xbb\xbf" LIMITS(LOWER "5"), 5, false, 0},
    {LIMITS(LOWER "6"), 0, false, 0},
    {LIMITS(LOWER "0"), 0, false, 0},
    {LIMITS(LOWER "-1"), 0, false, 0},
    {LIMITS(LOWER "\"1\""), 0, false, 0},
    {LIMITS(LOWER "1.5"), 0, false, 0},
    {LIMITS(LOWER "1" WINDOW "[3418,3420,3422,3423,3425]"), 1, false, 0},
    {LIMITS(LOWER "1" WINDOW "[3420,3422,3425]"), 0, false, 0},
    {LIMITS(LOWER "1" WINDOW "[]"), 0, false, 0},
    {LIMITS(LOWER "1" WINDOW "null"), 1, false, 0},
    {LIMITS(LOWER "1") "x", 0, false, 0},
    {"{\"limitation\":[],\"supported_nips\":[1,11,\"EE\",90]}", 0, false, 0},
    {"{\"supported_nips\":[]}", 0, false, 0},
    {SANKID("\"keeps_evidence\":true,\"clock_since\":7"), 1, true, 7},
    {SANKID("\"keeps_evidence\":true,\"clock_since\":-7"), 1, true, 0},
    {SANKID("\"keeps_evidence\":\"true\",\"clock_since\":7"), 1, false, 0},
    {"{\"sankid\":{\"keeps_evidence\":true,\"clock_since\":7}}", 0, true, 0},
    {"{\"sankid\":{\"keeps_evidence\":true}", 0, false, 0},
    {"", 0, false, 0},
};

START_TEST(only_pairs_of_times_in_order_are_outages)
{
    struct nip11 nip11;
    nip11_read(&nip11, text_of(SANKID("\"outages_until\":90,\"outages\":[[70,80],[9,8],[5],"
                                      "[-1,2],[1,18446744073709551615],\"x\",[3,3]]")));
    ck_assert(nip11.outages_until == 90 && nip11.outage_count == 2);
    ck_assert(nip11.outages[0].from == 70 && nip11.outages[0].until == 80);
    ck_assert(nip11.outages[1].from == 3 && nip11.outages[1].until == 3);
}

START_TEST(a_document_makes_a_clock_or_a_keeper)
{
    struct nip11 nip11;
    nip11_read(&nip11, text_of(documents[_i].text));
    ck_assert_int_eq(advertised_by(&nip11).tolerance, documents[_i].tolerance);
    ck_assert_int_eq(advertised_by(&nip11).keeps_evidence, documents[_i].keeps);
    ck_assert_int_eq(advertised_by(&nip11).since, documents[_i].since);
    ck_assert_int_eq(advertised_by(&nip11).names_start, documents[_i].since > 0);
}

static const struct {
    const char *hex;
    enum negentropy_step step;
    size_t ids;
    const char *reply;
} lists[] = {
    {"61", NEGENTROPY_DONE, 0, NULL},
    {"6100000202" ID ID, NEGENTROPY_DONE, 2, NULL},
    {"61810001ab0201" ID "00000100000000000000000000000000000000", NEGENTROPY_MORE, 1,
     "61810001ab0000000200"},
    {"6100000202" ID, NEGENTROPY_FAULT, 1, NULL},
    {"62", NEGENTROPY_FAULT, 0, NULL},
    {"61000003", NEGENTROPY_FAULT, 0, NULL},
    {"610021" ID "0000", NEGENTROPY_FAULT, 0, NULL},
    {"61ffffffffffffffffffff7f0000", NEGENTROPY_FAULT, 0, NULL},
    {"610", NEGENTROPY_FAULT, 0, NULL},
};

START_TEST(listed_ids_are_taken_and_fingerprints_asked_about)
{
    struct buffer ids = {0};
    struct buffer reply = {0};
    ck_assert_int_eq(negentropy_read(text_of(lists[_i].hex), &ids, &reply), lists[_i].step);
    ck_assert_uint_eq(ids.size, lists[_i].ids * sizeof(struct id));
    ck_assert(!lists[_i].reply || text_is(buffer_text(&reply), lists[_i].reply));
    buffer_finish(&ids);
    buffer_finish(&reply);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, messages_are_told_apart, 0, COUNT_OF(messages));
    tcase_add_loop_test(tests, an_eose_may_carry_hints, 0, COUNT_OF(hints));
    tcase_add_test(tests, what_is_no_event_may_still_have_a_date);
    tcase_add_test(tests, only_pairs_of_times_in_order_are_outages);
    tcase_add_loop_test(tests, a_document_makes_a_clock_or_a_keeper, 0, COUNT_OF(documents));
    tcase_add_loop_test(tests, listed_ids_are_taken_and_fingerprints_asked_about, 0,
                        COUNT_OF(lists));
}
