/* A NIP-01 filter. */
#pragma once

#include "nostr/event.h"

enum {
    FILTER_TAGS_MAX = 8 /* members such as "#e" */
};

/* One list of a filter. A list that is given but empty matches nothing. */
struct filter_list {
    bool given;
    char letter;         /* of a tag */
    struct text *values; /* sorted and distinct; an id or a key is its 32 bytes */
    size_t count;
};

struct filter {
    struct filter_list ids, authors, kinds, tags[FILTER_TAGS_MAX];
    size_t tag_count;
    uint64_t since, until; /* both included */
    uint64_t limit;        /* UINT64_MAX when there is none */

    char *bytes; /* private */
};

/*
 * Reads one filter object. A null member is absent; an unknown one is a fault, since ignoring it
 * would answer another question. On false, json->error says why and there is nothing to finish.
 */
bool filter_read(struct filter *filter, struct json *json);
void filter_finish(struct filter *filter);

/* Whether a tag's values look like ids or keys, which few events share. */
static inline bool filter_list_names_ids(const struct filter_list *list)
{
    return list->count > 0 && list->values[0].size == 2 * sizeof(struct id);
}

bool filter_allows_kind(const struct filter *filter, uint16_t kind);

/* Whether the event meets every member but `limit`. */
bool filter_matches(const struct filter *filter, const struct event *event);

/* A wide event's tags in order, for matching it against many filters; {0} is empty. */
struct tag_index {
    struct buffer sorted;
};

/* Borrows from the event. It stays empty for a narrow event, or without memory, and still serves.
 */
void tag_index_build(struct tag_index *index, const struct event *event);
void tag_index_finish(struct tag_index *index);

/* The same answer, at a cost that grows with the filter or with the event, but not with both. */
bool filter_matches_indexed(const struct filter *filter, const struct event *event,
                            const struct tag_index *index);
