#pragma once

#include "base/buffer.h"

enum {
    RULES_FILE_MAX = 64 << 20
};

/* Appends a whole module or manifest to `bytes`. False after appending the cause to `error`. */
bool rules_file_read(struct buffer *bytes, const char *path, struct buffer *error);
