#include "daemon/ingest/item.h"

#include "validator/admission.h"
#include "validator/kinds.h"

#include <stdlib.h>

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_UNDECIDED] = "undecided",     [OUTCOME_STORED] = "stored",
        [OUTCOME_DUPLICATE] = "duplicate",     [OUTCOME_MALFORMED] = "malformed",
        [OUTCOME_FORGED] = "forged",           [OUTCOME_OVERSIZED] = "oversized",
        [OUTCOME_BANNED] = "banned",           [OUTCOME_NO_SPACE] = "no_space",
        [OUTCOME_NO_FOUNDING] = "no_founding", [OUTCOME_FAR_DEADLINE] = "far_deadline",
        [OUTCOME_FAILED] = "failed",
    };
    return names[outcome];
}

static struct item *item_create(struct text head, struct text tail)
{
    struct item *item = malloc(sizeof *item + head.size + tail.size);
    if (!item)
        return NULL;
    *item = (struct item){.size = head.size + tail.size};
    memcpy(item->data, head.bytes, head.size);
    memcpy(item->data + head.size, tail.bytes, tail.size);
    return item;
}

struct item *item_of_long_request(const struct request *request, struct text tail)
{
    struct item *item = item_create((struct text){(const char *)request, sizeof *request}, tail);
    if (item) {
        item->request = (struct request *)item->data;
        item->signature = SIGNATURE_GENUINE;
    }
    return item;
}

struct item *item_of_request(const struct request *request)
{
    return item_of_long_request(request, text_of(""));
}

struct text item_tail(const struct item *item)
{
    return (struct text){item->data + sizeof *item->request, item->size - sizeof *item->request};
}

struct item *item_of_refusal(enum outcome outcome)
{
    struct item *item = item_create(text_of(""), text_of(""));
    if (item) {
        item->outcome = outcome;
        item->signature = SIGNATURE_REFUSED;
    }
    return item;
}

static struct item *item_to_check(struct event *event)
{
    /* What was hashed is of no more use, and its memory is at hand. */
    struct buffer *packed = &event->hashed;
    buffer_clear(packed);
    event_pack(event, packed);
    struct item *item = packed->failed ? NULL : item_create(buffer_text(packed), text_of(""));
    if (!item)
        return NULL;
    item->row.packed = (struct text){item->data, item->size};
    if (!event_address(event, &item->row.subject))
        item->row.subject = event_subject(event);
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
        item->tag_count = event->tag_count;
        item->row.kind = event->kind;
    }
    return item;
}
