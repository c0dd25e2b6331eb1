/* A merge of runs of postings, one for each key and kind that a filter can be found under. */
#include "storage/feed_query.h"

#include "storage/events.h"
#include "storage/id_index.h"
#include "storage/postings.h"
#include "storage/sql.h"
#include "validator/kinds.h"

#include <stdlib.h>

enum {
    SAMPLE_SIZE = 256, /* postings counted to tell a rare value from a common one */
    SAMPLE_EFFORT = 8,
    SINGLE_EFFORT = 4,
    /* What takes as long as a look-up: unpacking so much, or trying a filter on so many tags. */
    EFFORT_BYTES = 2048,
    EFFORT_TAGS = 32
};

struct run {
    int64_t created_at, no; /* its newest posting that was not taken yet */
    int32_t key;
    uint16_t kind;
    uint8_t filter;
    bool single; /* an event that was asked for by id, or is partly posted */
};

struct match {
    struct id id;
    int64_t no;
    uint32_t filters; /* a bit for each that it matches */
};

_Static_assert(FILTERS_MAX <= 32, "struct match has a bit for each filter");

struct feed_query {
    const struct filters *filters;
    uint64_t wanted[FILTERS_MAX]; /* what is left of each limit */
    bool limited;

    /* The runs are open for this many filters, and this many values of the next one's `list`. */
    size_t filters_opened, values_opened;
    const struct filter_list *list;
    int64_t partly_posted; /* the last such event that was opened for it; -1 after all */

    struct buffer runs; /* a heap of struct run, newest first */
    int64_t last_taken;

    struct buffer ties; /* struct match, all created at `second` */
    int64_t second;
    bool ties_sorted; /* then they leave from the end */
};

struct feed_query *feed_query_create(const struct filters *filters)
{
    struct feed_query *query = calloc(1, sizeof *query);
    if (!query)
        return NULL;
    query->filters = filters;
    for (size_t i = 0; i < filters->count; i++) {
        query->wanted[i] = filters->each[i].limit;
        query->limited |= query->wanted[i] != UINT64_MAX;
    }
    return query;
}

void feed_query_destroy(struct feed_query *query)
{
    if (!query)
        return;
    buffer_finish(&query->runs);
    buffer_finish(&query->ties);
    free(query);
}

size_t feed_query_memory(const struct feed_query *query)
{
    return query ? query->runs.capacity + query->ties.capacity : 0;
}

bool feed_query_reached_limit(const struct feed_query *query)
{
    for (size_t i = 0; i < query->filters->count; i++)
        if (query->wanted[i] == 0)
            return true;
    return false;
}

bool store_load_served(struct store *store, int64_t no, struct event *event)
{
    sqlite3_stmt *row =
        sql_query(store, "SELECT body FROM events WHERE no = ? AND served", ARGS(INT(no)));
    if (!sql_row(store, row))
        return false;
    bool loaded = sql_event(store, row, 0, event);
    sqlite3_reset(row);
    return loaded;
}

static int effort_of(const struct event *event)
{
    size_t size = event->content.size;
    for (const struct tag *tag = event->tags; tag != event->tags + event->tag_count; tag++)
        for (size_t i = 0; i < tag->count; i++)
            size += sizeof *tag->items + tag->items[i].size;
    return (int)(size / EFFORT_BYTES);
}

static bool newer(const struct run *a, const struct run *b)
{
    return a->created_at != b->created_at ? a->created_at > b->created_at : a->no > b->no;
}

