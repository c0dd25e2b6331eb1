#include "nostr/filter.h"

#include <stdlib.h>

enum {
    UNINDEXED_TAGS_MAX = 16,
    SKIP_DEPTH = 16
};

struct reader {
    struct json *json;
    char *spare;      /* in filter->bytes. No value is longer than its JSON and what follows it. */
    unsigned numbers; /* those of since, until and limit that were read */
};

/* Each gives a value whose `bytes` is NULL when there is none to keep. */
typedef struct text value_reader(struct reader *reader);

static struct text keep(struct reader *reader, size_t size)
{
    reader->spare += size;
    return (struct text){reader->spare - size, size};
}

static struct text read_id(struct reader *reader)
{
    char scratch[2 * sizeof(struct id)];
    struct json_string string;
    struct id id;
    if (!json_string(reader->json, &string) ||
        !hex_decode_any_case(id.bytes, sizeof id, json_value(string, scratch, sizeof scratch))) {
        json_fail(reader->json, "ids and authors must be 64 hex digits each");
        return (struct text){0};
    }
    memcpy(reader->spare, &id, sizeof id);
    return keep(reader, sizeof id);
}

static struct text read_kind(struct reader *reader)
{
    uint64_t number = 0;
    if (!json_uint(reader->json, &number) || number > UINT16_MAX)
        return (struct text){0};
    uint16_t kind = (uint16_t)number;
    memcpy(reader->spare, &kind, sizeof kind);
    return keep(reader, sizeof kind);
}

static struct text read_string(struct reader *reader)
{
    struct json_string string;
    if (!json_string(reader->json, &string))
        return (struct text){0};
    return keep(reader, json_unescape(reader->spare, string));
}

static int compare_values(const void *left, const void *right)
{
    const struct text *a = left;
    const struct text *b = right;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return memcmp(a->bytes, b->bytes, a->size);
}

static void read_list(struct reader *reader, struct filter_list *list, value_reader *read_value)
{
    struct json *json = reader->json;
    if (list->given) {
        json_fail(json, "a filter has a member twice");
        return;
    }
    struct buffer values = {0};
    for (bool more = json_array(json); more; more = json_next_element(json)) {
        struct text value = read_value(reader);
        if (value.bytes)
            buffer_add(&values, &value, sizeof value);
    }
    if (values.failed)
        json_fail(json, event_out_of_memory);
    list->given = true;
    list->values = (struct text *)values.bytes;

    size_t count = values.size / sizeof(struct text);
    if (count > 1)
        qsort(list->values, count, sizeof(struct text), compare_values);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !text_equal(list->values[i], list->values[list->count - 1]))
            list->values[list->count++] = list->values[i];
}

static void read_tag(struct reader *reader, struct filter *filter, struct text name)
{
    if (name.size != 2 || (name.bytes[1] | 0x20) < 'a' || (name.bytes[1] | 0x20) > 'z') {
        json_fail(reader->json, "only tags named by one letter can be searched");
        return;
    }
    size_t index = 0;
    while (index < filter->tag_count && filter->tags[index].letter != name.bytes[1])
        index++;
    if (index == FILTER_TAGS_MAX) {
        json_fail(reader->json, "a filter may search at most 8 tags");
        return;
    }
    filter->tag_count += index == filter->tag_count;
    filter->tags[index].letter = name.bytes[1];
    read_list(reader, &filter->tags[index], read_string);
}

static void read_number(struct reader *reader, uint64_t *number, unsigned bit)
{
    if (reader->numbers & bit)
        json_fail(reader->json, "a filter has a member twice");
    reader->numbers |= bit;
    json_uint(reader->json, number);
}

static void read_member(struct reader *reader, struct filter *filter, struct json_string key)
{
    char scratch[64];
    struct text name = json_value(key, scratch, sizeof scratch);
    if (text_is(name, "ids"))
        read_list(reader, &filter->ids, read_id);
    else if (text_is(name, "authors"))
        read_list(reader, &filter->authors, read_id);
    else if (text_is(name, "kinds"))
        read_list(reader, &filter->kinds, read_kind);
    else if (text_starts(name, "#"))
        read_tag(reader, filter, name);
    else if (text_is(name, "since"))
        read_number(reader, &filter->since, 1);
    else if (text_is(name, "until"))
        read_number(reader, &filter->until, 2);
    else if (text_is(name, "limit"))
        read_number(reader, &filter->limit, 4);
    else
        json_fail(reader->json,
                  "a filter has only ids, authors, kinds, #<letter>, since, until and limit");
}

