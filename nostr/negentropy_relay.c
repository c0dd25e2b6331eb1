#include "nostr/negentropy_relay.h"

#include "base/sha256.h"
#include "nostr/negentropy_wire.h"

#include <endian.h>
#include <stdlib.h>

enum {
    /* A range that differs is cut into so many parts, or listed if they would be tiny. */
    PARTS = 16,
    LISTED_MAX = 2 * PARTS,
    VARINT_SIZE_MAX = 10
};

struct answering {
    const struct negentropy_record *records;
    size_t count;
    struct buffer *out;
    size_t full; /* the size of `out` at which to stop */

    size_t at;                      /* the first record that is past `bound` */
    struct negentropy_record bound; /* up to which the message has been dealt with */
    bool skipping;                  /* the answer has yet to say that it skips to there */
    uint64_t written_time;
};

static const struct negentropy_record infinity = {.created_at = UINT64_MAX};

static int in_order(const void *one, const void *other)
{
    const struct negentropy_record *a = one;
    const struct negentropy_record *b = other;
    if (a->created_at != b->created_at)
        return a->created_at < b->created_at ? -1 : 1;
    return id_compare(&a->id, &b->id);
}

void negentropy_sort(struct negentropy_record *records, size_t count)
{
    if (count > 1)
        qsort(records, count, sizeof *records, in_order);
}

static size_t spell_varint(uint8_t *bytes, uint64_t value)
{
    size_t size = 1;
    while (size < VARINT_SIZE_MAX && value >> 7 * size)
        size++;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)((value >> 7 * (size - 1 - i) & 0x7f) | (i + 1 < size ? 0x80 : 0));
    return size;
}

static void put_varint(struct buffer *out, uint64_t value)
{
    uint8_t bytes[VARINT_SIZE_MAX];
    buffer_add_hex(out, bytes, spell_varint(bytes, value));
}

/* Of the records from `at` to `end`; its first FINGERPRINT_SIZE bytes count. */
static struct id fingerprint(const struct answering *answering, size_t end)
{
    /* Each 32-bit column is summed by itself, and the carries are added last. */
    uint64_t columns[8] = {0};
    uint32_t words[8];
    for (size_t i = answering->at; i < end; i++) {
        memcpy(words, &answering->records[i].id, sizeof words);
        for (size_t j = 0; j < COUNT_OF(words); j++)
            columns[j] += le32toh(words[j]);
    }
    uint64_t carry = 0;
    for (size_t j = 0; j < COUNT_OF(words); j++, carry >>= 32) {
        carry += columns[j];
        words[j] = htole32((uint32_t)carry);
    }
    uint8_t hashed[sizeof words + VARINT_SIZE_MAX];
    memcpy(hashed, words, sizeof words);
    return sha256(hashed, sizeof words + spell_varint(hashed + sizeof words, end - answering->at));
}

static void put_head(struct answering *answering, const struct negentropy_record *bound,
                     enum range_mode mode)
{
    size_t size = sizeof bound->id;
    while (size > 0 && bound->id.bytes[size - 1] == 0)
        size--;
    put_varint(answering->out, bound->created_at == infinity.created_at
                                   ? 0
                                   : 1 + bound->created_at - answering->written_time);
    answering->written_time = bound->created_at;
    put_varint(answering->out, size);
    buffer_add_hex(answering->out, bound->id.bytes, size);
    put_varint(answering->out, mode);
}

/* Answers for the records up to `end`, which are those before `bound`. */
static void put_range(struct answering *answering, enum range_mode mode, size_t end,
                      struct negentropy_record bound)
{
    if (answering->skipping && mode != RANGE_SKIP)
        put_head(answering, &answering->bound, RANGE_SKIP);
    answering->skipping = mode == RANGE_SKIP;
    if (mode != RANGE_SKIP)
        put_head(answering, &bound, mode);
    if (mode == RANGE_FINGERPRINT) {
        struct id digest = fingerprint(answering, end);
        buffer_add_hex(answering->out, digest.bytes, FINGERPRINT_SIZE);
    } else if (mode == RANGE_ID_LIST) {
        put_varint(answering->out, end - answering->at);
        for (size_t i = answering->at; i < end; i++)
            buffer_add_hex(answering->out, answering->records[i].id.bytes, sizeof(struct id));
    }
    answering->at = end;
    answering->bound = bound;
}

