/* Reads dumps into a dump, checking signatures on every core. */
#pragma once

#include "cli/ctl/dump_reader.h"
#include "validator/dump.h"

/* The reader needs only its `withheld` and `damage` set. False, after a message, when a file could
 * not be read. */
bool verify_load(struct dump *dump, struct dump_reader *reader, char *const *paths, size_t count);
