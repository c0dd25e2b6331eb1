#include "daemon/feed/interests.h"

#include "storage/postings.h"

#include <stdlib.h>

/* In place of a tag's letter. */
enum {
    BY_ID = 1,
    BY_AUTHOR,
    BY_KIND
};

struct interest {
    lws_dll2_t link;
    struct subscription *subscription;
    int32_t key;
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
    return &feed->interests[(uint32_t)key % COUNT_OF(feed->interests)];
}

static void add(struct subscription *subscription, int32_t key)
{
    struct interest *interest = &subscription->interests[subscription->interest_count++];
    *interest = (struct interest){.subscription = subscription, .key = key};
    lws_dll2_add_tail(&interest->link, bucket_of(subscription->connection->feed, key));
}

bool interests_add(struct subscription *subscription)
{
    const struct filters *filters = &subscription->filters;
    size_t count = 0;
    for (size_t i = 0; i < filters->count; i++) {
        struct choice choice = narrowest(&filters->each[i]);
        count += choice.list ? choice.list->count : 1;
    }
    if (count == 0)
        return true;
    subscription->interests = malloc(count * sizeof *subscription->interests);
    for (size_t i = 0; subscription->interests && i < filters->count; i++) {
        struct choice choice = narrowest(&filters->each[i]);
        if (!choice.list)
            add(subscription, POSTING_ANY);
        for (size_t j = 0; choice.list && j < choice.list->count; j++)
            add(subscription, posting_key_of_tag(choice.letter, choice.list->values[j]));
    }
    return subscription->interests;
}

void interests_remove(struct subscription *subscription)
{
    for (size_t i = 0; i < subscription->interest_count; i++)
        lws_dll2_remove(&subscription->interests[i].link);
    free(subscription->interests);
}

static bool matches(const struct filters *filters, const struct event *event)
{
    for (size_t i = 0; i < filters->count; i++)
        if (filter_matches(&filters->each[i], event))
            return true;
    return false;
}

static void visit_key(struct feed *feed, int32_t key,
                      void (*visit)(struct subscription *, int64_t no), int64_t no)
{
    for (lws_dll2_t *link = bucket_of(feed, key)->head; link; link = link->next) {
        const struct interest *interest = lws_container_of(link, struct interest, link);
        struct subscription *subscription = interest->subscription;
        if (interest->key != key || subscription->last_tried == no)
            continue;
        subscription->last_tried = no;
        if (matches(&subscription->filters, &feed->event))
            visit(subscription, no);
    }
}

void interests_visit(struct feed *feed, void (*visit)(struct subscription *, int64_t no),
                     int64_t no)
{
    const struct event *event = &feed->event;
    const int32_t keys[] = {
        POSTING_ANY,
        posting_key_of_tag(BY_ID, (struct text){(const char *)&event->id, sizeof event->id}),
        posting_key_of_tag(BY_AUTHOR,
                           (struct text){(const char *)&event->pubkey, sizeof event->pubkey}),
        posting_key_of_tag(BY_KIND, (struct text){(const char *)&event->kind, sizeof event->kind}),
    };
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        if (tag->count > 1 && tag->items[0].size == 1)
            visit_key(feed, posting_key_of_tag(tag->items[0].bytes[0], tag->items[1]), visit, no);
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        visit_key(feed, keys[i], visit, no);
}
