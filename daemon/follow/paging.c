#include "daemon/follow/paging.h"

#include "daemon/follow/state.h"
#include "validator/kinds.h"

enum {
    /* Pages this large vary, as relays slip live events in and leave expired ones out. */
    UNEVEN_PAGE_MIN = 100
};

static void drop_part(struct query *query)
{
    query->parts.size -= sizeof(struct part);
}

static void release_pool(struct query *query)
{
    size_t end = 0;
    for (const struct part *part = (struct part *)query->parts.bytes; part <= query_part(query);
         part++) {
        for (const struct slice *slice = part->selection.lists;
             slice < part->selection.lists + LIST_COUNT; slice++)
            if (slice->start + slice->count > end)
                end = slice->start + slice->count;
    }
    query->pool.size = end * sizeof(struct id);
}

static bool split_part(struct query *query)
{
    struct part other = *query_part(query);
    if (!selection_split(&query_part(query)->selection, &other.selection))
        return false;
    query_add(query, other);
    return !query->parts.failed;
}

void paging_open(struct follower *follower, struct query *query)
{
    release_pool(query);
    if (query->parts.size == sizeof(struct part))
        query->reached = query_part(query)->selection.until;
    while (selection_value_count(&query_part(query)->selection) > follower->terms.values_max &&
           split_part(query))
        continue;
    query->page = (struct page){.limit = follower->terms.page_limit};
    buffer_clear(&query->tail);
    buffer_clear(&query->answered);
    for (size_t i = 0; i < query_part(query)->selection.lists[LIST_IDS].count; i++)
        buffer_add_char(&query->answered, 0);
    query->cut |= query->answered.failed;
}

static void spread_add(struct spread *spread, uint64_t date)
{
    if (spread->count == 0 || date < spread->oldest)
        spread->oldest = date;
    if (spread->count == 0 || date > spread->newest)
        spread->newest = date;
    spread->count++;
}

