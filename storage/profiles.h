/* What players call themselves. */
#pragma once

#include "storage/store.h"

enum {
    PROFILE_NAME_MAX = 64
};

/* UTF-8 on one line, and "" when there is none. Anyone can take any name. */
struct profile_name {
    char text[PROFILE_NAME_MAX + 1];
};

/* The `display_name`, else the `name`, in the content of a profile (kind 0), cut to fit. */
struct profile_name profile_name_read(struct text content);

struct profile_name store_profile_name(struct store *store, const struct id *pubkey);
