#include "config/values.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

/* Far above any real setting, and low enough that sums and milliseconds can't overflow. */
#define VALUE_MAX ((int64_t)1 << 50)

struct unit {
    const char *names[5];
    int64_t factor;
};

static bool is_one_of(const char *text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && names[i]; i++)
        if (strcasecmp(text, names[i]) == 0)
            return true;
    return false;
}

static bool scaled(int64_t *value, const char *text, const struct unit *units, size_t count)
{
    if (!isdigit((uint8_t)*text))
        return false;
    char *name;
    long long number = strtoll(text, &name, 10);
    name += strspn(name, " ");
    int64_t factor = *name == '\0';
    for (size_t i = 0; i < count; i++)
        if (is_one_of(name, units[i].names, COUNT_OF(units[i].names)))
            factor = units[i].factor;
    if (factor == 0 || number > VALUE_MAX / factor)
        return false;
    *value = number * factor;
    return true;
}

bool value_switch(bool *on, const char *text)
{
    static const char *const yes[] = {"true", "yes", "on", "1"};
    static const char *const no[] = {"false", "no", "off", "0"};
    *on = is_one_of(text, yes, COUNT_OF(yes));
    return *on || is_one_of(text, no, COUNT_OF(no));
}

bool value_count(int64_t *count, const char *text)
{
    return scaled(count, text, NULL, 0);
}

bool value_duration(int64_t *seconds, const char *text)
{
    static const struct unit units[] = {
        {{"s", "sec", "second", "seconds"}, 1}, {{"m", "min", "minute", "minutes"}, 60},
        {{"h", "hour", "hours"}, 3600},         {{"d", "day", "days"}, 86400},
        {{"w", "week", "weeks"}, 7 * 86400},    {{"y", "year", "years"}, 365 * 86400},
    };
    /* To systemd "6M" is six months, and an age of six minutes would prune far too much. */
    return !strchr(text, 'M') && scaled(seconds, text, units, COUNT_OF(units));
}

bool value_size(int64_t *bytes, const char *text)
{
    static const struct unit units[] = {
        {{"b"}, 1},
        {{"k", "kb", "kib"}, 1 << 10},
        {{"m", "mb", "mib"}, 1 << 20},
        {{"g", "gb", "gib"}, 1 << 30},
        {{"t", "tb", "tib"}, (int64_t)1 << 40},
    };
    return scaled(bytes, text, units, COUNT_OF(units));
}

bool value_time(int64_t *seconds, const char *text)
{
    static const char *const formats[] = {"%F", "%FT%T", "%F %T", "%FT%R", "%F %R"};
    static const char *const zones[] = {"", "Z", " UTC"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm date = {0};
        const char *rest = strptime(text, formats[i], &date);
        if (!rest || !is_one_of(rest, zones, COUNT_OF(zones)))
            continue;
        int day = date.tm_mday;
        *seconds = timegm(&date);
        return *seconds >= 0 && date.tm_mday == day;
    }
    /* "2027" and "20270101" are dates to whoever typed them, not moments in 1970. */
    return value_count(seconds, text) && (*seconds == 0 || *seconds >= 100000000);
}
