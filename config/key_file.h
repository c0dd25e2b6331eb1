/* A file that holds a secret key, as an nsec or in hex. */
#pragma once

#include "nostr/keys.h"

/* NULL after appending to `error`. */
struct signer *key_file_read(const char *path, struct buffer *error);
