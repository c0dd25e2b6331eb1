/* The file's syntax is inih's. This adds line numbers, and the checks that span keys. */
#include "config/settings.h"

#include "base/json.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum {
    CONFIG_LINE_MAX = 4096,
    CONFIG_LINES_MAX = 10000,
    RELAYS_MAX = 64,
    LABEL_MAX = 32,
    SETTINGS_MAX = 64
};

#define NO_SYNTAX "expected [section] or key = value"

struct reader {
    struct config *config;
    const char *path;
    FILE *file;
    struct buffer *error;
    bool failed;
    int line;

    char text[CONFIG_LINE_MAX + 1]; /* the line, without its indentation and comment */
    const char *handed;             /* inih's copy of its start, until inih finds a pair there */
    bool header_read, announcing;
    const char *section; /* as the table of settings spells it; NULL before the first */
    int section_line;
    struct relay_config *relay;
    int set_on[SETTINGS_MAX]; /* the line that gave each setting, or 0 */
};

__attribute__((format(printf, 3, 4))) static bool refuse(struct reader *reader, int line,
                                                         const char *format, ...)
{
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!reader->failed)
        buffer_printf(reader->error, "%s:%d: %s", reader->path, line, message);
    reader->failed = true;
    return false;
}

/* False at the end of the file, or after a fault. */
static bool read_line(struct reader *reader)
{
    char *line = reader->text;
    int size = 0;
    int c;
    reader->line++;
    while (!reader->failed && (c = getc(reader->file)) != '\n') {
        if (c == EOF && ferror(reader->file))
            refuse(reader, reader->line, "%s", strerror(errno));
        else if (c == EOF && size == 0)
            return false;
        else if (c == EOF)
            break;
        else if (c == '\0' || (size == 0 && c >= 0xfe))
            refuse(reader, reader->line, "the file is UTF-16 or binary; save it as UTF-8");
        else if (size > 0 && line[size - 1] == '\r' && c != '\r')
            refuse(reader, reader->line, "lines end in a bare CR; save the file with LF or CRLF");
        else if ((c < ' ' && c != '\t' && c != '\r') || c == 0x7f)
            refuse(reader, reader->line, "a control character (0x%02x); is this a text file?", c);
        else if (size == CONFIG_LINE_MAX)
            refuse(reader, reader->line, "the line is longer than %d bytes", size);
        else
            line[size++] = (char)c;
        /* A byte-order mark, or a no-break space that came with text from a web page. */
        if (text_is((struct text){line, (size_t)size}, BYTE_ORDER_MARK))
            size = 0;
        if (size >= 2 && memcmp(line + size - 2, "\xc2\xa0", 2) == 0)
            line[--size - 1] = ' ';
    }
    line[size] = '\0';
    if (reader->line > CONFIG_LINES_MAX)
        refuse(reader, reader->line, "the file has more than %d lines", CONFIG_LINES_MAX);
    return !reader->failed;
}

static void strip(char *line)
{
    const char *start = line + strspn(line, " \t");
    size_t size = 0;
    while (start[size] &&
           !(strchr(";#", start[size]) && (!size || isblank((uint8_t)start[size - 1]))))
        size++;
    while (size > 0 && strchr(" \t\r", start[size - 1]))
        size--;
    memmove(line, start, size);
    line[size] = '\0';
}

/*
 * inih's comments, continued lines, line length and going on after a fault are fixed when it is
 * built. So it gets the start of a stripped line, and a value is taken from the whole one. It
 * reports no section that lacks keys, so each header is followed by a line of our own.
 */
static char *next_line(char *line, int capacity, void *context)
{
    struct reader *reader = context;
    if (reader->handed)
        refuse(reader, reader->line, NO_SYNTAX);
    reader->announcing = reader->header_read;
    reader->header_read = false;
    if (reader->announcing)
        return memcpy(line, "=", sizeof "=");
    if (!read_line(reader))
        return NULL;
    strip(reader->text);
    snprintf(line, (size_t)capacity - 2, "%s", reader->text);
    reader->header_read = *line == '[';
    reader->handed = *line && !reader->header_read ? line : NULL;
    const char *end = strchr(line, ']');
    if (reader->header_read && (!end || !strchr(";#", end[1])))
        refuse(reader, reader->line,
               end ? "a section's header needs a line of its own" : NO_SYNTAX);
    return reader->failed ? NULL : line;
}

static int line_of(const struct reader *reader, const char *key)
{
    int line = reader->set_on[setting_find("relay", key) - settings];
    return line ? line : reader->section_line;
}

static bool close_relay(struct reader *reader)
{
    struct relay_config *relay = reader->relay;
    if (!relay)
        return true;
    if (!relay->url.name[0])
        return refuse(reader, reader->section_line, "url: [relay.%s] needs one", relay->label);
    const char *naming = relay->public_url.name[0] ? "public_url" : "url";
    if (!relay->public_url.name[0])
        relay->public_url = relay->url;
    for (const struct relay_config *other = reader->config->relays; other < relay; other++) {
        const char *key = settings_shared(reader->config, relay, other);
        if (key && strcmp(key, "public_url") == 0)
            key = naming;
        if (key)
            return refuse(reader, line_of(reader, key), "%s: [relay.%s] has the same one", key,
                          other->label);
    }
    if (relay->publish_only && relay->timestamper_count > 0)
        return refuse(reader, line_of(reader, "timestamper"),
                      "timestamper: a relay with follow = false is never read");
    for (size_t i = 0; i < setting_count; i++)
        if (strcmp(settings[i].section, "relay") == 0)
            reader->set_on[i] = 0;
    reader->relay = NULL;
    return true;
}

