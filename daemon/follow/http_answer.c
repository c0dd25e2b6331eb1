#include "daemon/follow/http_answer.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

enum {
    LINE_MAX_READ = 64 /* of each line, which is enough for all that we use */
};

int64_t http_answer_time(const char *date, const char *age)
{
    struct tm time = {0};
    if (!strptime(date, " %a, %d %b %Y %T GMT", &time))
        return 0;
    int64_t made = timegm(&time);
    long cached = strtol(age, NULL, 10);
    /* The age may have been rounded up. */
    return made <= 0 ? 1 : cached > 0 && cached < INT32_MAX ? made + cached - 1 : made;
}

static void pass(struct text *text, size_t size)
{
    *text = (struct text){text->bytes + size, text->size - size};
}

static bool take_line(struct text *text, char line[LINE_MAX_READ])
{
    const char *end = memmem(text->bytes, text->size, "\r\n", 2);
    if (!end)
        return false;
    snprintf(line, LINE_MAX_READ, "%.*s", (int)(end - text->bytes), text->bytes);
    pass(text, (size_t)(end - text->bytes) + 2);
    return true;
}

static void copy_header(char value[LINE_MAX_READ], const char *line, const char *name)
{
    if (strncasecmp(line, name, strlen(name)) == 0)
        snprintf(value, LINE_MAX_READ, "%s", line + strlen(name));
}

static void join_chunks(struct text text, struct buffer *body)
{
    char line[LINE_MAX_READ];
    while (take_line(&text, line)) {
        size_t size = strtoul(line, NULL, 16);
        if (size == 0 || size > text.size)
            return;
        buffer_add(body, text.bytes, size);
        pass(&text, size);
        take_line(&text, line);
    }
}

bool http_answer_read(struct http_answer *answer, struct text text, struct buffer *body)
{
    char line[LINE_MAX_READ];
    char date[LINE_MAX_READ] = "";
    char age[LINE_MAX_READ] = "";
    char encoding[LINE_MAX_READ] = "";
    for (answer->status = 0; answer->status < 200;) {
        if (!take_line(&text, line) || strncmp(line, "HTTP/1.", 7) != 0 || !strchr(line, ' '))
            return false;
        answer->status = (int)(strtoul(strchr(line, ' '), NULL, 10) % 1000);
        while (line[0]) {
            if (!take_line(&text, line))
                return false;
            copy_header(date, line, "date:");
            copy_header(age, line, "age:");
            copy_header(encoding, line, "transfer-encoding:");
        }
    }
    answer->time = http_answer_time(date, age);
    if (strcasestr(encoding, "chunked"))
        join_chunks(text, body);
    else
        buffer_add(body, text.bytes, text.size);
    return true;
}
