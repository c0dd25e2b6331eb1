/* sankictl's verbs. Each gets the words after its name and returns the exit status. */
#pragma once

#include "cli/exit.h"

#include <stdbool.h>

struct invocation {
    const char *socket; /* --socket, or NULL */
    bool json;          /* --json */
    int count;
    char **words;
};

int verb_kernel(const struct invocation *invocation);
int verb_perft(const struct invocation *invocation);
int verb_verify(const struct invocation *invocation);

/* These ask the daemon. */
int verb_backup(const struct invocation *invocation);
int verb_ban(const struct invocation *invocation);
int verb_conclusions(const struct invocation *invocation);
int verb_explain(const struct invocation *invocation);
int verb_export(const struct invocation *invocation);
int verb_import(const struct invocation *invocation);
int verb_recheck(const struct invocation *invocation);
int verb_relays(const struct invocation *invocation);
int verb_reload(const struct invocation *invocation);
int verb_rules(const struct invocation *invocation);
int verb_sessions(const struct invocation *invocation);
int verb_status(const struct invocation *invocation);
int verb_unban(const struct invocation *invocation);
int verb_watch(const struct invocation *invocation);
