/* An operator's rule system on disk: a manifest, with its GGN documents in the same directory. */
#pragma once

#include "validator/library.h"

/*
 * The documents are found by digest, whatever their names. Returns NULL with the cause in `error`,
 * which doesn't repeat the path. Free the result with sanki_rules_free. Unless `library` is NULL,
 * it is given a copy of each file used.
 */
struct sanki_rules *rule_files_load(const char *manifest_path, struct library *library,
                                    char error[SANKI_ERROR_SIZE]);
