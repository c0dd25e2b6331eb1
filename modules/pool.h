/* A module and the runners that serve it: one for each thread that is calling it. */
#pragma once

#include "validator/module.h"

/* How the daemon hears of a module's work. Without one, a call waits for its answers. */
struct listener {
    void (*answered)(void *context, const struct id *session);
    void (*failed)(const struct module *module, const struct id *session, const char *why);
    void (*overruled)(const struct module *module, const struct id *session,
                      const struct question *question);
    void *context;
};

/*
 * Keeps a copy of the code, so that what runs is what was hashed, and has the module describe
 * itself. One that cannot run comes back with its `fault`. NULL when memory or descriptors ran out.
 */
struct module *pool_create(struct text code, const struct listener *listener);

/* module_answer on a free runner; `why` gets any fault. False when memory or descriptors ran out.
 */
bool pool_hear(struct module *module, struct kernel_query *query, size_t limit, char why[200]);
