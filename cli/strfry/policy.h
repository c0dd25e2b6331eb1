/* What the relay may store, so that it is a clock and keeps the evidence. */
#pragma once

#include "cli/strfry/adviser.h"
#include "cli/strfry/memory.h"
#include "cli/strfry/next.h"
#include "cli/strfry/receipts.h"
#include "nostr/keys.h"
#include "validator/admission.h"

struct policy {
    struct window window;
    bool refuses_invalid;
    struct adviser adviser;
    struct next next; /* unused while it has no command */

    struct memory memory;
    struct receipts *receipts;
    struct verifier *verifier;
    struct event event;
    struct buffer scratch;
};

/* With the first four members set and the rest zero. Finish it even after a failure. */
bool policy_init(struct policy *policy, const char *memory_path);
void policy_finish(struct policy *policy);

/* Appends the answer to one of strfry's lines, without a line break. */
void policy_answer(struct policy *policy, struct text line, struct buffer *out);
