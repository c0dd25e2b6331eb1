#include "cli/ctl/terminal.h"

#include "base/clock.h"

#include <stdarg.h>
#include <time.h>
#include <unistd.h>

enum {
    SAID_MAX = 8192,
    PROGRESS_INTERVAL_MS = 100
};

static bool progress_shown;

/* The size of the control or bidirectional override that starts the text, or 0. */
static size_t control_at(const uint8_t *at, size_t size, unsigned *code)
{
    *code = at[0];
    if (*code < ' ' || *code == 0x7f)
        return 1;
    if (*code == 0xc2 && size >= 2 && (*code = at[1]) < 0xa0)
        return 2;
    if (at[0] != 0xe2 || size < 3)
        return 0;
    *code = 0x2000U | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
    return (*code >= 0x2028 && *code <= 0x202e) || (*code >= 0x2066 && *code <= 0x2069) ? 3 : 0;
}

static bool is_plain(struct text text)
{
    uint8_t odd = 0;
    for (size_t i = 0; i < text.size; i++)
        odd |= (uint8_t)(text.bytes[i] - ' ') >= 0x7f - ' ';
    return !odd;
}

void print_line(FILE *stream, struct text text)
{
    if (progress_shown && (stream == stderr || isatty(fileno(stream)))) {
        fputs("\r\033[K", stderr);
        progress_shown = false;
    }
    size_t written = 0;
    for (size_t at = is_plain(text) ? text.size : 0; at < text.size;) {
        unsigned code;
        size_t size = control_at((const uint8_t *)text.bytes + at, text.size - at, &code);
        if (size > 0) {
            fwrite(text.bytes + written, 1, at - written, stream);
            fprintf(stream, "\\u%04x", code);
            written = at + size;
        }
        at += size > 0 ? size : 1;
    }
    fwrite(text.bytes + written, 1, text.size - written, stream);
    fputc('\n', stream);
}

void say(FILE *stream, const char *format, ...)
{
    char line[SAID_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    struct text text = text_of(line);
    while (text.size > 0 && line[text.size - 1] == ' ')
        text.size--;
    print_line(stream, text);
}

void say_field(const char *label, const char *format, ...)
{
    char value[SAID_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    say(stdout, "%-12s%s", label, value);
}

void show_progress(const char *format, ...)
{
    static int64_t shown_ms;
    int64_t now_ms = clock_now().monotonic_ms;
    if (now_ms - shown_ms < PROGRESS_INTERVAL_MS || !isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("\r\033[K", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    shown_ms = now_ms;
    progress_shown = true;
}

const cJSON *item_at(const cJSON *object, const char *path)
{
    char name[32];
    int size = (int)strcspn(path, ".");
    snprintf(name, sizeof name, "%.*s", size, path);
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);
    return path[size] ? item_at(item, path + size + 1) : cJSON_IsNull(item) ? NULL : item;
}

const char *string_at(const cJSON *object, const char *path)
{
    const char *string = cJSON_GetStringValue(item_at(object, path));
    return string ? string : "";
}

long long number_at(const cJSON *object, const char *path)
{
    double number = cJSON_GetNumberValue(item_at(object, path));
    return number >= 0x1p63 ? INT64_MAX : number >= 0 ? (long long)number : -1;
}

struct spelling spell_time(long long unix_time)
{
    struct spelling spelling = {"-"};
    struct tm date;
    if (unix_time >= 0 && gmtime_r(&(time_t){unix_time}, &date))
        strftime(spelling.text, sizeof spelling.text, "%FT%TZ", &date);
    return spelling;
}

struct spelling spell_duration(long long seconds)
{
    struct spelling spelling = {"-"};
    if (seconds >= 86400)
        snprintf(spelling.text, sizeof spelling.text, "%lldd %lldh", seconds / 86400,
                 seconds / 3600 % 24);
    else if (seconds >= 0)
        snprintf(spelling.text, sizeof spelling.text, "%lld:%02lld:%02lld", seconds / 3600,
                 seconds / 60 % 60, seconds % 60);
    return spelling;
}

struct spelling spell_size(long long bytes)
{
    struct spelling spelling = {"-"};
    int unit = 1;
    while (unit < 4 && bytes >> 10 * (unit + 1) > 0)
        unit++;
    if (bytes >= 0)
        snprintf(spelling.text, sizeof spelling.text, "%.1f %ciB",
                 (double)bytes / (double)(1LL << 10 * unit), " KMGT"[unit]);
    return spelling;
}

struct spelling spell_verdict(const cJSON *verdict)
{
    struct spelling spelling = {"-"};
    if (item_at(verdict, "status"))
        snprintf(spelling.text, sizeof spelling.text, "%.32s %d-%d", string_at(verdict, "status"),
                 (int)number_at(verdict, "result.first"), (int)number_at(verdict, "result.second"));
    return spelling;
}

struct npub spell_key(const char *hex)
{
    struct id pubkey = {0};
    return hex && id_parse(&pubkey, text_of(hex)) ? nip19_npub(&pubkey) : (struct npub){"?"};
}
