/* The words that follow a verb. A fault in them fails the link with EXIT_USAGE. */
#pragma once

#include "cli/ctl/link.h"
#include "nostr/nip19.h"

/* "--name VALUE" or "--name=VALUE" when `value` is set, else the switch "--name". */
struct word_option {
    const char *name;
    const char **value;
    bool *given;
};

/*
 * Takes the options, whose list ends with {0} or is NULL, and moves the other words to the front of
 * command->words. Returns how many those are.
 */
int words_read(struct link *link, const struct command *command, const struct word_option *options,
               int least, int most);

/* Adds an id or key to the request: hex, its first digits or NIP-19. NULL adds nothing. */
void words_add_id(struct link *link, const char *member, enum nip19_type type, const char *word);

/* A date, a Unix time, or a duration before now. -1 for NULL. */
int64_t words_time(struct link *link, const char *word);
