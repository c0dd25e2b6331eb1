/* One WebAssembly module under wasmtime, with no imports and bounded time and memory. */
#pragma once

#include "base/buffer.h"

enum {
    SANDBOX_CALL_SECONDS = 2, /* of processor time, so that a busy machine fails no call */
    SANDBOX_MEMORY_MAX = 2048 << 16,
    SANDBOX_TABLE_MAX = 1 << 16,
    SANDBOX_ANSWER_MAX = 4 << 20
};

struct sandbox;

/* Only one may exist, as it owns the processor timer. NULL after appending the cause to `fault`. */
struct sandbox *sandbox_create(struct text code, struct buffer *fault);
void sandbox_destroy(struct sandbox *sandbox);

/*
 * The answer lasts until the next call. False after appending the cause to `fault`; the next call
 * then meets a fresh instance.
 */
bool sandbox_call(struct sandbox *sandbox, struct text request, struct text *answer,
                  struct buffer *fault);
