#include "validator/finding.h"

#include <stdarg.h>
#include <stdio.h>

void find(struct finding *finding, enum reason reason, const char *format, ...)
{
    struct finding found = {.reason = reason};
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    vsnprintf(found.message, sizeof found.message, format, arguments);
    va_end(arguments);
    *finding = found;
}

struct claim_text claim_text(const struct claim *claim)
{
    struct claim_text text;
    snprintf(text.text, sizeof text.text, "%s %d-%d", claim->status, claim->first, claim->second);
    return text;
}