static void push_run(struct feed_query *query, struct run run)
{
    size_t at = query->runs.size / sizeof run;
    buffer_add(&query->runs, &run, sizeof run);
    if (query->runs.failed)
        return;
    struct run *heap = (struct run *)query->runs.bytes;
    for (; at > 0 && newer(&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = run;
}

static struct run pop_run(struct feed_query *query)
{
    struct run *heap = (struct run *)query->runs.bytes;
    struct run newest = heap[0];
    query->runs.size -= sizeof newest;
    size_t last = query->runs.size / sizeof newest;
    size_t at = 0;
    for (size_t child = 1; child < last; at = child, child = 2 * at + 1) {
        child += child + 1 < last && newer(&heap[child + 1], &heap[child]);
        if (!newer(&heap[child], &heap[last]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[last];
    return newest;
}

/* Moves a run to its next posting, and keeps it if there is one. */
static void advance(struct feed_query *query, struct store *store, struct run run)
{
    sqlite3_stmt *row =
        sql_query(store,
                  "SELECT created_at, event FROM postings WHERE key = ? AND kind = ?"
                  " AND (created_at, event) < (?, ?) ORDER BY created_at DESC, event DESC LIMIT 1",
                  ARGS(INT(run.key), INT(run.kind), INT(run.created_at), INT(run.no)));
    if (!sql_row(store, row))
        return;
    run.created_at = sqlite3_column_int64(row, 0);
    run.no = sqlite3_column_int64(row, 1);
    sqlite3_reset(row);
    if (run.created_at >= sql_time(query->filters->each[run.filter].since))
        push_run(query, run);
}

static int32_t key_of(const struct filter_list *list, size_t index)
{
    struct text value = list->values[index];
    return list->letter ? posting_key_of_tag(list->letter, value)
                        : posting_key_of_author((const struct id *)value.bytes);
}

/* A guess at how many postings a list leads to. */
static uint64_t breadth(struct store *store, const struct filter_list *list)
{
    if (list->count == 0)
        return 0;
    int64_t sample =
        sql_number(store, "SELECT count(*) FROM (SELECT 1 FROM postings WHERE key = ? LIMIT ?)",
                   ARGS(INT(key_of(list, 0)), INT(SAMPLE_SIZE)));
    /* Past the sample: a tag that names an event or a player is rarer than a word, or than us. */
    if (sample == SAMPLE_SIZE && !filter_list_names_ids(list))
        sample *= SAMPLE_SIZE;
    return (uint64_t)(sample + 1) * list->count;
}

/* The list to search by; NULL when the filter has only kinds and times. */
static const struct filter_list *narrowest(struct store *store, const struct filter *filter,
                                           int *effort)
{
    if (filter->ids.given)
        return &filter->ids;
    const struct filter_list *best = filter->authors.given ? &filter->authors : NULL;
    for (const struct filter_list *tag = filter->tags; tag < filter->tags + filter->tag_count;
         tag++) {
        *effort -= best ? 2 * SAMPLE_EFFORT : 0;
        if (!best || breadth(store, tag) <= breadth(store, best))
            best = tag;
    }
    return best;
}

static void open_key(struct feed_query *query, struct store *store, int32_t key, int *effort)
{
    const struct filter *filter = &query->filters->each[query->filters_opened];
    for (int64_t from = 0;; --*effort) {
        from = sql_number(
            store,
            "SELECT kind + 1 FROM postings WHERE key = ? AND kind >= ? ORDER BY kind LIMIT 1",
            ARGS(INT(key), INT(from)));
        if (from == 0)
            return;
        uint16_t kind = (uint16_t)(from - 1);
        if (filter_allows_kind(filter, kind))
            advance(query, store,
                    (struct run){sql_time(filter->until), INT64_MAX, key, kind,
                                 (uint8_t)query->filters_opened, false});
    }
}

static void open_single(struct feed_query *query, struct store *store, int64_t no, int *effort,
                        struct event *event)
{
    *effort -= SINGLE_EFFORT;
    if (!no || !store_load_served(store, no, event))
        return;
    *effort -= effort_of(event);
    push_run(query, (struct run){sql_time(event->created_at), no, 0, event->kind,
                                 (uint8_t)query->filters_opened, true});
}

/* Before the keys are opened, so that an event that is completed meanwhile is not missed. */
static bool open_partly_posted(struct feed_query *query, struct store *store, int *effort,
                               struct event *event)
{
    if (query->partly_posted < 0)
        return false;
    int64_t no = store_next_partly_posted(store, query->partly_posted);
    query->partly_posted = no ? no : -1;
    if (no)
        open_single(query, store, no, effort, event);
    return no;
}

static void open_next(struct feed_query *query, struct store *store, int *effort,
                      struct event *event)
{
    const struct filter *filter = &query->filters->each[query->filters_opened];
    if (filter->limit > 0) {
        if (!query->list)
            query->list = narrowest(store, filter, effort);
        const struct filter_list *list = query->list;
        if (list && list->letter && open_partly_posted(query, store, effort, event))
            return;
        if (list && query->values_opened < list->count) {
            size_t index = query->values_opened++;
            if (list == &filter->ids)
                open_single(query, store,
                            store_find_event(store, (const struct id *)list->values[index].bytes),
                            effort, event);
            else
                open_key(query, store, key_of(list, index), effort);
            return;
        }
        if (!list)
            open_key(query, store, POSTING_ANY, effort);
    }
    query->filters_opened++;
    query->list = NULL;
    query->values_opened = 0;
    query->partly_posted = 0;
}

bool store_is_foreign_verdict(struct store *store, int64_t no, const struct event *event)
{
    return (event->kind == KIND_RESULT || event->kind == KIND_LABEL) &&
           sql_number(store, "SELECT relay FROM events WHERE no = ?", ARGS(INT(no))) !=
               RELAY_OURSELVES;
}

/* Takes the newest posting. Its `filters` is 0 unless it is a new match, which fills `event`. */
static struct match take_posting(struct feed_query *query, struct store *store, int *effort,
                                 struct event *event)
{
    struct run run = pop_run(query);
    struct match match = {.no = run.no};
    if (query->wanted[run.filter] == 0)
        return match;
    if (!run.single)
        advance(query, store, run);
    /* The runs that hold one event come to it one after another. */
    if (run.no == query->last_taken || !store_load_served(store, run.no, event))
        return match;
    query->last_taken = run.no;
    query->second = run.created_at;
    match.id = event->id;
    struct tag_index tags = {0};
    if (query->filters->count > 1)
        tag_index_build(&tags, event);
    for (size_t i = 0; i < query->filters->count; i++)
        if (filter_matches_indexed(&query->filters->each[i], event, &tags) &&
            (filter_names_source(&query->filters->each[i]) ||
             !store_is_foreign_verdict(store, run.no, event)))
            match.filters |= UINT32_C(1) << i;
    tag_index_finish(&tags);
    *effort -= effort_of(event) + (int)(query->filters->count * event->tag_count / EFFORT_TAGS);
    return match;
}

static int highest_id_first(const void *left, const void *right)
{
    return id_compare(&((const struct match *)right)->id, &((const struct match *)left)->id);
}

static bool ties_complete(const struct feed_query *query)
{
    return query->runs.size == 0 || query->ties.size == QUERY_TIES_MAX * sizeof(struct match) ||
           ((const struct run *)query->runs.bytes)->created_at != query->second;
}

/* Takes the lowest id. False when the filters that it matches have had enough, or it is gone. */
static bool take_tie(struct feed_query *query, struct store *store, struct event *event,
                     int64_t *no)
{
    struct match *ties = (struct match *)query->ties.bytes;
    size_t count = query->ties.size / sizeof *ties;
    if (!query->ties_sorted)
        qsort(ties, count, sizeof *ties, highest_id_first);
    query->ties_sorted = count > 1;
    query->ties.size -= sizeof *ties;

    const struct match *match = &ties[count - 1];
    bool loaded = false;
    for (size_t i = 0; i < query->filters->count; i++) {
        if (!(match->filters >> i & 1) || query->wanted[i] == 0)
            continue;
        if (!loaded && !store_load_served(store, match->no, event))
            return false;
        loaded = true;
        query->wanted[i]--;
    }
    *no = match->no;
    return loaded;
}

enum query_step feed_query_next(struct feed_query *query, struct store *store, int *effort,
                                struct event *event, int64_t *no)
{
    while (*effort > 0) {
        --*effort;
        if (query->runs.failed || query->ties.failed)
            store_fail(store, "out of memory");
        if (store_failed(store))
            return QUERY_ENDED;

        if (query->filters_opened < query->filters->count) {
            open_next(query, store, effort, event);
        } else if (query->ties.size > 0 && (query->ties_sorted || ties_complete(query))) {
            if (take_tie(query, store, event, no))
                return QUERY_FOUND;
        } else if (query->runs.size > 0) {
            struct match match = take_posting(query, store, effort, event);
            *no = match.no;
            if (match.filters && !query->limited)
                return QUERY_FOUND;
            if (match.filters)
                buffer_add(&query->ties, &match, sizeof match);
        } else {
            return QUERY_ENDED;
        }
    }
    return QUERY_PAUSED;
}
