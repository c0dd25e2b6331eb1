/* Hands a follower's events and requests to the writer, and counts them until they are stored. */
#pragma once

#include "daemon/follow/follower.h"
#include "daemon/follow/timers.h"
#include "nostr/relay_message.h"

/* Set the first three, and leave the rest zero. */
struct submitter {
    const struct follower_hooks *hooks;
    struct timers *timers;
    int64_t relay;

    /* Items are numbered from 1, and stored in that order. */
    uint64_t submitted, stored;

    /* Private. */
    uint64_t awaited;
    size_t bytes;
    bool full;
};

/* Returns the item's number, or 0 when out of memory. */
uint64_t submit_request(struct submitter *submitter, const struct request *request,
                        struct text tail, bool urgent);

/*
 * Submits the event of a RELAY_EVENT, or counts any other message as malformed. Returns
 * OUTCOME_UNDECIDED for an event with a true id, and OUTCOME_FAILED when out of memory.
 */
enum outcome submit_event(struct submitter *submitter, const struct relay_message *message,
                          enum way way, int64_t sent_after);
void submit_refusal(struct submitter *submitter, enum outcome outcome);

/* If it has not, there is a tick when it has. */
bool submitter_has_stored(struct submitter *submitter, uint64_t number);

/* Whether reading must pause. There is a tick when that ends. */
bool submitter_is_full(const struct submitter *submitter);
