#include "kernel/rules/document.h"

#include "base/sha256.h"
#include "kernel/rules/canonical_json.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    SHOWN_KEY_MAX = 40
};

bool document_read(struct text saved, struct buffer *out, char error[SANKI_ERROR_SIZE])
{
    if (saved.size > SANKI_DOCUMENT_MAX) {
        snprintf(error, SANKI_ERROR_SIZE, "larger than %d MiB", SANKI_DOCUMENT_MAX >> 20);
        return false;
    }
    struct json json = json_of(text_without(saved, BYTE_ORDER_MARK));
    if (canonical_json(&json, out))
        return true;
    size_t line = 1;
    for (const char *at = saved.bytes; at < json.at; at++)
        line += *at == '\n';
    snprintf(error, SANKI_ERROR_SIZE, "line %zu: %s", line, json.error);
    return false;
}

bool sanki_document_digest(const char *document, size_t size, char digest[SANKI_DIGEST_SIZE],
                           char error[SANKI_ERROR_SIZE])
{
    struct buffer canonical = {0};
    bool fine = document_read((struct text){document, size}, &canonical, error);
    if (fine) {
        struct id id = sha256(canonical.bytes, canonical.size);
        memcpy(digest, id_hex(&id).text, SANKI_DIGEST_SIZE);
    }
    buffer_finish(&canonical);
    return fine;
}

static void write_path(struct buffer *out, const struct node *node)
{
    if (!node->parent)
        return;
    write_path(out, node->parent);
    int shown = node->key.size < SHOWN_KEY_MAX ? (int)node->key.size : SHOWN_KEY_MAX;
    if (node->key.bytes)
        buffer_printf(out, "%s%.*s", out->size ? "." : "", shown, node->key.bytes);
    else
        buffer_printf(out, "[%zu]", node->index - 1);
}

bool node_refuse(const struct node *node, const char *format, ...)
{
    if (!node_fine(node))
        return false;
    struct buffer path = {0};
    write_path(&path, node);
    int used = snprintf(node->error, SANKI_ERROR_SIZE,
                        "%.150s: ", node->parent ? buffer_string(&path) : "the manifest");
    buffer_finish(&path);
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    vsnprintf(node->error + used, (size_t)(SANKI_ERROR_SIZE - used), format, arguments);
    va_end(arguments);
    return false;
}

static bool open_as(const struct node *node, enum json_type type, const char *what,
                    struct json *json)
{
    if (node->text.size == 0)
        return node_refuse(node, "missing");
    *json = json_of(node->text);
    return json_peek(json) == type || node_refuse(node, "expected %s", what);
}

static bool next_item(const struct node *parent, struct node *item, enum json_type type)
{
    struct json json;
    struct json_string key = {0};
    bool object = type == JSON_OBJECT;
    if (!node_fine(parent) || !open_as(parent, type, object ? "an object" : "an array", &json))
        return false;
    if (item->index > 0) {
        json.at = item->text.bytes + item->text.size;
        if (!(object ? json_next_member(&json, &key) : json_next_element(&json)))
            return false;
    } else if (!(object ? json_object(&json, &key) : json_array(&json))) {
        return false;
    }
    const char *start = json.at;
    json_skip(&json, JSON_DEPTH_MAX);
    *item = (struct node){
        {start, (size_t)(json.at - start)}, key.raw, item->index + 1, parent, parent->error};
    return true;
}

bool node_next_member(const struct node *object, struct node *item)
{
    return next_item(object, item, JSON_OBJECT);
}

bool node_next_element(const struct node *array, struct node *item)
{
    return next_item(array, item, JSON_ARRAY);
}

static bool find_word(const char *words, struct text word, unsigned *index)
{
    for (*index = 0; *words; ++*index) {
        size_t size = strcspn(words, " ");
        if (text_equal(word, (struct text){words, size}))
            return true;
        words += size + (words[size] == ' ');
    }
    *index = 0;
    return false;
}

void node_allow(const struct node *object, const char *names)
{
    unsigned index;
    for (struct node item = {0}; node_next_member(object, &item);)
        if (!find_word(names, item.key, &index))
            node_refuse(&item, "unknown member");
}

struct node node_member(const struct node *object, const char *name)
{
    for (struct node item = {0}; node_next_member(object, &item);)
        if (text_is(item.key, name))
            return item;
    return (struct node){text_of(""), text_of(name), 0, object, object->error};
}

struct text node_string(struct node node)
{
    struct json json;
    if (!open_as(&node, JSON_STRING, "a string", &json))
        return text_of("");
    return (struct text){node.text.bytes + 1, node.text.size - 2};
}

bool node_bool(struct node node)
{
    struct json json;
    return open_as(&node, JSON_BOOL, "true or false", &json) && text_is(node.text, "true");
}

uint32_t node_number(struct node node, uint32_t least, uint32_t most)
{
    struct json json;
    uint64_t value;
    if (open_as(&node, JSON_NUMBER, "a number", &json) && json_uint(&json, &value) &&
        value >= least && value <= most)
        return (uint32_t)value;
    node_refuse(&node, "expected a number from %u to %u", least, most);
    return least;
}

unsigned node_choice(struct node node, const char *choices)
{
    unsigned index;
    if (!find_word(choices, node_string(node), &index))
        node_refuse(&node, "expected %s%s", strchr(choices, ' ') ? "one of: " : "", choices);
    return index;
}
