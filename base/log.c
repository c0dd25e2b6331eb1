#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LOG_LINE_MAX = 1000
};

static atomic_int level = LOG_INFO;

void log_set_level(int priority)
{
    level = priority;
}

static bool is_control(const uint8_t *at, bool follows_c2)
{
    bool starts_c1 = at[0] == 0xc2 && at[1] < 0xa0;
    return at[0] < ' ' || at[0] == 0x7f || starts_c1 || (follows_c2 && at[0] < 0xa0);
}

void log_line(int priority, const char *format, ...)
{
    if (priority > level)
        return;
    char message[LOG_LINE_MAX];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char escaped[4 * LOG_LINE_MAX];
    size_t size = 0;
    const uint8_t *bytes = (const uint8_t *)message;
    for (size_t i = 0; bytes[i]; i++) {
        if (is_control(bytes + i, i > 0 && bytes[i - 1] == 0xc2))
            size += (size_t)sprintf(escaped + size, "\\x%02x", bytes[i]);
        else
            escaped[size++] = message[i];
    }
    const char *label = priority <= LOG_ERR       ? "error: "
                        : priority == LOG_WARNING ? "warning: "
                                                  : "";
    if (getenv("JOURNAL_STREAM"))
        fprintf(stderr, "<%d>%.*s\n", priority, (int)size, escaped);
    else
        fprintf(stderr, "sankid: %s%.*s\n", label, (int)size, escaped);
}
