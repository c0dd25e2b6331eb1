/* The operator's own plugin, run as strfry would run it. */
#pragma once

#include "cli/strfry/channel.h"
#include "cli/strfry/input.h"

#include <signal.h>

enum {
    ANSWER_MAX = 8192 /* strfry's limit, the line break included */
};

/* Set the first two members, and zero the rest. The command starts with the first request. */
struct next {
    const char *command;
    int64_t deadline_ms;

    struct channel channel;
    volatile sig_atomic_t process; /* leads its own group; 0 when none runs */
};

/* False when it crashed, stalled or answered wrongly; it is then stopped, to be started anew. */
bool next_ask(struct next *next, const struct plugin_input *input, struct text *answer);

/* Asks it to end, and does not wait. Safe in a signal handler. */
void next_dismiss(const struct next *next);
void next_finish(struct next *next);
