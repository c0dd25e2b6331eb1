#include "config/settings.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define KEY "7e7e9c42a91bfef19fa929e5fda1b72e0ebc1a4c1141673e2794234d86addf4e"

static struct buffer error;

static struct config *load_with(struct text text, struct config_arguments arguments)
{
    char path[] = "/tmp/sankid-config-XXXXXX";
    int file = mkstemp(path);
    ck_assert_int_eq(write(file, text.bytes, text.size), text.size);
    close(file);
    arguments.file = path;
    buffer_clear(&error);
    struct config *config = config_load(&arguments, &error);
    unlink(path);
    if (!config) {
        ck_assert(text_starts(buffer_text(&error), path));
        buffer_consume(&error, strlen(path));
    }
    return config;
}

static struct config *load(const char *text)
{
    struct config *config = load_with(text_of(text), (struct config_arguments){0});
    ck_assert_msg(config, "%s", buffer_string(&error));
    return config;
}

static void read_whole(const char *path, struct buffer *text)
{
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    for (int c; (c = getc(file)) != EOF;)
        buffer_add_char(text, (char)c);
    fclose(file);
}

START_TEST(the_example_shows_every_key_with_its_default)
{
    struct buffer example = {0};
    read_whole("config/sankid.conf", &example);
    const char *text = buffer_string(&example);
    for (const struct setting *setting = settings; setting < settings + setting_count; setting++) {
        char header[32];
        char line[128];
        snprintf(header, sizeof header, "[%s", setting->section);
        snprintf(line, sizeof line, setting->preset ? "\n;%s = %s\n" : "\n;%s = ", setting->key,
                 setting->preset);
        const char *section = strstr(text, header);
        ck_assert_msg(section && strstr(section, line), "missing:%s", line);
    }
    struct config *config = load(text);
    ck_assert_int_eq(config->relay_count, 0);
    ck_assert_str_eq(config->public_url.name, "ws://127.0.0.1:7447");
    config_destroy(config);

    for (char *mark = example.bytes; (mark = strstr(mark, "\n;"));)
        mark[1] = ' ';
    config = load(text);
    ck_assert_int_eq(config->relays[0].trusted_since, 1798761600);
    ck_assert_int_eq(config->outbox_age, 7 * 86400);
    ck_assert_int_eq(config->reference_id_count, 1);
    config_destroy(config);
    buffer_finish(&example);
}

static const char *const spellings[] = {
    "[relay.a]\nurl = ws://host:7777\nkeeps_evidence = true\n",
    "\xef\xbb\xbf[relay.a]\r\nurl = ws://host:7777\r\nkeeps_evidence = true",
    "  [ relay.a ] # ours\n\turl=ws://HOST:7777/  \n\n    keeps_evidence = Yes ; so they say\n",
    "[Relay.a]\nURL = \"ws://host:7777\" # note\nkeeps_evidence\xc2\xa0=\xc2\xa0'on'\n",
};

START_TEST(reads_a_file_however_it_was_typed)
{
    struct config *config = load(spellings[_i]);
    ck_assert_int_eq(config->relay_count, 1);
    const struct relay_config *relay = config->relays;
    ck_assert_str_eq(relay->label, "a");
    ck_assert_str_eq(relay->public_url.name, "ws://host:7777");
    ck_assert(relay->keeps_evidence && relay->publish_notices && !relay->publish_results);
    ck_assert(relay->past_tolerance == 0 && relay->trusted_since == -1);
    config_destroy(config);
}

