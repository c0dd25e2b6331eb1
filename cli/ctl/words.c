#include "cli/ctl/words.h"

#include "config/values.h"
#include "storage/prefixes.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <time.h>

enum {
    OPERAND = 1, /* what getopt_long returns for one, when it keeps them in order */
    OPTIONS_MAX = 16
};

static void take_option(struct link *link, const struct word_option *option)
{
    if (!option->value)
        *option->given = true;
    else if (*option->value)
        link_fail(link, EXIT_USAGE, "%s is given twice", option->name);
    else
        *option->value = optarg;
}

int words_read(struct link *link, const struct command *command, const struct word_option *options,
               int least, int most)
{
    struct option table[OPTIONS_MAX] = {0};
    for (int i = 0; options && options[i].name; i++) {
        assert(i + 1 < OPTIONS_MAX);
        table[i] = (struct option){options[i].name + strlen("--"),
                                   options[i].value ? required_argument : no_argument, NULL, 'o'};
    }
    char **words = command->words;
    char **argv = words - 1; /* the verb stands for the program's name */
    int count = 0;
    optind = 0;
    for (int found, which = 0;
         (found = getopt_long_only(command->count + 1, argv, "-:", table, &which)) != -1;) {
        if (found == OPERAND)
            words[count++] = optarg;
        else if (found == 'o' && options)
            take_option(link, &options[which]);
        else
            link_fail(link, EXIT_USAGE,
                      found == ':' ? "%s needs a value" : "unknown option '%s'; try --help",
                      argv[optind - 1]);
    }
    while (optind <= command->count)
        words[count++] = argv[optind++];
    if (count < least)
        link_fail(link, EXIT_USAGE, "an argument is missing; try --help");
    if (count > most)
        link_fail(link, EXIT_USAGE, "unexpected argument '%s'; try --help", words[most]);
    return link->status == EXIT_FINE ? count : 0;
}

void words_add_id(struct link *link, const char *member, enum nip19_type type, const char *word)
{
    struct prefix prefix;
    struct id id;
    if (!word || prefix_parse(&prefix, text_of(word)))
        link_add_string(link, member, word);
    else if (nip19_parse(&id, type, text_of(word)))
        link_add_string(link, member, id_hex(&id).text);
    else if (nip19_parse(&id, NIP19_SECRET, text_of(word)))
        link_fail(link, EXIT_USAGE, "that is a secret key; keep it to yourself");
    else
        link_fail(link, EXIT_USAGE, "'%s' is not %s", word,
                  type == NIP19_EVENT
                      ? "an event id: give hex, its first digits, a note or an nevent"
                      : "a key: give hex, its first digits, an npub or an nprofile");
}

int64_t words_time(struct link *link, const char *word)
{
    int64_t seconds = -1;
    if (!word || value_time(&seconds, word))
        return seconds;
    if (strcmp(word, "now") == 0)
        return time(NULL);
    if (value_duration(&seconds, word) && isalpha((uint8_t)word[strlen(word) - 1]))
        return time(NULL) > seconds ? time(NULL) - seconds : 0;
    link_fail(link, EXIT_USAGE,
              "'%s' is not a time: give 2027-01-31, 2027-01-31T12:00:00Z, a Unix time, or 2h for"
              " two hours ago",
              word);
    return -1;
}
