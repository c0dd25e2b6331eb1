#include "nostr/client_message.h"
#include "tests/unit/unit.h"

#define ZEROS "00000000000000000000000000000000000000000000000000000000000000"
#define SIXTY_FOUR "ab" ZEROS

static const struct {
    const char *text;
    enum client_verb verb;
    const char *name, *error; /* part of it */
} messages[] = {
    {" [ \"REQ\" , \"a\\n\" , {} , {\"since\":null} ] ", CLIENT_REQ, "a\n", NULL},
    {"[\"COUNT\",\"" SIXTY_FOUR "\",{}]", CLIENT_COUNT, SIXTY_FOUR, NULL},
    {"[\"REQ\",\"éé" ZEROS "\",{}]", CLIENT_REQ, "éé" ZEROS, NULL},
    {"[\"CLOSE\",\"a\"]", CLIENT_CLOSE, "a", NULL},
    {"", CLIENT_UNKNOWN, NULL, "a message is an array"},
    {"[]", CLIENT_UNKNOWN, NULL, "a message is an array"},
    {"[\"PING\",\"a\"]", CLIENT_UNKNOWN, NULL, "a message is an array"},
    {"[\"NEG-OPEN\",\"a\"]", CLIENT_NEG_OPEN, "a", "must come last"},
    {"[\"NEG-MSG\",\"a\",\"61\",1]", CLIENT_NEG_MSG, "a", "must come last"},
    {"[\"EVENT\"]", CLIENT_EVENT, NULL, "nothing after"},
    {"[\"EVENT\",{\"kind\":70000,\"id\":\"x\"}]", CLIENT_EVENT, "x", "65535"},
    {"[\"EVENT\",{\"id\":\"" SIXTY_FOUR "\",\"content\":\"cut", CLIENT_EVENT, SIXTY_FOUR, ""},
    {"[\"CLOSE\",\"a\",1]", CLIENT_CLOSE, "a", "only a subscription id"},
    {"[\"REQ\",\"\",{}]", CLIENT_REQ, "", "1 to 64"},
    {"[\"REQ\",\"x" SIXTY_FOUR "\",{}]", CLIENT_REQ, "x" SIXTY_FOUR, "1 to 64"},
    {"[\"REQ\",\"a\"]", CLIENT_REQ, "a", "needs a filter"},
    {"[\"REQ\",\"a\",{}]x", CLIENT_REQ, "a", ""},
    {"[\"REQ\",\"a\",[{}]]", CLIENT_REQ, "a", ""},
    {"[\"REQ\",\"a\",{\"ids\":[\"ab\"]}]", CLIENT_REQ, "a", "64 hex digits"},
    {"[\"REQ\",\"a\",{\"limit\":-1}]", CLIENT_REQ, "a", ""},
    {"[\"REQ\",\"a\",{\"search\":\"x\"}]", CLIENT_REQ, "a", "a filter has only"},
    {"[\"REQ\",\"a\",{\"#step\":[\"1\"]}]", CLIENT_REQ, "a", "one letter"},
    {"[\"REQ\",\"a\",{\"#1\":[\"1\"]}]", CLIENT_REQ, "a", "one letter"},
    {"[\"REQ\",\"a\",{\"#e\":[],\"#e\":[]}]", CLIENT_REQ, "a", "twice"},
    {"[\"REQ\",\"a\",{\"since\":1,\"since\":2}]", CLIENT_REQ, "a", "twice"},
    {"[\"REQ\",\"a\",{\"#a\":[],\"#b\":[],\"#c\":[],\"#d\":[],\"#e\":[],\"#f\":[],\"#g\":[],"
     "\"#h\":[],\"#i\":[]}]",
     CLIENT_REQ, "a", "at most 8"},
};

START_TEST(reads_what_a_reply_needs_even_from_a_faulty_message)
{
    struct client_message message = {0};
    const char *error = messages[_i].error;
    ck_assert(client_message_read(&message, text_of(messages[_i].text)) == !error);
    ck_assert_int_eq(message.verb, messages[_i].verb);
    ck_assert(messages[_i].name ? message.name.bytes && text_is(message.name, messages[_i].name)
                                : !message.name.bytes);
    ck_assert_msg(!error || strstr(message.error, error), "%s", message.error);
    client_message_finish(&message);
}

START_TEST(takes_as_many_filters_as_it_says)
{
    struct client_message message = {0};
    struct buffer text = {0};
    buffer_add_string(&text, "[\"REQ\",\"a\"]");
    for (int count = 1; count <= FILTERS_MAX + 1; count++) {
        text.size--;
        buffer_add_string(&text, ",{\"kinds\":[1]}]");
        ck_assert(client_message_read(&message, buffer_text(&text)) == (count <= FILTERS_MAX));
    }
    buffer_finish(&text);
    client_message_finish(&message);
}

static const struct {
    const char *filter;
    bool matches;
} filters[] = {
    {"{}", true},
    {"{\"limit\":0,\"ids\":null}", true},
    {"{\"ids\":[\"AB" ZEROS "\"],\"authors\":[\"00" ZEROS "\"]}", true},
    {"{\"authors\":[\"" SIXTY_FOUR "\"]}", false},
    {"{\"ids\":[]}", false},
    {"{\"kinds\":[9,7,7,1]}", true},
    {"{\"kinds\":[65543]}", false},
    {"{\"since\":50,\"until\":50}", true},
    {"{\"since\":51}", false},
    {"{\"until\":49}", false},
    {"{\"#e\":[\"y\",\"\\u0078\"],\"#P\":[\"\"]}", true},
    {"{\"#e\":[\"x\"],\"#p\":[\"\"]}", false},
    {"{\"#e\":[\"hint\"]}", false},
    {"{\"#e\":[\"x\\u0000\"]}", false},
    {"{\"#t\":[\"\"]}", false},
    {"{\"#s\":[\"1\"]}", false},
};

START_TEST(matches_as_nip_01_says)
{
    struct event event = {.id = {{0xab}}, .kind = 7, .created_at = 50};
    event_begin(&event);
    event_add_tag(&event, "e", "x", "hint", NULL);
    event_add_tag(&event, "P", "", NULL);
    event_add_tag(&event, "t", NULL);
    event_add_tag(&event, "step", "1", NULL);
    ck_assert(event_end(&event, text_of("")));

    struct filter filter;
    struct json json = json_of(text_of(filters[_i].filter));
    ck_assert(filter_read(&filter, &json));
    ck_assert(filter_matches(&filter, &event) == filters[_i].matches);
    filter_finish(&filter);
    event_finish(&event);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_what_a_reply_needs_even_from_a_faulty_message, 0,
                        COUNT_OF(messages));
    tcase_add_test(tests, takes_as_many_filters_as_it_says);
    tcase_add_loop_test(tests, matches_as_nip_01_says, 0, COUNT_OF(filters));
}