static bool open_relay(struct reader *reader, const char *label)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    size_t size = strspn(label, allowed);
    if (size == 0 || size > LABEL_MAX || label[size])
        return refuse(reader, reader->line,
                      "write [relay.NAME], with 1 to %d letters, digits, '.', '_' or '-' for NAME",
                      LABEL_MAX);
    for (size_t i = 0; i < reader->config->relay_count; i++)
        if (strcmp(reader->config->relays[i].label, label) == 0)
            return refuse(reader, reader->line, "[relay.%s] appears twice", label);
    if (reader->config->relay_count == RELAYS_MAX)
        return refuse(reader, reader->line, "more than %d relays", RELAYS_MAX);
    reader->relay = settings_add_relay(reader->config, label);
    return reader->relay || refuse(reader, reader->line, "out of memory");
}

static bool open_section(struct reader *reader, const char *header)
{
    char name[64];
    int size = snprintf(name, sizeof name, "%s", header + strspn(header, " \t"));
    while (size > 0 && strchr(" \t", name[size - 1]))
        name[--size] = '\0';
    if (!close_relay(reader))
        return false;
    bool relay = strncasecmp(name, "relay", 5) == 0;
    const struct setting *first = setting_find(relay ? "relay" : name, NULL);
    if (!first)
        return refuse(reader, reader->line, "unknown section [%s]", name);
    reader->section = first->section;
    reader->section_line = reader->line;
    return !relay || open_relay(reader, name[5] == '.' ? name + 6 : "");
}

/* A secret key may have been pasted anywhere, and messages go to the log. */
static bool may_be_secret(const char *text)
{
    for (const char *at = text; *at; at++)
        if (strspn(at, "0123456789abcdefABCDEF") >= 32)
            return true;
    return strcasestr(text, "nsec1");
}

static bool is_utf8(const char *value)
{
    struct buffer quoted = {0};
    buffer_add_json_string(&quoted, text_of(value));
    struct json json = json_of(buffer_text(&quoted));
    bool valid = json_skip(&json, 1);
    buffer_finish(&quoted);
    return valid;
}

static bool assign(struct reader *reader, const struct setting *setting, const char *value)
{
    char unquoted[CONFIG_LINE_MAX];
    size_t size = strlen(value);
    if (size >= 2 && strchr("\"'", value[0]) && value[size - 1] == value[0]) {
        snprintf(unquoted, sizeof unquoted, "%.*s", (int)size - 2, value + 1);
        value = unquoted;
    }
    if (!is_utf8(value))
        return refuse(reader, reader->line, "%s: not UTF-8; save the file as UTF-8", setting->key);
    bool secret = may_be_secret(value);
    if (secret && strcmp(setting->key, "key_file") == 0 && !strchr(value, '/'))
        return refuse(reader, reader->line, "key_file: expected a file's path, not the key itself");
    struct assignment assignment = {reader->config, reader->relay, reader->path, value};
    if (setting_assign(setting, &assignment))
        return true;
    if (errno == ENOMEM)
        return refuse(reader, reader->line, "out of memory");
    if (secret)
        return refuse(reader, reader->line, "%s: expected %s", setting->key, setting->wanted);
    return refuse(reader, reader->line, "%s: expected %s, not \"%.100s\"", setting->key,
                  setting->wanted, value);
}

static int take_pair(void *context, const char *section, const char *key, const char *value)
{
    struct reader *reader = context;
    if (reader->announcing)
        return open_section(reader, section);
    value = reader->text + (value - reader->handed);
    value += strspn(value, " \t");
    reader->handed = NULL;
    const struct setting *setting = reader->section ? setting_find(reader->section, key) : NULL;
    const struct setting *elsewhere = setting_find(NULL, key);
    if (!setting && elsewhere)
        return refuse(reader, reader->line, "%s: this key belongs in [%s%s]", key,
                      elsewhere->section, strcmp(elsewhere->section, "relay") ? "" : ".NAME");
    if (!setting)
        return refuse(reader, reader->line, "%.100s: unknown key%s%s%s",
                      may_be_secret(key) ? "(hidden)" : key, *section ? " in [" : "", section,
                      *section ? "]" : "");
    int *set_on = &reader->set_on[setting - settings];
    if (*set_on && !setting->repeats)
        return refuse(reader, reader->line, "%s: already set on line %d", key, *set_on);
    *set_on = reader->line;
    return assign(reader, setting, value);
}

bool config_read_file(struct config *config, const char *path, struct buffer *error)
{
    struct reader reader = {.config = config, .path = path, .error = error};
    reader.file = fopen(path, "re");
    if (!reader.file) {
        buffer_printf(error, "%s: %s", path, strerror(errno));
        return false;
    }
    if (ini_parse_stream(next_line, &reader, take_pair, &reader) != 0)
        refuse(&reader, reader.line, NO_SYNTAX);
    fclose(reader.file);
    return !reader.failed && close_relay(&reader);
}
