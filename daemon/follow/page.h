/* What came in answer to one filter, and whether it kept to NIP-01. */
#pragma once

#include "daemon/follow/selection.h"
#include "nostr/relay_message.h"

/* The dates of some events. */
struct date_range {
    size_t count;
    uint64_t oldest;
};

/* A sound event in the oldest second of a page. */
struct sighting {
    struct id id, author, subject;
    uint64_t mark; /* tells it from a copy with another signature */
};

struct page {
    /* What was asked for. */
    struct selection selection;
    size_t limit;
    bool widened;     /* the filter's `until` was a second later than the selection's */
    unsigned control; /* the kinds of a second filter, for any event at all; or 0 */

    size_t size;               /* all that came */
    size_t strays;             /* of those, events that the selection does not match */
    struct date_range sound;   /* those that match, and whose id is right */
    struct date_range unsound; /* the others that have a date in range */
    unsigned kinds;            /* of the sound ones */
    struct buffer tail;        /* struct sighting */
    bool overlaps;             /* something is dated `until` */
    bool overshoots;           /* something is dated a second later, as only `widened` allows */
    bool control_came;
    bool out_of_bounds, out_of_order;
    bool unsound_out_of_order;
    bool finish, more; /* NIP-67 */

    uint64_t last_date; /* private */
};

/* Keeps the memory of `tail`. */
void page_begin(struct page *page, const struct selection *selection, size_t limit);

/* Counts a RELAY_EVENT or RELAY_BAD_EVENT. False for a stray; else call page_add. */
bool page_admits(struct page *page, const struct buffer *pool, const struct relay_message *message);
void page_add(struct page *page, const struct relay_message *message, bool sound);

uint64_t sighting_mark(const struct event *event);

static inline size_t page_sightings(const struct page *page, const struct sighting **sightings)
{
    *sightings = (const struct sighting *)page->tail.bytes;
    return page->tail.size / sizeof **sightings;
}