bool filter_read(struct filter *filter, struct json *json)
{
    *filter = (struct filter){.until = UINT64_MAX, .limit = UINT64_MAX};
    struct json ahead = *json;
    if (!json_skip(&ahead, SKIP_DEPTH))
        return json_fail(json, ahead.error);
    filter->bytes = malloc((size_t)(ahead.at - json->at));
    if (!filter->bytes)
        return json_fail(json, event_out_of_memory);

    struct reader reader = {json, filter->bytes, 0};
    struct json_string key;
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key))
        if (!json_null(json))
            read_member(&reader, filter, key);
    if (json->error)
        filter_finish(filter);
    return !json->error;
}

void filter_finish(struct filter *filter)
{
    free(filter->ids.values);
    free(filter->authors.values);
    free(filter->kinds.values);
    for (size_t i = 0; i < filter->tag_count; i++)
        free(filter->tags[i].values);
    free(filter->bytes);
    *filter = (struct filter){0};
}

static bool allows(const struct filter_list *list, const void *bytes, size_t size)
{
    struct text value = {bytes, size};
    return !list->given || (list->count > 0 && bsearch(&value, list->values, list->count,
                                                       sizeof value, compare_values));
}

bool filter_allows_kind(const struct filter *filter, uint16_t kind)
{
    return allows(&filter->kinds, &kind, sizeof kind);
}

struct indexed_tag {
    char letter;
    struct text value;
};

static int compare_tags(const void *left, const void *right)
{
    const struct indexed_tag *a = left;
    const struct indexed_tag *b = right;
    return a->letter != b->letter ? a->letter - b->letter : compare_values(&a->value, &b->value);
}

void tag_index_build(struct tag_index *index, const struct event *event)
{
    struct buffer *sorted = &index->sorted;
    buffer_clear(sorted);
    for (size_t i = 0; event->tag_count > UNINDEXED_TAGS_MAX && i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        /* One that no filter can name keeps its place, so that the index is never found empty. */
        struct indexed_tag entry = {0, text_of("")};
        if (tag_is_indexed(tag))
            entry = (struct indexed_tag){tag->items[0].bytes[0], tag->items[1]};
        buffer_add(sorted, &entry, sizeof entry);
    }
    if (sorted->failed)
        buffer_clear(sorted);
    if (sorted->size > 0)
        qsort(sorted->bytes, event->tag_count, sizeof(struct indexed_tag), compare_tags);
}

void tag_index_finish(struct tag_index *index)
{
    buffer_finish(&index->sorted);
}

static bool has_listed_tag(const struct event *event, const struct tag_index *index,
                           const struct filter_list *list)
{
    if (index->sorted.size > 0 && list->count < event->tag_count) {
        for (size_t i = 0; i < list->count; i++)
            if (bsearch(&(struct indexed_tag){list->letter, list->values[i]}, index->sorted.bytes,
                        event->tag_count, sizeof(struct indexed_tag), compare_tags))
                return true;
        return false;
    }
    for (const struct tag *tag = event->tags; tag != event->tags + event->tag_count; tag++)
        if (tag->count > 1 && text_equal(tag->items[0], (struct text){&list->letter, 1}) &&
            allows(list, tag->items[1].bytes, tag->items[1].size))
            return true;
    return false;
}

bool filter_matches(const struct filter *filter, const struct event *event)
{
    return filter_matches_indexed(filter, event, &(struct tag_index){{0}});
}

bool filter_matches_indexed(const struct filter *filter, const struct event *event,
                            const struct tag_index *index)
{
    if (event->created_at < filter->since || event->created_at > filter->until ||
        !filter_allows_kind(filter, event->kind) ||
        !allows(&filter->ids, &event->id, sizeof event->id) ||
        !allows(&filter->authors, &event->pubkey, sizeof event->pubkey))
        return false;
    for (size_t i = 0; i < filter->tag_count; i++)
        if (event->tag_count == 0 || !has_listed_tag(event, index, &filter->tags[i]))
            return false;
    return true;
}
