#include "base/json.h"

#include "base/hex.h"

bool json_fail(struct json *json, const char *error)
{
    if (!json->error)
        json->error = error;
    return false;
}

/* The next byte that is not white space, unread; -1 at the end or after a fault. */
static int look(struct json *json)
{
    if (json->error)
        return -1;
    for (; json->at < json->end; json->at++) {
        uint8_t c = (uint8_t)*json->at;
        if (c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t'))
            return c;
    }
    return -1;
}

static bool take(struct json *json, char c)
{
    if (look(json) != c)
        return false;
    json->at++;
    return true;
}

static bool fail_expecting(struct json *json, const char *error)
{
    return json_fail(json, json->at < json->end ? error : "the text ends too early");
}

static bool expect(struct json *json, char c, const char *error)
{
    return take(json, c) || fail_expecting(json, error);
}

static bool take_word(struct json *json, const char *word)
{
    if (look(json) != word[0] ||
        !text_starts((struct text){json->at, (size_t)(json->end - json->at)}, word))
        return false;
    json->at += strlen(word);
    return true;
}

enum json_type json_peek(struct json *json)
{
    int c = look(json);
    switch (c) {
    case '"':
        return JSON_STRING;
    case '[':
        return JSON_ARRAY;
    case '{':
        return JSON_OBJECT;
    case 'n':
        return JSON_NULL;
    case 't':
    case 'f':
        return JSON_BOOL;
    default:
        return c == '-' || (c >= '0' && c <= '9') ? JSON_NUMBER : JSON_INVALID;
    }
}

static bool read_key(struct json *json, struct json_string *key)
{
    return json_string(json, key) && expect(json, ':', "expected ':'");
}

bool json_object(struct json *json, struct json_string *key)
{
    return expect(json, '{', "expected an object") && !take(json, '}') && read_key(json, key);
}

bool json_next_member(struct json *json, struct json_string *key)
{
    if (take(json, ','))
        return read_key(json, key);
    expect(json, '}', "expected ',' or '}'");
    return false;
}

bool json_array(struct json *json)
{
    return expect(json, '[', "expected an array") && !take(json, ']');
}

bool json_next_element(struct json *json)
{
    if (take(json, ','))
        return true;
    expect(json, ']', "expected ',' or ']'");
    return false;
}

size_t json_plain_run(struct text text)
{
    const uint64_t ones = 0x0101010101010101U;
    size_t run = 0;
    for (; run + 8 <= text.size; run += 8) {
        uint64_t word;
        memcpy(&word, text.bytes + run, 8);
        /* A borrow or a high bit marks a control, a quote, a backslash or non-ASCII. */
        uint64_t special = word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
                           ((word ^ ones * '\\') - ones);
        if (special & ones * 0x80)
            break;
    }
    for (; run < text.size; run++) {
        uint8_t c = (uint8_t)text.bytes[run];
        if (c < ' ' || c >= 0x80 || c == '"' || c == '\\')
            break;
    }
    return run;
}

/* The size of the well-formed multi-byte character at `at`, or 0. */
static size_t utf8_size(const uint8_t *at, size_t left)
{
    size_t size = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    if (at[0] < 0xc2 || at[0] > 0xf4 || left < size)
        return 0;
    uint8_t lowest = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    uint8_t highest = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < lowest || at[1] > highest)
        return 0;
    for (size_t i = 2; i < size; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

static bool read_code_unit(const char *at, size_t left, uint32_t *unit)
{
    uint8_t bytes[2];
    if (left < 6 || at[0] != '\\' || at[1] != 'u' ||
        !hex_decode_any_case(bytes, 2, (struct text){at + 2, 4}))
        return false;
    *unit = (uint32_t)bytes[0] << 8 | bytes[1];
    return true;
}

/* The size of the well-formed escape at `at`, or 0. */
static size_t read_escape(const char *at, size_t left, uint32_t *code_point)
{
    static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    uint32_t low;
    if (left >= 2 && (*code_point = (uint8_t)meanings[(uint8_t)at[1]]) != 0)
        return 2;
    if (!read_code_unit(at, left, code_point))
        return 0;
    if (*code_point < 0xd800 || *code_point > 0xdfff)
        return 6;
    if (*code_point > 0xdbff || !read_code_unit(at + 6, left - 6, &low) || low < 0xdc00 ||
        low > 0xdfff)
        return 0;
    *code_point = 0x10000 + ((*code_point - 0xd800) << 10) + (low - 0xdc00);
    return 12;
}

bool json_string(struct json *json, struct json_string *string)
{
    *string = (struct json_string){{"", 0}, false};
    if (!expect(json, '"', "expected a string"))
        return false;
    const char *start = json->at;
    for (;;) {
        json->at += json_plain_run((struct text){json->at, (size_t)(json->end - json->at)});
        size_t left = (size_t)(json->end - json->at);
        if (left == 0)
            return fail_expecting(json, NULL);
        uint8_t c = (uint8_t)*json->at;
        if (c == '"')
            break;
        if (c < ' ')
            return json_fail(json, "a string holds a raw control character or line break");
        uint32_t code_point;
        size_t size = c == '\\' ? read_escape(json->at, left, &code_point)
                                : utf8_size((const uint8_t *)json->at, left);
        if (size == 0)
            return json_fail(json, c == '\\' ? "a bad escape" : "the text is not UTF-8");
        string->escaped |= c == '\\';
        json->at += size;
    }
    string->raw = (struct text){start, (size_t)(json->at++ - start)};
    return true;
}

bool json_bool(struct json *json, bool *value)
{
    *value = take_word(json, "true");
    return *value || take_word(json, "false") || fail_expecting(json, "expected true or false");
}

bool json_null(struct json *json)
{
    return take_word(json, "null");
}

static bool at_one_of(const struct json *json, const char *characters)
{
    return json->at < json->end && *json->at != '\0' && strchr(characters, *json->at);
}

static size_t skip_digits(struct json *json)
{
    const char *start = json->at;
    while (json->at < json->end && *json->at >= '0' && *json->at <= '9')
        json->at++;
    return (size_t)(json->at - start);
}

static bool skip_whole_part(struct json *json)
{
    const char *start = json->at;
    size_t count = skip_digits(json);
    return count == 1 || (count > 1 && *start != '0');
}

bool json_uint(struct json *json, uint64_t *value)
{
    *value = 0;
    if (look(json) < 0)
        return fail_expecting(json, NULL);
    const char *digit = json->at;
    if (!skip_whole_part(json) || at_one_of(json, ".eE"))
        return json_fail(json, "expected a whole number, not negative");
    for (; digit < json->at; digit++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *digit - '0', value))
            return json_fail(json, "a number is too large");
    return true;
}

static bool skip_number(struct json *json)
{
    json->at += at_one_of(json, "-");
    bool fine = skip_whole_part(json);
    if (fine && at_one_of(json, ".")) {
        json->at++;
        fine = skip_digits(json) > 0;
    }
    if (fine && at_one_of(json, "eE")) {
        json->at++;
        json->at += at_one_of(json, "+-");
        fine = skip_digits(json) > 0;
    }
    return fine || fail_expecting(json, "a bad number");
}

static bool skip_scalar(struct json *json, enum json_type type)
{
    struct json_string string;
    bool truth;
    switch (type) {
    case JSON_STRING:
        return json_string(json, &string);
    case JSON_NUMBER:
        return skip_number(json);
    case JSON_BOOL:
        return json_bool(json, &truth);
    default:
        return json_null(json) || fail_expecting(json, "expected a JSON value");
    }
}

bool json_skip(struct json *json, unsigned depth)
{
    bool in_object[JSON_SKIP_DEPTH_MAX];
    struct json_string key;
    unsigned open = 0;
    do {
        enum json_type type = json_peek(json);
        if (type == JSON_ARRAY || type == JSON_OBJECT) {
            if (open == depth || open == JSON_SKIP_DEPTH_MAX)
                return json_fail(json, "nested too deeply");
            if (type == JSON_OBJECT ? json_object(json, &key) : json_array(json)) {
                in_object[open++] = type == JSON_OBJECT;
                continue;
            }
        } else {
            skip_scalar(json, type);
        }
        while (open > 0 &&
               !(in_object[open - 1] ? json_next_member(json, &key) : json_next_element(json)))
            open--;
    } while (open > 0);
    return !json->error;
}

bool json_end(struct json *json)
{
    return look(json) < 0 ? !json->error : json_fail(json, "text follows the JSON value");
}

static size_t utf8_encode(char *out, uint32_t code_point)
{
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3f));
    out[0] = (char)(lead[size] | code_point);
    return size;
}

