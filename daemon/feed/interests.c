#include "daemon/feed/interests.h"

#include "base/dice.h"
#include "storage/postings.h"

#include <search.h>
#include <stdlib.h>

/* In place of a tag's letter. */
enum {
    BY_ID = 1,
    BY_AUTHOR,
    BY_KIND
};

enum {
    SEARCH_SLACK = 512
};

struct interest {
    lws_dll2_t link;
    struct connection *connection;
    int32_t key;
    uint32_t uses;
};

struct choice {
    const struct filter_list *list; /* NULL when the filter gives only times */
    char letter;
};

static struct choice narrowest(const struct filter *filter)
{
    if (filter->ids.given)
        return (struct choice){&filter->ids, BY_ID};
    for (const struct filter_list *tag = filter->tags; tag < filter->tags + filter->tag_count;
         tag++)
        if (!filter->authors.given || filter_list_names_ids(tag))
            return (struct choice){tag, tag->letter};
    if (filter->authors.given)
        return (struct choice){&filter->authors, BY_AUTHOR};
    return (struct choice){filter->kinds.given ? &filter->kinds : NULL, BY_KIND};
}

static lws_dll2_owner_t *bucket_of(struct feed *feed, int32_t key)
{
    return &feed->interests[scramble((uint32_t)key + feed->interest_seed) %
                            COUNT_OF(feed->interests)];
}

static void sketch_key(const struct feed *feed, struct sketch *sketch, int32_t key)
{
    uint64_t hash = scramble((uint32_t)key + feed->interest_seed);
    sketch->words[hash / 64 % COUNT_OF(sketch->words)] |= UINT64_C(1) << hash % 64;
}

static bool sketches_meet(const struct sketch *a, const struct sketch *b)
{
    uint64_t shared = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        shared |= a->words[i] & b->words[i];
    return shared;
}

static int compare_keys(const void *left, const void *right)
{
    int32_t a = ((const struct interest *)left)->key;
    int32_t b = ((const struct interest *)right)->key;
    return (a > b) - (a < b);
}

static struct interest *find(struct connection *connection, int32_t key)
{
    struct interest **found =
        tfind(&(struct interest){.key = key}, &connection->interests, compare_keys);
    return found ? *found : NULL;
}

static bool add(struct subscription *subscription, int32_t key)
{
    struct connection *connection = subscription->connection;
    if (!buffer_room(&subscription->keys, sizeof key))
        return false;
    struct interest *interest = find(connection, key);
    if (!interest) {
        if (!(interest = malloc(sizeof *interest)))
            return false;
        *interest = (struct interest){.connection = connection, .key = key};
        if (!tsearch(interest, &connection->interests, compare_keys)) {
            free(interest);
            return false;
        }
        lws_dll2_add_tail(&interest->link, bucket_of(connection->feed, key));
    }
    sketch_key(connection->feed, &connection->sketch, key);
    interest->uses++;
    buffer_add(&subscription->keys, &key, sizeof key);
    return true;
}

bool interests_add(struct subscription *subscription)
{
    const struct filters *filters = &subscription->filters;
    bool added = true;
    for (size_t i = 0; added && i < filters->count; i++) {
        struct choice choice = narrowest(&filters->each[i]);
        if (!choice.list)
            added = add(subscription, POSTING_ANY);
        for (size_t j = 0; added && choice.list && j < choice.list->count; j++)
            added = add(subscription, posting_key_of_tag(choice.letter, choice.list->values[j]));
    }
    return added;
}

void interests_remove(struct subscription *subscription)
{
    struct connection *connection = subscription->connection;
    const int32_t *keys = (const int32_t *)subscription->keys.bytes;
    for (size_t i = 0; i < subscription->keys.size / sizeof *keys; i++) {
        struct interest *interest = find(connection, keys[i]);
        if (--interest->uses > 0)
            continue;
        tdelete(interest, &connection->interests, compare_keys);
        lws_dll2_remove(&interest->link);
        free(interest);
    }
    if (!connection->interests)
        connection->sketch = (struct sketch){0};
    buffer_finish(&subscription->keys);
}

struct search {
    struct feed *feed;
    int64_t no;
    void (*visit)(struct connection *, int64_t no);
    size_t met; /* interests */
    struct sketch sketch;
};

static void visit_once(struct search *search, struct connection *connection)
{
    if (connection->last_announced != search->no) {
        connection->last_announced = search->no;
        search->visit(connection, search->no);
    }
}

/* An event may have many of the keys of many connections. Then it is cheaper to try all their
 * sketches. */
static bool is_too_long(const struct search *search)
{
    return search->met > search->feed->websockets.count + SEARCH_SLACK;
}

static void visit_key(struct search *search, int32_t key)
{
    sketch_key(search->feed, &search->sketch, key);
    for (lws_dll2_t *link = bucket_of(search->feed, key)->head; link && !is_too_long(search);
         link = link->next) {
        const struct interest *interest = lws_container_of(link, struct interest, link);
        search->met++;
        if (interest->key == key)
            visit_once(search, interest->connection);
    }
}

void interests_visit(struct feed *feed, const struct event *event, int64_t no,
                     void (*visit)(struct connection *, int64_t no))
{
    const int32_t keys[] = {
        POSTING_ANY,
        posting_key_of_tag(BY_ID, (struct text){(const char *)&event->id, sizeof event->id}),
        posting_key_of_tag(BY_AUTHOR,
                           (struct text){(const char *)&event->pubkey, sizeof event->pubkey}),
        posting_key_of_tag(BY_KIND, (struct text){(const char *)&event->kind, sizeof event->kind}),
    };
    struct search search = {.feed = feed, .no = no, .visit = visit};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        visit_key(&search, keys[i]);
    for (const struct tag *tag = event->tags; tag != event->tags + event->tag_count; tag++)
        if (tag_is_indexed(tag))
            visit_key(&search, posting_key_of_tag(tag->items[0].bytes[0], tag->items[1]));
    for (lws_dll2_t *link = feed->websockets.head; link && is_too_long(&search);
         link = link->next) {
        struct connection *connection = lws_container_of(link, struct connection, link);
        if (sketches_meet(&connection->sketch, &search.sketch))
            visit_once(&search, connection);
    }
}
