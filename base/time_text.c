#include "base/time_text.h"

#include <stdio.h>
#include <time.h>

struct time_text time_text(int64_t seconds)
{
    struct time_text text = {"a time out of range"};
    struct tm parts;
    if (gmtime_r(&(time_t){seconds}, &parts))
        strftime(text.text, sizeof text.text, "%F %T UTC", &parts);
    return text;
}

struct time_text duration_text(int64_t seconds)
{
    static const struct {
        int64_t seconds;
        const char *name;
    } units[] = {{86400, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}};
    struct time_text text;
    size_t i = 0;
    while (units[i].seconds > 1 && seconds < units[i].seconds)
        i++;
    int size = snprintf(text.text, sizeof text.text, "%lld %s",
                        (long long)(seconds / units[i].seconds), units[i].name);
    int rest = units[i].seconds > 1 ? (int)(seconds % units[i].seconds / units[i + 1].seconds) : 0;
    if (rest > 0)
        snprintf(text.text + size, sizeof text.text - (size_t)size, " %d %s", rest,
                 units[i + 1].name);
    return text;
}