static const char *const faults[][2] = {
    {"[feed]\n\nlisen = 1\n", ":3: lisen: unknown key in [feed]"},
    {"[feed]\nsettle = 1\n", ":2: settle: this key belongs in [judgement]"},
    {"url = ws://a\n", ":1: url: this key belongs in [relay.NAME]"},
    {"[fed]\n", ":1: unknown section [fed]"},
    {"[relay]\nurl = ws://a\n", ":1: write [relay.NAME]"},
    {"\n[relay.a]\n[feed]\n", ":2: url: [relay.a] needs one"},
    {"[relay.a] url = ws://a\n", ":1: a section's header needs a line of its own"},
    {"[relay.a]\nurl = https://a\n",
     ":2: url: expected one ws:// or wss:// URL, not \"https://a\""},
    {"[relay.a]\nurl = ws://a,ws://b\n", ":2: url: expected one"},
    {"[relay.a]\nurl = ws://a\n[relay.a]\n", ":3: [relay.a] appears twice"},
    {"[relay.a]\nurl = ws://a\n[relay.b]\nurl = ws://b\npublic_url = ws://A/\n",
     ":5: public_url: [relay.a] has the same one"},
    {"[relay.a]\nurl=ws://a\ntimestamper=" KEY "\n[relay.b]\ntimestamper=" KEY "\nurl=ws://b\n",
     ":5: timestamper: [relay.a] has the same one"},
    {"[relay.a]\nurl=ws://a\n[relay.b]\nurl=ws://b\npublic_url=ws://c\npublic_url=ws://a\n",
     ":6: public_url: [relay.a] has the same one"},
    {"[club]\nenabled=yes\n[feed]\npublic_url=ws://b\npublic_url=ws://a\n[relay.a]\nurl=ws://a\n",
     ": public_url: the built-in relay and [relay.a] have the same one"},
    {"[relay.a]\nurl=ws://a\nfollow=no\ntimestamper=" KEY "\n", ":4: timestamper: a relay with"},
    {"[club]\nextra_kinds = 1, 65536\n", ":2: extra_kinds: expected kinds from 0 to 65535"},
    {"[club]\nextra_kinds = 1-7\n", ":2: extra_kinds: expected"},
    {"[feed\nname = a\n", ":1: expected [section] or key = value"},
    {"[feed]\nname\n\nname = a\n", ":2: expected [section] or key = value"},
    {"[relay.a]\npast_tolerance = 60\n", ":2: past_tolerance: expected 1 to 5 seconds"},
    {"[judgement]\nsettle = 1\n[judgement]\nsettle = 2\n", ":4: settle: already set on line 2"},
    {"[judgement]\nsettle =\n", ":2: settle: expected a duration"},
    {"[retention]\nevidence_age = 0\n", ":2: evidence_age: expected forever"},
    {"[feed]\nlisten = 7447\n", ":2: listen: expected a numeric address"},
    {"[feed]\nlisten 7447\n", ":2: expected [section] or key = value"},
    {"[feed]\nname = caf\xe9\n", ":2: name: not UTF-8"},
    {"[feed]\rname = a\r", ":1: lines end in a bare CR"},
    {"\xff\xfe[", ":1: the file is UTF-16"},
    {"[daemon]\nstate_dir = ~/sankid\n", ":2: state_dir: expected a path"},
    {"[daemon]\nkey_file = " KEY "\n", ":2: key_file: expected a file's path"},
    {"[feed]\nlisten = " KEY "\n", ":2: listen: expected"},
};

START_TEST(names_the_line_and_key_of_a_fault)
{
    ck_assert_ptr_null(load_with(text_of(faults[_i][0]), (struct config_arguments){0}));
    ck_assert_msg(text_starts(buffer_text(&error), faults[_i][1]), "%s", buffer_string(&error));
    ck_assert_ptr_null(strstr(buffer_string(&error), KEY));
}

START_TEST(takes_a_long_line_whole_or_not_at_all)
{
    struct buffer text = {0};
    buffer_printf(&text, "[daemon]\nstate_dir = /%03000d\nkey_file = key\n", 0);
    struct config *config = load(buffer_string(&text));
    ck_assert_int_eq(strlen(config->state_dir), 3001);
    ck_assert_str_eq(config->key_file, "/tmp/key");
    config_destroy(config);
    buffer_printf(&text, "# %05000d\n", 0);
    ck_assert_ptr_null(load_with(buffer_text(&text), (struct config_arguments){0}));
    ck_assert_str_eq(buffer_string(&error), ":4: the line is longer than 4096 bytes");
    buffer_finish(&text);
}

START_TEST(the_command_line_goes_over_the_file)
{
    const char *relays[] = {"ws://A/", "wss://b", "wss://b:443"};
    struct config *config = load_with(
        text_of("[relay.a]\nurl = ws://a\npast_tolerance = 2\n[daemon]\nstate_dir = /old\n"),
        (struct config_arguments){NULL, "new", "[::1]:0", relays, COUNT_OF(relays)});
    ck_assert_ptr_nonnull(config);
    ck_assert_int_eq(config->relay_count, 2);
    ck_assert_int_eq(config->relays[0].past_tolerance, 2);
    ck_assert_str_eq(config->rules_dir, "new/rules");
    config_name_feed(config, 99);
    ck_assert_str_eq(config->public_url.name, "ws://[::1]:99");
    config_destroy(config);
}

static const struct {
    const char *text;
    bool club;
} roles[] = {
    {"", true},
    {"[relay.a]\nurl = ws://a\n", false},
    {"[relay.a]\nurl = ws://a\nfollow = false\n", true},
    {"[relay.a]\nurl = ws://a\nfollow = false\n[relay.b]\nurl = ws://b\n", false},
    {"[relay.a]\nurl = ws://a\n[club]\nenabled = true\n", true},
    {"[club]\nenabled = false\n", false},
};

START_TEST(it_is_a_club_by_default_when_it_follows_no_relay)
{
    struct config *config = load(roles[_i].text);
    ck_assert_int_eq(config->club, roles[_i].club);
    config_destroy(config);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, the_example_shows_every_key_with_its_default);
    tcase_add_loop_test(tests, reads_a_file_however_it_was_typed, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, names_the_line_and_key_of_a_fault, 0, COUNT_OF(faults));
    tcase_add_loop_test(tests, it_is_a_club_by_default_when_it_follows_no_relay, 0,
                        COUNT_OF(roles));
    tcase_add_test(tests, takes_a_long_line_whole_or_not_at_all);
    tcase_add_test(tests, the_command_line_goes_over_the_file);
}
