#include "daemon/follow/selection.h"

#include "validator/kinds.h"

#include <stdlib.h>

enum {
    KIND_BITS = 16 /* bit N stands for KIND_ATTESTATION + N */
};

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
    for (unsigned bit = 0; bit < KIND_BITS; bit++) {
        if (kinds >> bit & 1) {
            buffer_printf(out, "%c%u", separator,
                          bit == 1   ? 5
                          : bit == 2 ? 62
                                     : KIND_ATTESTATION + bit);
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

bool selection_matches(const struct selection *selection, const struct buffer *pool,
                       const struct event *event)
{
    const struct slice *lists = selection->lists;
    unsigned bit = event->kind == 5    ? 1
                   : event->kind == 62 ? 2
                                       : (unsigned)event->kind - KIND_ATTESTATION;
    return (!selection->kinds || (bit < KIND_BITS && selection->kinds >> bit & 1)) &&
           event->created_at >= selection->since && event->created_at <= selection->until &&
           allows(lists[LIST_IDS], pool, &event->id) &&
           allows(lists[LIST_AUTHORS], pool, &event->pubkey) &&
           (lists[LIST_SUBJECTS].count == 0 || names_a_subject(lists[LIST_SUBJECTS], pool, event));
}

size_t selection_value_count(const struct selection *selection)
{
    size_t count = 0;
    for (size_t list = 0; list < LIST_COUNT; list++)
        count += selection->lists[list].count;
    return count;
}

bool selection_split(struct selection *selection, struct selection *other)
{
    size_t longest = 0;
    for (size_t list = 1; list < LIST_COUNT; list++)
        if (selection->lists[list].count > selection->lists[longest].count)
            longest = list;
    *other = *selection;
    struct slice *kept = &selection->lists[longest];
    if (kept->count > 1) {
        size_t moved = kept->count / 2;
        kept->count -= moved;
        other->lists[longest] = (struct slice){kept->start + kept->count, moved};
        return true;
    }
    for (int moved = __builtin_popcount(selection->kinds) / 2; moved > 0; moved--)
        selection->kinds &= selection->kinds - 1;
    other->kinds ^= selection->kinds;
    return other->kinds != 0;
}