static uint64_t mark_of(const struct event *event)
{
    uint64_t words[SIGNATURE_SIZE / 8];
    uint64_t mark = 0;
    memcpy(words, event->sig, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        mark = scramble(mark ^ words[i]);
    return mark | 1;
}

static void take_sound(struct query *query, const struct event *event, uint64_t mark)
{
    struct page *page = &query->page;
    if (event->created_at < page->sound.oldest)
        buffer_clear(&query->tail);
    spread_add(&page->sound, event->created_at);
    query->below_floor += event->created_at < query->floor;

    struct slice ids = query_part(query)->selection.lists[LIST_IDS];
    const struct id *asked = slice_find(ids, &query->pool, &event->id);
    if (asked && !query->answered.failed)
        query->answered.bytes[asked - slice_ids(ids, &query->pool)] = 1;
    if (!asked && event->created_at == page->sound.oldest && page->size <= PAGE_LIMIT)
        buffer_add(&query->tail,
                   &(struct sighting){event->id, event->pubkey, event_subject(event), mark},
                   sizeof(struct sighting));
    if (query->collects && query->found.size < QUERY_IDS_MAX * sizeof(struct id))
        buffer_add(&query->found, &event->id, sizeof event->id);
    else
        query->cut |= query->collects;
}

void paging_take(struct follower *follower, struct query *query,
                 const struct relay_message *message)
{
    const struct selection *selection = &query_part(query)->selection;
    const struct event *event = &follower->event;
    struct page *page = &query->page;
    bool readable = message->verb == RELAY_EVENT;
    page->size++;
    if (readable && !selection_matches(selection, &query->pool, event)) {
        page->strays++;
        return;
    }
    uint64_t mark = readable ? mark_of(event) : 0;
    enum intake intake = INTAKE_SOUND;
    if (!readable || !(query->only_looks || id_map_get(&query->known, &event->id) == mark))
        intake = follower_take(follower, message, query->begun_at);
    query->cut |= intake == INTAKE_LOST;

    uint64_t date = readable ? event->created_at : message->created_at;
    if (intake == INTAKE_SOUND) {
        take_sound(query, event, mark);
        live_audit(follower, event);
    } else if (readable ||
               (message->dated && date >= selection->since && date <= selection->until)) {
        spread_add(&page->unsound, date);
    }
}

/* A forged date steers us only where nothing else can. */
static const struct spread *dates_of(const struct page *page)
{
    return page->sound.count > 0 ? &page->sound : &page->unsound;
}

static const struct sighting *sightings_end(const struct query *query)
{
    return query->tail.size ? (const struct sighting *)(query->tail.bytes + query->tail.size)
                            : (const struct sighting *)query->tail.bytes;
}

/* The next page repeats this one's oldest second, which need not be checked and stored twice. */
static void remember_tail(struct query *query)
{
    if (query->known_second != query->page.sound.oldest)
        id_map_clear(&query->known);
    query->known_second = query->page.sound.oldest;
    for (const struct sighting *seen = (const struct sighting *)query->tail.bytes;
         seen != sightings_end(query) && query->known.count < QUERY_IDS_MAX / 16; seen++)
        id_map_put(&query->known, &seen->id, seen->mark);
}

static bool is_whole(const struct follower *follower, const struct query *query)
{
    size_t largest = follower->terms.largest_page;
    size_t cap = query_part(query)->cap;
    size_t size = query->page.size;
    if (largest > query->page.limit)
        largest = query->page.limit;
    return size + (largest < UNEVEN_PAGE_MIN ? 0 : largest / 8) < largest && (!cap || size < cap);
}

static void weigh_ids(struct query *query)
{
    struct part *part = query_part(query);
    struct slice *slice = &part->selection.lists[LIST_IDS];
    struct id *ids = slice_ids(*slice, &query->pool);
    size_t left = 0;
    for (size_t i = 0; i < query->answered.size; i++)
        if (!query->answered.bytes[i])
            ids[left++] = ids[i];
    bool progress = left < slice->count;
    slice->count = left;
    if (left > 0 && progress)
        return;
    /* What we can't read may fill a page, so it must be accounted for id by id. */
    size_t unusable = query->page.size - query->page.strays;
    if (left > 1 && unusable > 0 && split_part(query))
        return;
    query->cut |= left > 0 && unusable == 0 && part->listed;
    drop_part(query);
}

/* Nothing from `second` on is left to fetch of the last part. */
static void pass_second(struct query *query, uint64_t second)
{
    struct selection *selection = &query_part(query)->selection;
    if (second == selection->since ||
        (second < query->floor && query->below_floor >= CATCH_UP_LOOKBACK))
        drop_part(query);
    else
        selection->until = second - 1;
}

static struct part part_at(const struct query *query, uint64_t second)
{
    struct part part = {.selection = query_part(query)->selection, .cap = query_part(query)->cap};
    part.selection.since = part.selection.until = second;
    return part;
}

struct selection paging_crowd(const struct query *query)
{
    return part_at(query, dates_of(&query->page)->oldest).selection;
}

/* Asks for what the authors, or else the subjects, that we saw have in the second. */
static void add_guess(struct query *query, struct part part)
{
    enum list list = part.selection.lists[LIST_AUTHORS].count ? LIST_SUBJECTS : LIST_AUTHORS;
    size_t size = query->pool.size;
    if (part.selection.lists[list].count > 0)
        return;
    for (const struct sighting *seen = (const struct sighting *)query->tail.bytes;
         seen != sightings_end(query); seen++)
        buffer_add(&query->pool, list == LIST_AUTHORS ? &seen->author : &seen->subject,
                   sizeof(struct id));
    part.selection.lists[list] = slice_close(&query->pool, size);
    if (part.selection.lists[list].count > 0)
        query_add(query, part);
}

static void add_listed(struct query *query)
{
    size_t size = query->pool.size;
    const struct id *ids = (const struct id *)query->listed.bytes;
    for (size_t i = 0; i < query->listed.size / sizeof *ids; i++)
        if (!id_map_get(&query->known, &ids[i]))
            buffer_add(&query->pool, &ids[i], sizeof *ids);
    struct part part = {.selection = {.kinds = KINDS_SANKI, .until = FOREVER}, .listed = true};
    part.selection.lists[LIST_IDS] = slice_close(&query->pool, size);
    if (part.selection.lists[LIST_IDS].count > 0)
        query_add(query, part);
}

void paging_pass_crowd(struct query *query, bool listed)
{
    struct part crowd = part_at(query, dates_of(&query->page)->oldest);
    struct part other = crowd;
    pass_second(query, crowd.selection.since);
    if (listed && query->listed.size / sizeof(struct id) >= query->page.sound.count) {
        add_listed(query);
    } else if (selection_split(&crowd.selection, &other.selection)) {
        query_add(query, crowd);
        query_add(query, other);
    } else {
        query->cut = true;
        add_guess(query, crowd);
    }
}

/* Older events show that the page before this one was cut, however short it was. */
static bool add_misjudged(struct query *query)
{
    struct part *part = query_part(query);
    struct part again = part_at(query, part->selection.until + 1);
    again.cap = part->believed;
    part->believed = 0;
    if (again.cap == 0 || query->page.sound.count == 0)
        return false;
    query_add(query, again);
    return true;
}

enum query_state paging_weigh(struct follower *follower, struct query *query)
{
    const struct page *page = &query->page;
    const struct spread *dates = dates_of(page);
    struct selection *selection = &query_part(query)->selection;
    struct terms *terms = &follower->terms;
    if (selection->lists[LIST_IDS].count > 0) {
        weigh_ids(query);
        return QUERY_READY;
    }
    if (page->size - page->strays > terms->largest_page)
        terms->largest_page = page->size - page->strays;
    remember_tail(query);
    if (add_misjudged(query))
        return QUERY_READY;
    if (dates->oldest < dates->newest) {
        pass_second(query, dates->oldest + 1);
        return QUERY_READY;
    }

    bool whole = page->size == 0 || is_whole(follower, query);
    if (!whole && !query->probed && (terms->nip77 != NIP77_WORKS || dates->count == 0))
        return QUERY_PROBING;
    if (dates->count == 0) {
        query->cut |= !whole;
        drop_part(query);
    } else if (whole) {
        query_part(query)->believed = page->size;
        pass_second(query, dates->oldest);
    } else if (dates->count < page->size && selection->since < selection->until) {
        /* It may be other seconds' refuse that filled the page. */
        struct part alone = part_at(query, dates->oldest);
        pass_second(query, dates->oldest);
        query_add(query, alone);
    } else if (terms->nip77 == NIP77_ABSENT) {
        paging_pass_crowd(query, false);
    } else {
        return QUERY_LISTING;
    }
    return QUERY_READY;
}
