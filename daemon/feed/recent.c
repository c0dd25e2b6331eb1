#include "daemon/feed/recent.h"

#include "storage/feed_query.h"

enum {
    /* Of those that take more, only the last is kept. */
    KEPT_BYTES = 8 << 10
};

static void forget(struct recent_event *slot)
{
    event_finish(&slot->event);
    tag_index_finish(&slot->tags);
    buffer_finish(&slot->json);
    *slot = (struct recent_event){0};
}

void recent_finish(struct recent_events *recent)
{
    for (size_t i = 0; i < COUNT_OF(recent->each); i++)
        forget(&recent->each[i]);
}

struct recent_event *recent_load(struct recent_events *recent, struct store *store, int64_t no)
{
    struct recent_event *slot = &recent->each[(uint64_t)no % COUNT_OF(recent->each)];
    if (slot->no == no)
        return slot;
    if (recent->last && event_memory(&recent->last->event) > KEPT_BYTES)
        forget(recent->last);
    recent->last = slot;
    slot->no = 0;
    buffer_clear(&slot->json);
    if (!store_load_served(store, no, &slot->event))
        return NULL;
    tag_index_build(&slot->tags, &slot->event);
    slot->is_foreign_verdict = store_is_foreign_verdict(store, no, &slot->event);
    slot->no = no;
    return slot;
}
