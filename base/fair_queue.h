/*
 * Shares something out: the one who has used least goes first, and one who has been idle starts a
 * little ahead of the busy. {0} is an empty queue, and a share that has used nothing.
 */
#pragma once

#include "base/buffer.h"

struct share {
    int64_t used;

    int64_t rank; /* private */
    uint64_t serial;
    size_t place;
};

struct fair_queue {
    struct buffer heap;
    int64_t level;    /* what one who had always been busy would have used */
    int64_t unshared; /* too little yet to raise the level */
    uint64_t added;
};

void fair_queue_finish(struct fair_queue *queue);

/*
 * Unless it waits already. `lead` is how far ahead of the busy it may be; `expected` is what its
 * turn may cost, so that the cheap go first. False when out of memory.
 */
bool fair_queue_add(struct fair_queue *queue, struct share *share, int64_t lead, int64_t expected);
void fair_queue_remove(struct fair_queue *queue, struct share *share);

/* Each is NULL when nobody waits. */
struct share *fair_queue_first(const struct fair_queue *queue);
struct share *fair_queue_take(struct fair_queue *queue);

/* After a turn. The level rises too, so a stream of newcomers keeps nobody waiting for ever. */
void fair_queue_charge(struct fair_queue *queue, struct share *share, int64_t cost);

static inline size_t fair_queue_count(const struct fair_queue *queue)
{
    return queue->heap.size / sizeof(struct share *);
}

static inline bool share_waits(const struct share *share)
{
    return share->place > 0;
}
