#include "daemon/follow/complaints.h"

#include "base/log.h"
#include "daemon/follow/bounds.h"

#include <stdio.h>

enum {
    QUOTE_MAX = 120,
    LOG_INTERVAL = 10000,
    REPEAT_LOG_INTERVAL = 600000
};

/* At most QUOTE_MAX bytes, and no part of a character. */
static int quotable(struct text said)
{
    size_t size = said.size < QUOTE_MAX ? said.size : QUOTE_MAX;
    while (size > 0 && size < said.size && ((uint8_t)said.bytes[size] & 0xc0) == 0x80)
        size--;
    return (int)size;
}

static bool stands(const struct hindering_complaint *complaint, int64_t now)
{
    return complaint->text[0] && now - complaint->last_ms < PROBLEM_LIFE;
}

void complain(struct complaints *complaints, enum hindrance hindrance, const char *what,
              struct text said)
{
    int64_t now = complaints->timers->now.monotonic_ms;
    char text[COMPLAINT_MAX];
    snprintf(text, sizeof text, "%s%s%.*s", what, said.size ? ": " : "", quotable(said),
             said.bytes);
    int64_t quiet = strcmp(text, complaints->last) == 0 ? REPEAT_LOG_INTERVAL : LOG_INTERVAL;
    if (!complaints->last[0] || now - complaints->logged_ms >= quiet) {
        log_line(LOG_WARNING, "%s: %s", complaints->url, text);
        complaints->logged_ms = now;
    }
    memcpy(complaints->last, text, sizeof text);
    if (hindrance == HINDERS_NOTHING)
        return;
    struct hindering_complaint *standing = &complaints->standing[hindrance];
    if (!stands(standing, now))
        standing->first_ms = now;
    standing->last_ms = now;
    memcpy(standing->text, text, sizeof text);
}

void complaints_withdraw(struct complaints *complaints, enum hindrance hindrance)
{
    if (hindrance != HINDERS_NOTHING)
        complaints->standing[hindrance].text[0] = '\0';
}

const char *complaints_problem(const struct complaints *complaints)
{
    int64_t now = complaints->timers->now.monotonic_ms;
    for (size_t i = 0; i < HINDERS_NOTHING; i++) {
        const struct hindering_complaint *standing = &complaints->standing[i];
        if (stands(standing, now) && now - standing->first_ms >= PROBLEM_AGE_MIN)
            return standing->text;
    }
    return "";
}
