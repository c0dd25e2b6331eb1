/*
 * After the head come LEB128 numbers and strings: created_at, kind, the number of tags, each tag's
 * number of items and its items, then the content. A string starts with a number that is one of
 * the codes below.
 */
#include "nostr/packed.h"

/* clang-format off */
#define WORD(word) {word, sizeof(word) - 1}
/* clang-format on */
static const struct text words[] = {
    WORD("game_session"), WORD("opponent"),   WORD("step"),   WORD("nonce"),
    WORD("client"),       WORD("player"),     WORD("seat"),   WORD("first"),
    WORD("second"),       WORD("variant"),    WORD("result"), WORD("attests"),
    WORD("timing_relay"), WORD("conclusion"), WORD("rules"),  WORD("time_control"),
};
#undef WORD

enum {
    RECALLED_MAX = 15,
    RECALLED_SIZE_MIN = 13,

    CODE_ID = 0,                               /* 32 bytes follow: 64 lowercase hex digits */
    CODE_WORD = 1,                             /* + an index into words */
    CODE_RECALL = CODE_WORD + COUNT_OF(words), /* + an index among earlier long strings */
    CODE_LITERAL = CODE_RECALL + RECALLED_MAX  /* + a size; that many bytes follow */
};

struct packer {
    struct buffer *out;
    struct text recalled[RECALLED_MAX];
    size_t recalled_count;
};

static void put_number(struct buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(out, (char)(number | 0x80));
    buffer_add_char(out, (char)number);
}

static size_t index_among(const struct text *texts, size_t count, struct text text)
{
    size_t index = 0;
    while (index < count && !text_equal(texts[index], text))
        index++;
    return index;
}

static void put_string(struct packer *packer, struct text text)
{
    bool is_long = text.size >= RECALLED_SIZE_MIN;
    size_t count = is_long ? packer->recalled_count : COUNT_OF(words);
    size_t index = index_among(is_long ? packer->recalled : words, count, text);
    if (index < count) {
        put_number(packer->out, (is_long ? CODE_RECALL : CODE_WORD) + index);
        return;
    }
    if (is_long && count < RECALLED_MAX)
        packer->recalled[packer->recalled_count++] = text;
    struct id id;
    if (id_parse(&id, text)) {
        put_number(packer->out, CODE_ID);
        buffer_add(packer->out, &id, sizeof id);
    } else {
        put_number(packer->out, CODE_LITERAL + text.size);
        buffer_add(packer->out, text.bytes, text.size);
    }
}

void event_pack(const struct event *event, struct buffer *out)
{
    struct packer packer = {.out = out};
    buffer_add(out, &event->id, sizeof event->id);
    buffer_add(out, &event->pubkey, sizeof event->pubkey);
    buffer_add(out, event->sig, sizeof event->sig);
    put_number(out, event->created_at);
    put_number(out, event->kind);
    put_number(out, event->tag_count);
    for (size_t i = 0; i < event->tag_count; i++) {
        put_number(out, event->tags[i].count);
        for (size_t j = 0; j < event->tags[i].count; j++)
            put_string(&packer, event->tags[i].items[j]);
    }
    put_string(&packer, event->content);
}

struct spelling {
    struct text bytes;
    bool is_id;
};

struct unpacker {
    struct text rest;
    bool damaged;
    struct spelling recalled[RECALLED_MAX];
    size_t recalled_count;
};

static struct text take_bytes(struct unpacker *unpacker, uint64_t size)
{
    if (size > unpacker->rest.size) {
        unpacker->damaged = true;
        size = 0;
    }
    struct text taken = {unpacker->rest.bytes, size};
    unpacker->rest = (struct text){taken.bytes + size, unpacker->rest.size - size};
    return taken;
}

static uint64_t take_number(struct unpacker *unpacker)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && unpacker->rest.size > 0; shift += 7) {
        uint8_t byte = (uint8_t)take_bytes(unpacker, 1).bytes[0];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    unpacker->damaged = true;
    return 0;
}

static struct spelling take_spelling(struct unpacker *unpacker)
{
    uint64_t code = take_number(unpacker);
    if (code >= CODE_WORD && code < CODE_RECALL)
        return (struct spelling){words[code - CODE_WORD], false};
    if (code >= CODE_RECALL && code < CODE_LITERAL) {
        unpacker->damaged |= code - CODE_RECALL >= unpacker->recalled_count;
        return unpacker->recalled[code - CODE_RECALL];
    }
    bool is_id = code == CODE_ID;
    struct spelling spelling = {
        take_bytes(unpacker, is_id ? sizeof(struct id) : code - CODE_LITERAL), is_id};
    if (spelling.bytes.size >= RECALLED_SIZE_MIN && unpacker->recalled_count < RECALLED_MAX)
        unpacker->recalled[unpacker->recalled_count++] = spelling;
    return spelling;
}

static void take_item(struct unpacker *unpacker, struct event *event)
{
    struct spelling spelling = take_spelling(unpacker);
    if (!spelling.is_id) {
        event_add_item(event, spelling.bytes);
        return;
    }
    char *room = event_item_room(event, 2 * spelling.bytes.size);
    if (room) {
        hex_encode(room, (const uint8_t *)spelling.bytes.bytes, spelling.bytes.size);
        event_item_used(event, 2 * spelling.bytes.size);
    }
}

bool event_unpack(struct event *event, struct text packed)
{
    struct unpacker unpacker = {.rest = packed};
    const struct packed_head *head = (const void *)take_bytes(&unpacker, sizeof *head).bytes;
    if (unpacker.damaged)
        return false;
    event_begin(event);
    event->id = head->id;
    event->pubkey = head->pubkey;
    memcpy(event->sig, head->sig, sizeof event->sig);
    event->created_at = take_number(&unpacker);
    event->kind = (uint16_t)take_number(&unpacker);
    size_t items = 0;
    for (uint64_t tags = take_number(&unpacker); tags > 0 && !unpacker.damaged; tags--) {
        event_open_tag(event);
        uint64_t left = take_number(&unpacker);
        for (unpacker.damaged |= left == 0; left > 0 && !unpacker.damaged; left--, items++)
            take_item(&unpacker, event);
    }
    take_item(&unpacker, event);
    return !unpacker.damaged && unpacker.rest.size == 0 && event_end_with_item(event, items);
}
