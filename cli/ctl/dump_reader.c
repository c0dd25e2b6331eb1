#include "cli/ctl/dump_reader.h"

#include "validator/kinds.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    LOOKAHEAD = 1 << 17, /* held before a value is read; a longer value asks for more */
    READ_SIZE = 1 << 19
};

struct scan {
    struct dump_reader *reader;
    int file;
    bool ended;  /* the window holds the rest of the file */
    bool failed; /* and a message has been given */
    struct buffer window;
    size_t at;
    struct dump_place place;
    size_t column;
    uint64_t open_lists;
    struct event event;
};

/* What a value turned out to be. */
struct value {
    enum {
        VALUE_EVENT,
        VALUE_CHATTER, /* a relay message that holds no event */
        VALUE_UNUSABLE,
        VALUE_DAMAGED
    } sort;
    const char *why;
    const char *end;   /* or where the damage is */
    const char *inner; /* where the event starts, or what should be one */
};

static bool fail(struct scan *scan, const char *why)
{
    warnx("%s: %s", scan->place.file, why);
    scan->failed = true;
    return false;
}

/* The unread bytes: at least `wanted` of them, unless the file ends first. */
static struct text ahead(struct scan *scan, size_t wanted)
{
    while (!scan->ended && !scan->failed && scan->window.size - scan->at < wanted) {
        buffer_consume(&scan->window, scan->at);
        scan->at = 0;
        char *room = buffer_room(&scan->window, READ_SIZE);
        ssize_t size = room ? read(scan->file, room, READ_SIZE) : -1;
        if (size < 0 && (!room || errno != EINTR))
            fail(scan, strerror(room ? errno : ENOMEM));
        scan->ended = size == 0;
        scan->window.size += size > 0 ? (size_t)size : 0;
    }
    return (struct text){buffer_text(&scan->window).bytes + scan->at,
                         scan->failed ? 0 : scan->window.size - scan->at};
}

static void pass(struct scan *scan, size_t size)
{
    const char *at = scan->window.bytes + scan->at;
    const char *end = at + size;
    for (const char *stop; (stop = memchr(at, '\n', (size_t)(end - at))); at = stop + 1) {
        scan->place.line++;
        scan->column = 0;
    }
    scan->column += (size_t)(end - at);
    scan->at += size;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Passes what may lie between values, and gives the text from the next one on. */
static struct text next_value(struct scan *scan)
{
    for (;;) {
        struct text text = ahead(scan, LOOKAHEAD);
        if (text.size > 0 && (is_blank(text.bytes[0]) || text.bytes[0] == ',')) {
            pass(scan, 1);
        } else if (text_starts(text, BYTE_ORDER_MARK)) {
            scan->at += strlen(BYTE_ORDER_MARK); /* also where files were joined */
        } else {
            return text;
        }
    }
}

static const char *encoding_fault(struct text text)
{
    static const char *const packed[] = {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ",
                                         "BZh",      "PK\x03\x04",       "\x04\x22\x4d\x18"};
    for (size_t i = 0; i < COUNT_OF(packed); i++)
        if (text_starts(text, packed[i]))
            return "the file is compressed: unpack it first, as in `zcat FILE | sankictl ... -`";
    if (text_starts(text, "\xff\xfe") || text_starts(text, "\xfe\xff") ||
        (text.size >= 2 && (text.bytes[0] == '\0') != (text.bytes[1] == '\0')))
        return "the file is UTF-16: convert it first, as in `iconv -f UTF-16 -t UTF-8 FILE`";
    return NULL;
}

/* Passes `["EVENT", "subscription",` and the like. Gives the message's type, if it is one. */
static bool open_message(struct json *json, struct json_string *type)
{
    struct json_string subscription;
    if (json_peek(json) != JSON_ARRAY || !json_array(json) || !json_string(json, type))
        return false;
    if (json_next_element(json) && json_peek(json) == JSON_STRING &&
        json_string(json, &subscription))
        json_next_element(json);
    return true;
}

static bool is_chatter(struct json_string type)
{
    static const char *const types[] = {"EOSE", "OK",  "NOTICE", "CLOSED",
                                        "AUTH", "REQ", "CLOSE",  "COUNT"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (json_string_is(type, types[i]))
            return true;
    return false;
}

/* Whether a value that is no event has one somewhere inside, or quoted in a string. */
static bool wraps_event(struct text text)
{
    struct json json = json_of(text);
    struct json_string key;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key))
        if (json_string_is(key, "pubkey") || json_string_is(key, "sig") ||
            !json_skip(&json, JSON_SKIP_DEPTH_MAX))
            return false;
    return memmem(text.bytes, text.size, "pubkey", 6) && memmem(text.bytes, text.size, "sig", 3);
}

