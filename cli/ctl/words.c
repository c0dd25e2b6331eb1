#include "cli/ctl/words.h"

#include "config/values.h"
#include "storage/prefixes.h"

#include <ctype.h>
#include <time.h>

/* Returns how many words it took after this one. */
static int take_option(struct link *link, const struct word_option *option, const char *word,
                       const char *following)
{
    struct text name = {word, strcspn(word, "=")};
    const char *joined = word[name.size] ? word + name.size + 1 : NULL;
    while (option && option->name && !text_is(name, option->name))
        option++;
    if (!option || !option->name || (joined && !option->value))
        link_fail(link, EXIT_USAGE, "unknown option '%s'; try --help", word);
    else if (!option->value)
        *option->given = true;
    else if (*option->value)
        link_fail(link, EXIT_USAGE, "%s is given twice", option->name);
    else if (!(*option->value = joined ? joined : following))
        link_fail(link, EXIT_USAGE, "%s needs a value", word);
    else
        return !joined;
    return 0;
}

int words_read(struct link *link, const struct command *command, const struct word_option *options,
               int least, int most)
{
    char **words = command->words;
    int count = 0;
    bool options_ended = false;
    for (int at = 0; at < command->count; at++) {
        if (options_ended || words[at][0] != '-' || !words[at][1])
            words[count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else
            at += take_option(link, options, words[at],
                              at + 1 < command->count ? words[at + 1] : NULL);
    }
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
    if (value_duration(&seconds, word) && isalpha((uint8_t)word[strlen(word) - 1]))
        return time(NULL) > seconds ? time(NULL) - seconds : 0;
    link_fail(link, EXIT_USAGE,
              "'%s' is not a time: give 2027-01-31, 2027-01-31T12:00:00Z, a Unix time, or 2h for"
              " two hours ago",
              word);
    return -1;
}
