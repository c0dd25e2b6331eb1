/*
 * Decides when an event is timed and submitted, which are one step. A move in a running game is
 * timed at once, and at a player's pace it passes all else; only a flood of moves makes one wait.
 * Other events wait for one budget, the sender who has had least of it first. Private to this
 * folder.
 */
#pragma once

#include "daemon/club/quota.h"
#include "daemon/club/sender.h"
#include "daemon/ingest/pipeline.h"

struct lanes {
    struct pipeline *pipeline;
    struct club *club; /* NULL while closed */
    struct quotas quotas;

    struct fair_queue movers;  /* those with moves waiting, by when the first is due */
    struct fair_queue prompt;  /* those of them who may pass */
    struct fair_queue senders; /* those with other events waiting */
    int64_t budget, wide_tags; /* the states of their rates */
    size_t waiting, in_flight, others_in_flight, ahead; /* by weight */
    int64_t people_play_until_ms;
    size_t connections;     /* that may each have to be told of every event */
    struct id_map arriving; /* how many copies of each event are in flight */
};

bool lanes_init(struct lanes *lanes, struct store *store);
void lanes_finish(struct lanes *lanes);

bool lanes_take_as_move(struct lanes *lanes, const struct sender *sender, const struct event *event,
                        size_t json_size);

/* Answers the event, now or later. */
void lanes_receive(struct lanes *lanes, struct sender *sender, struct event *event,
                   size_t json_size);

/* Admits what may go now. Returns the milliseconds until the budget allows more, or -1. */
int64_t lanes_advance(struct lanes *lanes);
