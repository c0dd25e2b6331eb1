/* sankictl's verbs. Each gets the words after its name and returns the exit status. */
#pragma once

#include "cli/common/exit.h"

#include <stdbool.h>

struct command {
    const char *socket; /* --socket, or NULL */
    bool json;          /* --json */
    int count;
    char **words;
};

int verb_kernel(const struct command *command);
int verb_perft(const struct command *command);
int verb_verify(const struct command *command);

/* These use the daemon, or its state. */
int verb_add_rules(const struct command *command);
int verb_backup(const struct command *command);
int verb_ban(const struct command *command);
int verb_conclusions(const struct command *command);
int verb_doctor(const struct command *command);
int verb_explain(const struct command *command);
int verb_export(const struct command *command);
int verb_import(const struct command *command);
int verb_member(const struct command *command);
int verb_nip11(const struct command *command);
int verb_distrust(const struct command *command);
int verb_recheck(const struct command *command);
int verb_relays(const struct command *command);
int verb_reload(const struct command *command);
int verb_republish(const struct command *command);
int verb_restore(const struct command *command);
int verb_rules(const struct command *command);
int verb_sessions(const struct command *command);
int verb_status(const struct command *command);
int verb_unban(const struct command *command);
int verb_games(const struct command *command);
int verb_standings(const struct command *command);
int verb_watch(const struct command *command);
