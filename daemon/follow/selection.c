#include "daemon/follow/selection.h"

#include "validator/kinds.h"

#include <assert.h>
#include <stdlib.h>

/* In the order of their bits. */
static const unsigned numbers[] = {
    KIND_ATTESTATION,      KIND_DELETION,       KIND_ERASURE,
    KIND_RULE_SYSTEM,      KIND_OPEN_CHALLENGE, KIND_PAIRING,
    KIND_DIRECT_CHALLENGE, KIND_GAME_SESSION,   KIND_PLY,
    KIND_CONCLUSION,
};

unsigned kinds_of(unsigned kind)
{
    for (size_t bit = 0; bit < COUNT_OF(numbers); bit++)
        if (numbers[bit] == kind)
            return 1U << bit;
    return 0;
}

size_t kinds_count(unsigned kinds)
{
    return (size_t)__builtin_popcount(kinds);
}

unsigned kinds_trim(unsigned kinds, size_t most)
{
    while (kinds_count(kinds) > most)
        kinds &= kinds - 1;
    return kinds;
}

unsigned kinds_highest(unsigned kinds)
{
    assert(kinds != 0);
    return numbers[__builtin_ctz(kinds_trim(kinds, 1))];
}

static int compare_ids(const void *a, const void *b)
{
    return id_compare(a, b);
}

struct slice slice_close(struct buffer *pool, size_t size)
{
    struct slice slice = {size / sizeof(struct id), 0};
    size_t added = (pool->size - size) / sizeof(struct id);
    if (added == 0)
        return slice;
    struct id *ids = slice_ids(slice, pool);
    qsort(ids, added, sizeof *ids, compare_ids);
    for (size_t i = 0; i < added; i++)
        if (i == 0 || !id_equal(&ids[i], &ids[slice.count - 1]))
            ids[slice.count++] = ids[i];
    pool->size = size + slice.count * sizeof *ids;
    return slice;
}

const struct id *slice_find(struct slice slice, const struct buffer *pool, const struct id *id)
{
    return slice.count ? bsearch(id, slice_ids(slice, pool), slice.count, sizeof *id, compare_ids)
                       : NULL;
}

static void open_member(struct buffer *out, const char *name)
{
    if (out->size > 0 && out->bytes[out->size - 1] != '{')
        buffer_add_char(out, ',');
    buffer_printf(out, "\"%s\":", name);
}

static void write_number(struct buffer *out, const char *name, uint64_t value, uint64_t unsaid)
{
    if (value != unsaid) {
        open_member(out, name);
        buffer_add_uint(out, value);
    }
}

static void write_kinds(struct buffer *out, unsigned kinds)
{
    char separator = '[';
    open_member(out, "kinds");
    for (unsigned bit = 0; bit < COUNT_OF(numbers); bit++) {
        if (kinds >> bit & 1) {
            buffer_printf(out, "%c%u", separator, numbers[bit]);
            separator = ',';
        }
    }
    buffer_add_char(out, ']');
}

void selection_write(const struct selection *selection, const struct buffer *pool, uint64_t limit,
                     struct buffer *out)
{
    static const char *const names[LIST_COUNT] = {"ids", "#e", "authors"};
    buffer_add_char(out, '{');
    if (selection->kinds)
        write_kinds(out, selection->kinds);
    for (size_t list = 0; list < LIST_COUNT; list++) {
        struct slice slice = selection->lists[list];
        if (slice.count == 0)
            continue;
        open_member(out, names[list]);
        for (size_t i = 0; i < slice.count; i++) {
            buffer_add_char(out, i > 0 ? ',' : '[');
            buffer_add_json_id(out, &slice_ids(slice, pool)[i]);
        }
        buffer_add_char(out, ']');
    }
    write_number(out, "since", selection->since, 0);
    write_number(out, "until", selection->until, FOREVER);
    write_number(out, "limit", limit, 0);
    buffer_add_char(out, '}');
}

static bool allows(struct slice slice, const struct buffer *pool, const struct id *id)
{
    return slice.count == 0 || slice_find(slice, pool, id);
}

/* In any case of hex, as strfry indexes it. */
static bool names_a_subject(struct slice slice, const struct buffer *pool,
                            const struct event *event)
{
    struct id id;
    for (const struct tag *tag = event->tags; tag < event->tags + event->tag_count; tag++)
        if (tag_is(tag, "e") && hex_decode_any_case(id.bytes, sizeof id, tag_item(tag, 1)) &&
            slice_find(slice, pool, &id))
            return true;
    return false;
}

bool selection_matches_undated(const struct selection *selection, const struct buffer *pool,
                               const struct event *event)
{
    const struct slice *lists = selection->lists;
    return (!selection->kinds || selection->kinds & kinds_of(event->kind)) &&
           allows(lists[LIST_IDS], pool, &event->id) &&
           allows(lists[LIST_AUTHORS], pool, &event->pubkey) &&
           (lists[LIST_SUBJECTS].count == 0 || names_a_subject(lists[LIST_SUBJECTS], pool, event));
}

bool selection_matches(const struct selection *selection, const struct buffer *pool,
                       const struct event *event)
{
    return event->created_at >= selection->since && event->created_at <= selection->until &&
           selection_matches_undated(selection, pool, event);
}

size_t selection_width(const struct selection *selection)
{
    size_t width = 0;
    for (size_t list = 0; list < LIST_COUNT; list++)
        if (selection->lists[list].count > width)
            width = selection->lists[list].count;
    return width;
}

bool selection_halve_list(struct selection *selection, enum list list, struct selection *other)
{
    struct slice *kept = &selection->lists[list];
    size_t moved = kept->count / 2;
    *other = *selection;
    kept->count -= moved;
    other->lists[list] = (struct slice){kept->start + kept->count, moved};
    return moved > 0;
}

static bool split_kinds(struct selection *selection, size_t kept, struct selection *other)
{
    *other = *selection;
    selection->kinds = kinds_trim(other->kinds, kept);
    other->kinds ^= selection->kinds;
    return other->kinds != 0;
}

bool selection_halve_kinds(struct selection *selection, struct selection *other)
{
    return split_kinds(selection, (kinds_count(selection->kinds) + 1) / 2, other);
}

bool selection_fit(struct selection *selection, size_t values, size_t kinds,
                   struct selection *other)
{
    for (enum list list = 0; list < LIST_COUNT; list++)
        if (selection->lists[list].count > values)
            return selection_halve_list(selection, list, other);
    return split_kinds(selection, kinds, other);
}
