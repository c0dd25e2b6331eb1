/* Reads dumps into a record, checking signatures on every core. */
#pragma once

#include "cli/dump_reader.h"
#include "validator/record.h"

/* Fills the reader's counts. False, after a message, when a file could not be read. */
bool verify_load(struct record *record, struct dump_reader *reader, char *const *paths,
                 size_t count);
