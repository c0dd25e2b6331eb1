/* Where the built-in relay's events come from. */
#pragma once

#include "base/fair_queue.h"
#include "daemon/ingest/queue.h"

/* Embed it, with the private part zero. */
struct sender {
    struct admission *admission;
    const uint32_t *company; /* how many connections its address has; NULL if that is unknown */
    void (*answer)(struct sender *sender, const struct id *id, bool accepted, const char *reason);
    /* It has just started a game, or moved at a player's pace. */
    void (*played)(struct sender *sender);
    /* One of its events is done with. If that leaves it idle, it may be freed. */
    void (*relieved)(struct sender *sender);

    /* Private to lanes.c. */
    struct lanes *lanes;
    struct queue moves, others; /* not yet timed */
    struct share move_share, prompt_share, share;
    size_t waiting, in_flight;    /* by weight */
    int64_t pace, leisure, waste; /* the states of their rates */
    int64_t since_ms;             /* its first event */
    int64_t joined_ms, landed_ms; /* its first move, the line; its last event */
};

/* Whether to stop reading from it until it is relieved. */
bool sender_must_wait(const struct sender *sender);

/* It is gone. If others are waiting, its events that were not yet admitted are forgotten. */
void sender_leave(struct sender *sender);

static inline bool sender_is_idle(const struct sender *sender)
{
    return sender->in_flight == 0 && !sender->moves.first && !sender->others.first;
}
