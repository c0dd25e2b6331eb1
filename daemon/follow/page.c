#include "daemon/follow/page.h"

#include "base/dice.h"
#include "daemon/follow/bounds.h"
#include "validator/kinds.h"

void page_begin(struct page *page, const struct selection *selection, size_t limit)
{
    *page = (struct page){*selection, limit, .tail = page->tail, .last_date = FOREVER};
    buffer_clear(&page->tail);
}

bool page_admits(struct page *page, const struct buffer *pool, const struct relay_message *message)
{
    const struct selection *selection = &page->selection;
    const struct event *event = message->event;
    page->size++;
    if (message->verb != RELAY_EVENT)
        return true;
    page->control_came |= (page->control & kinds_of(event->kind)) != 0;
    if (selection_matches_undated(selection, pool, event)) {
        if (event->created_at >= selection->since && event->created_at <= selection->until)
            return true;
        bool overshoots = page->widened && event->created_at - 1 == selection->until;
        page->overshoots |= overshoots;
        page->out_of_bounds |= !overshoots && !page->control;
    }
    page->strays++;
    return false;
}

uint64_t sighting_mark(const struct event *event)
{
    uint64_t words[SIGNATURE_SIZE / 8];
    uint64_t mark = 0;
    memcpy(words, event->sig, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        mark = scramble(mark ^ words[i]);
    return mark | 1;
}

void page_add(struct page *page, const struct relay_message *message, bool sound)
{
    const struct event *event = message->event;
    struct date_range *range = sound ? &page->sound : &page->unsound;
    uint64_t date = message->verb == RELAY_EVENT ? event->created_at : message->created_at;
    if (message->verb != RELAY_EVENT &&
        (!message->dated || date < page->selection.since || date > page->selection.until))
        return;
    page->overlaps |= date == page->selection.until;
    page->unsound_out_of_order |= date > page->last_date;
    page->last_date = date;
    page->out_of_order |= sound && range->count > 0 && date > range->oldest;
    if (range->count++ == 0 || date < range->oldest) {
        range->oldest = date;
        if (sound)
            buffer_clear(&page->tail);
    }
    if (!sound)
        return;
    page->kinds |= kinds_of(event->kind);
    if (date == range->oldest && page->size <= PAGE_LIMIT)
        buffer_add(&page->tail,
                   &(struct sighting){event->id, event->pubkey, event_subject(event),
                                      sighting_mark(event)},
                   sizeof(struct sighting));
}