/* The end of a line's event, or of its message, that is whole but for what its members hold. */
static const char *odd_event_end(struct text text, bool message)
{
    const char *stop = memchr(text.bytes, '\n', text.size);
    struct remains remains;
    text.size = stop ? (size_t)(stop - text.bytes) : text.size;
    if (!remains_read(&remains, text))
        return NULL;
    struct json rest = {text.bytes + remains.whole.size, text.bytes + text.size, NULL};
    return !message || (!json_next_element(&rest) && !rest.error) ? rest.at : NULL;
}

static struct value value_read(struct event *event, struct text text)
{
    struct json json = json_of(text);
    struct json_string type = {{"", 0}, false};
    bool message = open_message(&json, &type) && json_string_is(type, "EVENT");
    const char *inner = message ? json.at : text.bytes;
    if (!message)
        json = json_of(text);
    bool whole = event_read(event, &json);
    if (whole && (!message || (!json_next_element(&json) && !json.error)))
        return (struct value){VALUE_EVENT, NULL, json.at, inner};
    if (json.error == event_out_of_memory)
        return (struct value){VALUE_DAMAGED, json.error, json.at, inner};

    struct json check = json_of(text);
    if (!json_skip(&check, JSON_SKIP_DEPTH_MAX)) {
        struct text rest = {inner, (size_t)(check.end - inner)};
        const char *end = whole ? NULL : odd_event_end(rest, message);
        return end ? (struct value){VALUE_UNUSABLE, check.error, end, inner}
                   : (struct value){VALUE_DAMAGED, check.error, check.at, inner};
    }
    if (is_chatter(type))
        return (struct value){VALUE_CHATTER, NULL, check.at, inner};
    if (whole || wraps_event((struct text){inner, (size_t)(check.at - inner)}))
        return (struct value){VALUE_DAMAGED, "an event is wrapped in something else", check.at,
                              inner};
    return (struct value){VALUE_UNUSABLE, json.error, check.at, inner};
}

/* A value may only look damaged because the window cuts it short. */
static struct value value_read_whole(struct scan *scan, struct text *text)
{
    for (;;) {
        struct value value = value_read(&scan->event, *text);
        size_t left = (size_t)(text->bytes + text->size - value.end);
        if (value.sort != VALUE_DAMAGED || scan->ended || scan->failed ||
            (left >= LOOKAHEAD / 2 && memchr(value.end, '\n', left)) ||
            left >= text->size / 2 + LOOKAHEAD)
            return value;
        if (text->size > DUMP_VALUE_MAX)
            return (struct value){VALUE_DAMAGED, "the value is larger than 32 MiB", text->bytes,
                                  NULL};
        *text = ahead(scan, 2 * text->size > DUMP_VALUE_MAX ? DUMP_VALUE_MAX + 1 : 2 * text->size);
    }
}

/* Passes a damaged value: up to the next line that is indented no deeper, and closes nothing. */
static void resume(struct scan *scan)
{
    size_t indent = scan->column;
    for (struct text text; (text = ahead(scan, 1)).size > 0;) {
        const char *stop = memchr(text.bytes, '\n', text.size);
        pass(scan, stop ? (size_t)(stop - text.bytes) : text.size);
        if (!stop)
            continue;
        while ((text = ahead(scan, 1)).size > 0 && is_blank(text.bytes[0]))
            pass(scan, 1);
        if (text.size > 0 && text.bytes[0] != '}' && text.bytes[0] != ']' &&
            (scan->column <= indent || text.bytes[0] == '{'))
            return;
    }
}

