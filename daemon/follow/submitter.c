#include "daemon/follow/submitter.h"

#include "daemon/follow/bounds.h"

#include <assert.h>

static bool holds(const struct submitter *submitter, size_t eighths)
{
    return submitter->submitted - submitter->stored >= ITEMS_IN_FLIGHT_MAX / 8 * eighths ||
           submitter->bytes >= BYTES_IN_FLIGHT_MAX / 8 * eighths;
}

static void release(struct item *item)
{
    struct submitter *submitter = item->owner;
    assert(submitter->stored < submitter->submitted);
    submitter->bytes -= item->size;
    bool awaited = ++submitter->stored == submitter->awaited;
    bool relieved = submitter->full && !holds(submitter, 7);
    submitter->full &= !relieved;
    if (awaited || relieved)
        timers_wake(submitter->timers);
}

static uint64_t submit(struct submitter *submitter, struct item *item)
{
    if (!item)
        return 0;
    item->owner = submitter;
    item->done = release;
    submitter->submitted++;
    submitter->bytes += item->size;
    submitter->full |= holds(submitter, 8);
    submitter->hooks->submit(submitter->hooks->context, item);
    return submitter->submitted;
}

uint64_t submit_request(struct submitter *submitter, const struct request *request,
                        struct text tail, bool urgent)
{
    struct item *item = item_of_long_request(request, tail);
    if (item)
        item->urgent = urgent;
    return submit(submitter, item);
}

enum outcome submit_event(struct submitter *submitter, const struct relay_message *message,
                          enum way way, int64_t sent_after)
{
    struct item *item = message->verb == RELAY_EVENT
                            ? item_of_event(message->event, message->event_size)
                            : item_of_refusal(OUTCOME_MALFORMED);
    if (!item)
        return OUTCOME_FAILED;
    enum outcome outcome = item->outcome;
    item->row.arrival =
        (struct arrival){submitter->relay, way, timers_relay_time(submitter->timers), sent_after};
    item->urgent = way == WAY_PUSHED;
    submit(submitter, item);
    return outcome;
}

void submit_refusal(struct submitter *submitter, enum outcome outcome)
{
    submit(submitter, item_of_refusal(outcome));
}

bool submitter_has_stored(struct submitter *submitter, uint64_t number)
{
    if (number <= submitter->stored)
        return true;
    if (submitter->awaited <= submitter->stored || number < submitter->awaited)
        submitter->awaited = number;
    return false;
}

bool submitter_is_full(const struct submitter *submitter)
{
    return submitter->full;
}
