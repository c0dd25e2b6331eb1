#include "nostr/url.h"
#include "tests/unit/unit.h"

#include <stdio.h>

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

START_TEST(only_what_the_world_can_reach_is_public)
{
    static const char *const hosts[2][20] = {
        {"localhost", "relay", "a.localhost.", "nas.local", "r.home.arpa", "127.0.0.1", "127.1",
         "0.0.0.0:7447", "10.1.2.3", "172.31.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1",
         "[::1]", "[::]", "[fd00::1]", "[fe80::1]", "[::ffff:10.0.0.1]", "example.org/?token=1"},
        {"relay.example.org", "example.org:444/nostr", "172.32.0.1", "203.0.113.7", "[2001:db8::1]",
         "[::ffff:203.0.113.7]"}};
    for (const char *const *host = hosts[_i]; *host; host++) {
        struct relay_url url;
        char text[64];
        snprintf(text, sizeof text, "wss://%s", *host);
        ck_assert(relay_url_parse(&url, text_of(text)));
        ck_assert_msg(relay_url_is_public(&url) == _i, "%s", text);
    }
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_what_the_world_can_reach_is_public, 0, 2);
    tcase_add_loop_test(tests, spellings_of_one_relay_share_a_name, 0, COUNT_OF(names));
    tcase_add_test(tests, a_cut_or_overlong_url_is_no_other_relay);
}
