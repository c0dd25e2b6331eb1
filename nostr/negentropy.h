/* NIP-77 for a client that claims to hold nothing, so that the relay lists every id it has. */
#pragma once

#include "base/buffer.h"

/* In hex: an empty list of ids, for all time. */
#define NEGENTROPY_OPENING "6100000200"

enum negentropy_step {
    NEGENTROPY_FAULT, /* damaged, of another version, or out of memory */
    NEGENTROPY_MORE,  /* send the reply */
    NEGENTROPY_DONE
};

/* Reads the relay's message. Appends its ids, as struct id, to `ids` and our answer to `reply`. */
enum negentropy_step negentropy_read(struct text hex, struct buffer *ids, struct buffer *reply);