/* Decodes the byte or escape at `*at` into `out`, which has room for four bytes. */
static size_t unescape_next(char *out, struct text raw, size_t *at)
{
    uint32_t code_point = 0;
    if (raw.bytes[*at] != '\\') {
        *out = raw.bytes[(*at)++];
        return 1;
    }
    *at += read_escape(raw.bytes + *at, raw.size - *at, &code_point);
    return utf8_encode(out, code_point);
}

size_t json_unescape(char *out, struct json_string string)
{
    if (!string.escaped) {
        memcpy(out, string.raw.bytes, string.raw.size);
        return string.raw.size;
    }
    size_t size = 0;
    for (size_t at = 0; at < string.raw.size;)
        size += unescape_next(out + size, string.raw, &at);
    return size;
}

struct text json_value(struct json_string string, char *scratch, size_t scratch_size)
{
    if (!string.escaped)
        return string.raw;
    size_t size = 0;
    for (size_t at = 0; at < string.raw.size;) {
        char character[4];
        size_t more = unescape_next(character, string.raw, &at);
        if (more > scratch_size - size)
            return (struct text){NULL, 0};
        memcpy(scratch + size, character, more);
        size += more;
    }
    return (struct text){scratch, size};
}

bool json_string_is(struct json_string string, const char *value)
{
    char scratch[128];
    struct text text = json_value(string, scratch, sizeof scratch);
    return text.bytes && text_is(text, value);
}
