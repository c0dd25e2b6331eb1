/* Lets the daemon ask a module without waiting: questions are queued, and answers remembered. */
#pragma once

#include "modules/pool.h"

enum {
    BACKLOG_THREADS = 2,
    BACKLOG_TURN_QUESTIONS = 16,    /* then the session goes to the back of the queue */
    BACKLOG_BYTES_MAX = 32 << 20,   /* of copied Plies; past it, a session only keeps its place */
    BACKLOG_SESSIONS_KEPT = 1 << 14 /* whose answers are remembered */
};

struct backlog;

/* NULL when memory or threads ran out. */
struct backlog *backlog_create(struct module *module, const struct listener *listener);
void backlog_destroy(struct backlog *backlog); /* NULL is fine */

/* Gives the answers that are known. If some are not, the listener is told when to ask again. */
bool backlog_hear(struct backlog *backlog, struct kernel_query *query);
