/* A binary heap by rank and then by age, whose places count from 1. */
#include "base/fair_queue.h"

void fair_queue_finish(struct fair_queue *queue)
{
    buffer_finish(&queue->heap);
}

static struct share *at(const struct fair_queue *queue, size_t place)
{
    return ((struct share **)queue->heap.bytes)[place - 1];
}

static void put(struct fair_queue *queue, size_t place, struct share *share)
{
    ((struct share **)queue->heap.bytes)[place - 1] = share;
    share->place = place;
}

static bool precedes(const struct share *a, const struct share *b)
{
    return a->rank != b->rank ? a->rank < b->rank : a->serial < b->serial;
}

/* Fills the vacant place, moving the share up or down from it. */
static void settle(struct fair_queue *queue, size_t place, struct share *share)
{
    size_t count = fair_queue_count(queue);
    for (; place > 1 && precedes(share, at(queue, place / 2)); place /= 2)
        put(queue, place, at(queue, place / 2));
    for (size_t child; (child = 2 * place) <= count; place = child) {
        child += child < count && precedes(at(queue, child + 1), at(queue, child));
        if (precedes(share, at(queue, child)))
            break;
        put(queue, place, at(queue, child));
    }
    put(queue, place, share);
}

bool fair_queue_add(struct fair_queue *queue, struct share *share, int64_t lead, int64_t expected)
{
    if (share_waits(share))
        return true;
    queue->heap.failed = false;
    if (!buffer_room(&queue->heap, sizeof(struct share *)))
        return false;
    queue->heap.size += sizeof(struct share *);
    /* The level is kept above any lead, so that zero is always the least use. */
    if (queue->level < lead)
        queue->level = lead;
    if (share->used < queue->level - lead)
        share->used = queue->level - lead;
    share->rank = share->used + expected;
    share->serial = queue->added++;
    settle(queue, fair_queue_count(queue), share);
    return true;
}

void fair_queue_remove(struct fair_queue *queue, struct share *share)
{
    if (!share_waits(share))
        return;
    struct share *last = at(queue, fair_queue_count(queue));
    queue->heap.size -= sizeof(struct share *);
    if (last != share)
        settle(queue, share->place, last);
    share->place = 0;
}

struct share *fair_queue_first(const struct fair_queue *queue)
{
    return queue->heap.size > 0 ? at(queue, 1) : NULL;
}

struct share *fair_queue_take(struct fair_queue *queue)
{
    struct share *first = fair_queue_first(queue);
    if (!first)
        return NULL;
    fair_queue_remove(queue, first);
    if (first->used > queue->level)
        queue->level = first->used;
    return first;
}

void fair_queue_charge(struct fair_queue *queue, struct share *share, int64_t cost)
{
    /* At half their pace, so that the busy use up their lead. */
    int64_t sharers = 2 * ((int64_t)fair_queue_count(queue) + 1);
    share->used += cost;
    queue->unshared += cost;
    queue->level += queue->unshared / sharers;
    queue->unshared %= sharers;
}
