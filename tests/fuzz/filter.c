/* A filter that is read accepts an event made of its own values. */
#include "nostr/filter.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Copies the list's last value. False when the list is empty, so that nothing matches. */
static bool take(const struct filter_list *list, void *value)
{
    if (list->count > 0)
        memcpy(value, list->values[list->count - 1].bytes, list->values[list->count - 1].size);
    return !list->given || list->count > 0;
}

static void check(const struct filter *filter)
{
    struct event event = {.created_at = filter->since};
    bool possible = filter->since <= filter->until && take(&filter->ids, &event.id) &&
                    take(&filter->authors, &event.pubkey) && take(&filter->kinds, &event.kind);
    event_begin(&event);
    for (const struct filter_list *list = filter->tags; list < filter->tags + filter->tag_count;
         list++) {
        possible &= list->count > 0;
        event_open_tag(&event);
        event_add_item(&event, (struct text){&list->letter, 1});
        event_add_item(&event, list->count > 0 ? list->values[list->count / 3] : text_of(""));
    }
    if (event_end(&event, text_of("")) && filter_matches(filter, &event) != possible)
        abort();
    event_finish(&event);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct json json = json_of((struct text){(const char *)bytes, size});
    struct filter filter;
    if (filter_read(&filter, &json)) {
        check(&filter);
        filter_finish(&filter);
    } else if (!json.error) {
        abort();
    }
    return 0;
}
