#include "daemon/feed/http_head.h"

#include <ctype.h>
#include <strings.h>

enum {
    KEY_SIZE = 24
};

/* Takes what comes before the separator, or everything, and drops the separator. */
static struct text take_until(struct text *text, char separator)
{
    const char *found = memchr(text->bytes, separator, text->size);
    struct text before = {text->bytes, found ? (size_t)(found - text->bytes) : text->size};
    size_t taken = before.size + (found != NULL);
    *text = (struct text){text->bytes + taken, text->size - taken};
    return before;
}

static struct text trimmed(struct text text)
{
    while (text.size > 0 && isspace((unsigned char)text.bytes[0]))
        text = (struct text){text.bytes + 1, text.size - 1};
    while (text.size > 0 && isspace((unsigned char)text.bytes[text.size - 1]))
        text.size--;
    return text;
}

static bool is_word(struct text text, const char *word)
{
    return text.size == strlen(word) && strncasecmp(text.bytes, word, text.size) == 0;
}

static bool lists(struct text list, const char *word)
{
    while (list.size > 0) {
        struct text item = take_until(&list, ',');
        if (is_word(trimmed(take_until(&item, ';')), word))
            return true;
    }
    return false;
}

static bool is_key(struct text text)
{
    bool base64 = text.size == KEY_SIZE;
    for (size_t i = 0; i < text.size && base64; i++) {
        unsigned char c = (unsigned char)text.bytes[i];
        base64 = isalnum(c) || c == '+' || c == '/' || c == '=';
    }
    return base64;
}

static void read_header(struct http_head *request, struct text line)
{
    struct text name = take_until(&line, ':');
    struct text value = trimmed(line);
    for (struct text list = value; is_word(name, "x-forwarded-for") && list.size > 0;)
        request->client = trimmed(take_until(&list, ','));
    if (is_word(name, "accept"))
        request->wants_information |= lists(value, "application/nostr+json");
    else if (is_word(name, "upgrade"))
        request->upgrades |= lists(value, "websocket");
    else if (is_word(name, "sec-websocket-key") && is_key(value))
        request->key = value;
    else if (is_word(name, "forwarded") || is_word(name, "x-forwarded-for") ||
             is_word(name, "x-real-ip"))
        request->forwarded = true;
    else if (is_word(name, "connection"))
        request->last |= lists(value, "close");
    else if (is_word(name, "content-length") || is_word(name, "transfer-encoding"))
        request->last |= !text_is(value, "0");
}

enum http_head_reading http_head_read(struct http_head *request, struct text text)
{
    *request = (struct http_head){.client = text_of("")};
    for (struct text rest = text; memchr(rest.bytes, '\n', rest.size);) {
        struct text line = trimmed(take_until(&rest, '\n'));
        if (!request->method.bytes) {
            request->method = take_until(&line, ' ');
            struct text target = take_until(&line, ' ');
            request->path = take_until(&target, '?');
            request->query = target;
            request->takes_chunks = text_is(line, "HTTP/1.1");
            request->last = !request->takes_chunks;
            if (request->last && !text_is(line, "HTTP/1.0"))
                return HEAD_MALFORMED;
        } else if (line.size > 0) {
            read_header(request, line);
        } else {
            request->size = text.size - rest.size;
            return HEAD_READ;
        }
    }
    return HEAD_INCOMPLETE;
}
