/* Items in order; {0} is empty. */
#pragma once

#include "daemon/ingest/item.h"

struct queue {
    struct item *first, *last;
    size_t count;
};

static inline void queue_push(struct queue *queue, struct item *item)
{
    item->next = NULL;
    *(queue->last ? &queue->last->next : &queue->first) = item;
    queue->last = item;
    queue->count++;
}

static inline struct item *queue_pop(struct queue *queue)
{
    struct item *item = queue->first;
    if (item && !(queue->first = item->next))
        queue->last = NULL;
    queue->count -= item != NULL;
    return item;
}

static inline struct queue queue_take_all(struct queue *queue)
{
    struct queue all = *queue;
    *queue = (struct queue){0};
    return all;
}

static inline void queue_append(struct queue *queue, struct queue more)
{
    if (!more.first)
        return;
    *(queue->last ? &queue->last->next : &queue->first) = more.first;
    queue->last = more.last;
    queue->count += more.count;
}
