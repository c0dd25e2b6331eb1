/* A new file, written under another name, so that one with its own name is always whole. */
#pragma once

#include "cli/ctl/link.h"

#include <limits.h>

struct draft {
    const char *final_path;
    char path[PATH_MAX];
};

/*
 * Creates it empty, for its owner alone, and returns its descriptor; or -1 with the link failed.
 * A signal that ends the program removes it. There may be one at a time.
 */
int draft_create(struct draft *draft, struct link *link, const char *final_path);

/* Closes it, and gives it its name; or, if the link has failed, removes it. */
bool draft_finish(struct draft *draft, struct link *link, int file);