/* The shortest bound between a record and the one before it. */
static struct negentropy_record bound_before(const struct negentropy_record *record)
{
    struct negentropy_record bound = {.created_at = record->created_at};
    for (size_t i = 0; i < sizeof bound.id && in_order(&bound, record - 1) <= 0; i++)
        bound.id.bytes[i] = record->id.bytes[i];
    return bound;
}

static size_t first_from(const struct answering *answering, const struct negentropy_record *bound)
{
    size_t low = answering->at;
    for (size_t high = answering->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (in_order(&answering->records[middle], bound) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void put_parts(struct answering *answering, size_t end, struct negentropy_record bound)
{
    for (size_t left = PARTS; left > 1; left--) {
        size_t cut = answering->at + (end - answering->at) / left;
        put_range(answering, RANGE_FINGERPRINT, cut, bound_before(&answering->records[cut]));
    }
    put_range(answering, RANGE_FINGERPRINT, end, bound);
}

/* As many as fit; if that is not all, the answer is full. */
static void put_ids(struct answering *answering, size_t end, struct negentropy_record bound)
{
    size_t room = 1 + (answering->full - answering->out->size) / (2 * sizeof(struct id));
    if (end - answering->at > room) {
        end = answering->at + room;
        bound = bound_before(&answering->records[end]);
    }
    put_range(answering, RANGE_ID_LIST, end, bound);
}

static bool answer_range(struct answering *answering, struct text *hex)
{
    struct range_bound spelled;
    uint64_t mode;
    uint8_t theirs[FINGERPRINT_SIZE];
    if (!take_bound(hex, &spelled) || !take_varint(hex, &mode) || mode > RANGE_ID_LIST ||
        (mode == RANGE_ID_LIST && !take_ids(hex, NULL)) ||
        (mode == RANGE_FINGERPRINT && !take_bytes(hex, theirs, sizeof theirs)))
        return false;
    struct negentropy_record bound = {answering->bound.created_at + spelled.time - 1,
                                      spelled.prefix};
    if (spelled.time == 0)
        bound = infinity;
    if (in_order(&bound, &answering->bound) < 0)
        return false;

    size_t end = first_from(answering, &bound);
    struct id ours = mode == RANGE_FINGERPRINT ? fingerprint(answering, end) : (struct id){0};
    if (mode == RANGE_SKIP ||
        (mode == RANGE_FINGERPRINT && memcmp(&ours, theirs, sizeof theirs) == 0))
        put_range(answering, RANGE_SKIP, end, bound);
    else if (mode == RANGE_ID_LIST || end - answering->at < LISTED_MAX)
        put_ids(answering, end, bound);
    else
        put_parts(answering, end, bound);
    return true;
}

bool negentropy_answer(const struct negentropy_record *records, size_t count, struct text hex,
                       size_t size, struct buffer *answer)
{
    uint8_t version;
    if (!take_bytes(&hex, &version, 1) || version >> 4 != NEGENTROPY_VERSION >> 4)
        return false;
    put_varint(answer, NEGENTROPY_VERSION);
    if (version != NEGENTROPY_VERSION)
        return true;
    struct answering answering = {
        .records = records, .count = count, .out = answer, .full = answer->size + size};
    while (hex.size > 0 && answer->size < answering.full)
        if (!answer_range(&answering, &hex))
            return false;
    if (answer->size >= answering.full && answering.bound.created_at != infinity.created_at)
        put_range(&answering, RANGE_FINGERPRINT, count, infinity);
    return true;
}
