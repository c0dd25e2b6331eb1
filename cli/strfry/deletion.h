/* Requests to delete (NIP-09), which may take anything but evidence. */
#pragma once

#include "cli/strfry/adviser.h"
#include "cli/strfry/memory.h"

/* The refusal, or NULL when the deletion cannot touch evidence, now or later. */
const char *deletion_screen(const struct event *deletion, struct memory *memory,
                            struct adviser *adviser, int64_t now);
