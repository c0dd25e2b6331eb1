/* A reason with its sentence, on the way to becoming a judgement. */
#pragma once

#include "validator/judgement.h"

struct finding {
    enum reason reason;
    char message[sizeof(((struct judgement *)0)->message)];
};

/* The arguments are ASCII, so a message that is cut short is still UTF-8. They may be its own. */
void find(struct finding *finding, enum reason reason, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Returned by value, like id_hex: "checkmate 100-0". */
struct claim_text {
    char text[64];
};

struct claim_text claim_text(const struct claim *claim);