static void report_damage(struct scan *scan, uint64_t line, const char *why)
{
    damage_unreadable(scan->reader->damage, (struct dump_place){scan->place.file, line}, why);
}

static void damage_pass(struct scan *scan, struct text text, struct value value)
{
    /* In an indented value the fault's own line helps; a cut line runs on into the next. */
    uint64_t line = scan->place.line;
    if (text.size > 1 && (text.bytes[1] == '\n' || text.bytes[1] == '\r'))
        for (const char *at = text.bytes; at < value.end; at++)
            line += *at == '\n';
    report_damage(scan, line, value.why);
    resume(scan);
}

static void unusable_pass(struct scan *scan, struct text spelled, const char *why)
{
    struct remains remains;
    if (remains_read(&remains, spelled))
        damage_suspect(scan->reader->damage, &remains, scan->place, why);
    else
        damage_refuse(scan->reader->damage, scan->place, why);
}

/* What the dump's writer added to a Game Session's line. False when out of memory. */
static bool members_read(struct dump_reader *reader, const struct event *event, struct text spelled)
{
    return event->kind != KIND_GAME_SESSION ||
           ((!reader->library || house_rules_adopt(reader->library, event, spelled)) &&
            (!reader->withheld || withheld_read(reader->withheld, &event->id, spelled)));
}

static void event_pass(struct scan *scan, struct text spelled)
{
    struct dump_reader *reader = scan->reader;
    struct id id;
    bool hashed = event_hash(&scan->event, &id);
    if (hashed && !id_equal(&id, &scan->event.id)) {
        unusable_pass(scan, spelled, "the id is not the event's hash");
    } else if (!hashed || !members_read(reader, &scan->event, spelled)) {
        fail(scan, event_out_of_memory);
    } else {
        reader->events++;
        scan->failed = !reader->take(reader->context, &scan->event, scan->place);
    }
}

/* Lists may be of any size, so they are opened and closed here and not read as values. */
static bool list_pass(struct scan *scan, struct text text)
{
    struct json rest = json_of((struct text){text.bytes + 1, text.size - 1});
    if (text.bytes[0] == '[' && json_peek(&rest) != JSON_STRING)
        scan->open_lists++;
    else if (text.bytes[0] == ']' && scan->open_lists > 0)
        scan->open_lists--;
    else
        return false;
    pass(scan, 1);
    return true;
}

static void scan_all(struct scan *scan)
{
    bool damaged = false;
    const char *fault = encoding_fault(ahead(scan, LOOKAHEAD));
    if (fault)
        fail(scan, fault);
    for (struct text text; (text = next_value(scan)).size > 0;) {
        if (list_pass(scan, text))
            continue;
        struct value value = value_read_whole(scan, &text);
        if (value.why == event_out_of_memory)
            fail(scan, value.why);
        if (scan->failed)
            return;
        if (value.sort == VALUE_DAMAGED) {
            damage_pass(scan, text, value);
            damaged = true;
            continue;
        }
        struct text spelled = {value.inner, (size_t)(value.end - value.inner)};
        if (value.sort == VALUE_EVENT)
            event_pass(scan, spelled);
        else if (value.sort == VALUE_UNUSABLE)
            unusable_pass(scan, spelled, value.why);
        pass(scan, (size_t)(value.end - text.bytes));
    }
    if (!scan->failed && scan->open_lists > 0 && !damaged)
        report_damage(scan, scan->place.line, "the file ends inside an array: it was cut short");
}

bool dump_read(struct dump_reader *reader, const char *path)
{
    bool piped = strcmp(path, "-") == 0;
    struct scan scan = {.reader = reader,
                        .file = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
                        .place = {piped ? "standard input" : path, 1}};
    if (scan.file < 0)
        return fail(&scan, strerror(errno));
    scan_all(&scan);
    if (!piped)
        close(scan.file);
    buffer_finish(&scan.window);
    event_finish(&scan.event);
    return !scan.failed;
}
