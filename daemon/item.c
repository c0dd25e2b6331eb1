#include "daemon/item.h"

#include "validator/admission.h"
#include "validator/kinds.h"

#include <stdlib.h>

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_UNDECIDED] = "undecided", [OUTCOME_STORED] = "stored",
        [OUTCOME_DUPLICATE] = "duplicate", [OUTCOME_MALFORMED] = "malformed",
        [OUTCOME_FORGED] = "forged",       [OUTCOME_OVERSIZED] = "oversized",
        [OUTCOME_BANNED] = "banned",       [OUTCOME_NO_SPACE] = "no_space",
        [OUTCOME_FAILED] = "failed",
    };
    return names[outcome];
}

static struct item *item_create(const void *data, size_t size)
{
    struct item *item = malloc(sizeof *item + size);
    if (!item)
        return NULL;
    *item = (struct item){.size = size};
    if (data)
        memcpy(item->data, data, size);
    else
        memset(item->data, 0, size);
    return item;
}

struct item *item_of_task(void (*task)(struct core *, struct item *), const void *data, size_t size)
{
    struct item *item = item_create(data, size);
    if (item) {
        item->task = task;
        item->trust = TRUST_GENUINE;
    }
    return item;
}

struct item *item_of_refusal(enum outcome outcome)
{
    struct item *item = item_create(NULL, 0);
    if (item) {
        item->outcome = outcome;
        item->trust = TRUST_REFUSED;
    }
    return item;
}

static struct item *item_to_check(struct event *event)
{
    /* What was hashed is of no more use, and its memory is at hand. */
    struct buffer *packed = &event->hashed;
    buffer_clear(packed);
    event_pack(event, packed);
    struct item *item = packed->failed ? NULL : item_create(packed->bytes, packed->size);
    if (!item)
        return NULL;
    item->filing.packed = (struct text){item->data, item->size};
    if (!event_address(event, &item->filing.subject))
        item->filing.subject = event_subject(event);
    return item;
}

struct item *item_of_event(struct event *event, size_t json_size)
{
    struct refusal refusal;
    struct id id;
    struct item *item;
    if (json_size > EVENT_SIZE_MAX && !(kind_is_sanki(event->kind) && admit_form(event, &refusal)))
        item = item_of_refusal(OUTCOME_OVERSIZED);
    else if (!event_hash(event, &id))
        return NULL;
    else
        item = id_equal(&id, &event->id) ? item_to_check(event) : item_of_refusal(OUTCOME_FORGED);
    if (item) {
        item->id = event->id;
        item->created_at = event->created_at;
        item->filing.kind = event->kind;
    }
    return item;
}
