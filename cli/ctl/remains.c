#include "cli/ctl/remains.h"

#include "base/sha256.h"
#include "validator/kinds.h"

#include <ctype.h>

/* Just past the quote that closes the string at `at`, or NULL. */
static const char *string_end(const char *at, const char *end)
{
    for (size_t i = 1; i < (size_t)(end - at); i += 1 + (at[i] == '\\'))
        if (at[i] == '"')
            return at + i + 1;
    return NULL;
}

static bool take_spelling(struct json *json, struct text *value)
{
    json_peek(json);
    const char *at = json->at;
    size_t depth = 0;
    while (at && at < json->end && (depth > 0 || !strchr(",]} \t\r\n", *at))) {
        depth += *at == '[' || *at == '{';
        depth -= *at == ']' || *at == '}';
        at = *at == '"' ? string_end(at, json->end) : at + 1;
    }
    if (!at || at == json->at)
        return false;
    *value = (struct text){json->at, (size_t)(at - json->at)};
    json->at = at;
    return true;
}

bool remains_read(struct remains *remains, struct text text)
{
    static const char *const names[] = {"id",   "pubkey",  "created_at", "kind",
                                        "tags", "content", "sig"};
    struct text *const members[] = {&remains->id,   &remains->pubkey, &remains->created_at,
                                    &remains->kind, &remains->tags,   &remains->content,
                                    &remains->sig};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        *members[i] = text_of("");
    struct json json = json_of(text);
    struct json_string key;
    for (bool more = json_object(&json, &key); more; more = json_next_member(&json, &key)) {
        size_t i = 0;
        while (i < COUNT_OF(names) && !json_string_is(key, names[i]))
            i++;
        if (i < COUNT_OF(names) ? !take_spelling(&json, members[i])
                                : !json_skip(&json, JSON_SKIP_DEPTH_MAX))
            return false;
    }
    remains->whole = (struct text){text.bytes, (size_t)(json.at - text.bytes)};
    return !json.error;
}

unsigned remains_kind(const struct remains *remains)
{
    struct text digits = text_without(remains->kind, "\"");
    unsigned kind = 0;
    for (size_t i = 0; i < digits.size && isdigit((uint8_t)digits.bytes[i]) && kind < 10000; i++)
        kind = 10 * kind + (unsigned)(digits.bytes[i] - '0');
    return kind_is_sanki(kind) ? kind : 0;
}

bool remains_have_marker(const struct remains *remains)
{
    static const char *const markers[] = {"game_session", "attests", "direct_challenge", "pairing"};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (memmem(remains->tags.bytes, remains->tags.size, markers[i], strlen(markers[i])))
            return true;
    return false;
}

/* Takes the next run of exactly 2 * size hex digits off the text. */
static bool next_hex(struct text *text, uint8_t *out, size_t size)
{
    while (text->size > 0) {
        struct text run = {text->bytes, 0};
        while (run.size < text->size && isxdigit((uint8_t)run.bytes[run.size]))
            run.size++;
        size_t passed = run.size > 0 ? run.size : 1;
        *text = (struct text){text->bytes + passed, text->size - passed};
        if (hex_decode_any_case(out, size, run))
            return true;
    }
    return false;
}

bool remains_next_id(struct text *text, struct id *id)
{
    return next_hex(text, id->bytes, sizeof id->bytes);
}

/* Spelled as NIP-01 asks, but for U+007F, which strfry escapes. */
static void add_as_strfry(struct buffer *out, struct json_string string)
{
    struct buffer value = {0}, quoted = {0};
    if (buffer_room(&value, string.raw.size))
        value.size = json_unescape(value.bytes, string);
    buffer_add_json_string(&quoted, buffer_text(&value));
    for (size_t i = 0; i < quoted.size; i++) {
        if (quoted.bytes[i] == 0x7f)
            buffer_add_string(out, "\\u007f");
        else
            buffer_add_char(out, quoted.bytes[i]);
    }
    out->failed |= value.failed || quoted.failed;
    buffer_finish(&value);
    buffer_finish(&quoted);
}

static void add_compact(struct buffer *out, struct text value, bool as_strfry)
{
    const char *end = value.bytes + value.size;
    for (const char *at = value.bytes, *next; at < end; at = next) {
        next = *at == '"' ? string_end(at, end) : at + 1;
        struct json json = json_of((struct text){at, (size_t)(next - at)});
        struct json_string string;
        if (as_strfry && *at == '"' && json_string(&json, &string))
            add_as_strfry(out, string);
        else if (!isspace((uint8_t)*at))
            buffer_add(out, at, (size_t)(next - at));
    }
}

/* The id that a relay would have checked, with its strings as they stand or as strfry has them. */
static bool hash(const struct remains *remains, bool as_strfry, struct id *id)
{
    const struct text values[] = {remains->pubkey, remains->created_at, remains->kind,
                                  remains->tags, remains->content};
    struct buffer out = {0};
    buffer_add_string(&out, "[0");
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        buffer_add_char(&out, ',');
        add_compact(&out, values[i], as_strfry);
    }
    buffer_add_char(&out, ']');
    *id = sha256(buffer_text(&out).bytes, out.size);
    bool hashed = !out.failed;
    buffer_finish(&out);
    return hashed;
}

bool remains_trace(const struct remains *remains, struct verifier *verifier,
                   struct provenance *provenance)
{
    struct text id = remains->id, pubkey = remains->pubkey, sig = remains->sig;
    struct id stated, as_spelled, as_strfry, author = {0};
    uint8_t signature[SIGNATURE_SIZE];
    if (!hash(remains, false, &as_spelled) || !hash(remains, true, &as_strfry))
        return false;
    bool has_id = remains_next_id(&id, &stated);
    bool has_author = remains_next_id(&pubkey, &author);
    bool has_signature = has_author && next_hex(&sig, signature, sizeof signature);
    bool intact = has_id && (id_equal(&stated, &as_spelled) || id_equal(&stated, &as_strfry));
    *provenance = (struct provenance){.ids = {has_id ? stated : as_strfry, as_strfry},
                                      .author = author,
                                      .author_known = has_author && intact};
    for (int i = 0; i < 2 && has_signature; i++) {
        if (verifier_check(verifier, &provenance->ids[i], &author, signature)) {
            provenance->ids[!i] = provenance->ids[i];
            provenance->author_known = true;
            provenance->as_signed = intact && i == 0;
            break;
        }
    }
    return true;
}
