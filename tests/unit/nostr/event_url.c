#include "nostr/url.h"
#include "tests/unit/unit.h"

static const char *const names[][2] = {
    {"ws://Host", "ws://host"},
    {"WSS://Relay.Example.org:443//", "wss://relay.example.org"},
    {"ws://host:443/Path/", "ws://host:443/Path"},
    {"ws://[::1]:80/", "ws://[::1]"},
    {"wss://host?key=1", "wss://host/?key=1"},
    {"https://host", NULL},
    {"ws://", NULL},
    {"ws://user@host", NULL},
    {"ws://host:1@other", NULL},
    {"ws://host:0", NULL},
    {"ws://host:65536", NULL},
    {"ws://host:", NULL},
    {"ws://[::1", NULL},
    {"ws://host/#part", NULL},
    {"ws://host/a b", NULL},
    {"ws://hôte", NULL},
};

START_TEST(spellings_of_one_relay_share_a_name)
{
    struct relay_url url;
    ck_assert_int_eq(relay_url_parse(&url, text_of(names[_i][0])), names[_i][1] != NULL);
    if (names[_i][1])
        ck_assert_str_eq(url.name, names[_i][1]);
}

START_TEST(a_cut_or_overlong_url_is_no_other_relay)
{
    struct relay_url url;
    char text[2 * RELAY_URL_MAX] = "ws://host/";
    ck_assert(!relay_url_parse(&url, (struct text){text, 12}));
    memset(text + 10, '/', sizeof text - 10);
    ck_assert(!relay_url_parse(&url, (struct text){text, sizeof text}));
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, spellings_of_one_relay_share_a_name, 0, COUNT_OF(names));
    tcase_add_test(tests, a_cut_or_overlong_url_is_no_other_relay);
}
