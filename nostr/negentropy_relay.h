/* NIP-77 for the relay, which answers each of a client's messages and keeps no state between. */
#pragma once

#include "base/buffer.h"

struct negentropy_record {
    uint64_t created_at; /* less than UINT64_MAX */
    struct id id;
};

void negentropy_sort(struct negentropy_record *records, size_t count);

/*
 * Appends the answer, in hex, from sorted records. It stops soon after `size` digits, and the
 * client then asks for the rest. False when the message is damaged.
 */
bool negentropy_answer(const struct negentropy_record *records, size_t count, struct text hex,
                       size_t size, struct buffer *answer);
