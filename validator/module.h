/* Speaks the kernel ABI to a module, and trusts nothing that comes back. */
#pragma once

#include "validator/library.h"

enum {
    /* With more Plies than this, a request holds only those that selection picks. */
    MODULE_PLIES_MAX = 1024,
    MODULE_STEP_MAX = 1 << 16
};

/* Carries one request to the module. The answer lasts until the next; `bytes` is NULL if none. */
struct module_line {
    struct text (*call)(void *context, struct text request);
    void *context;
};

/* False, with the cause in `module->fault`, unless the answer to `describe` makes sense. */
bool module_describe(struct module *module, struct module_line line);

/* After one question has failed, all that are left have too. False when out of memory. */
bool module_answer(const struct module *module, struct module_line line,
                   struct kernel_query *query);
