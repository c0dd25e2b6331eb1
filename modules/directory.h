/* Adds rule systems from files to a library. Each call is false after appending to `error`. */
#pragma once

#include "modules/host.h"

/*
 * Every module and manifest in the directory (or the one file), known by its content and not by its
 * name. A module that cannot run is held with its fault. `wakeup` may be NULL.
 */
bool rules_read_directory(struct library *library, const char *path,
                          const struct module_wakeup *wakeup, struct buffer *error);

/* Has one module judge in place of the reference rules, and wherever a Rule System names it. */
bool rules_substitute(struct library *library, const char *path, struct buffer *error);
