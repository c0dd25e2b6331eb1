#include "daemon/follow/paging.h"

#include "base/id_map.h"
#include "daemon/follow/bounds.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* Pages this large vary, as relays slip live events in and leave expired ones out. */
    UNEVEN_PAGE_MIN = 100,
    /* More than one, since some relays leave deleted events out after applying the limit. */
    CONTROL_LIMIT = 8,
    /* A list no longer than this is not why a page is empty. */
    HARMLESS_WIDTH = 10,
    /* Pages in a row without their overlap: before `until` is widened, and before we go on. */
    MISSES_BEFORE_WIDENING = 2,
    MISSES_MAX = 3,
    CONTRADICTIONS_MAX = 3
};

/* What is left to fetch of one selection. */
struct part {
    struct selection selection;
    uint64_t floor;    /* nothing older is wanted */
    bool continued;    /* it takes over from pages that had events */
    bool overlapped;   /* the page before had an event dated `until`, so the next must too */
    bool was_short;    /* that page was not full */
    bool listed;       /* the relay has said that it holds its ids */
    bool controlled;   /* the next page is expected to be empty, and goes with a control */
    bool control_came; /* in a REQ of its own, so the page must be empty once more */
    bool denied;       /* it was set aside from a page with nothing at all */
    unsigned misses, empties, contradictions;
    size_t overlap_size; /* how many of that second it had */
    size_t events;
};

struct paging {
    struct relay_limits *limits;
    struct paging_plan plan;
    struct paging_outcome outcome;
    struct buffer pool;
    struct buffer parts; /* a stack; the last is being fetched */
    enum paging_need need;
    struct page page;
    struct req_size page_req;
    size_t below_floor;
    size_t probe_size, probed_for;
    struct id_map taken; /* the marks of what earlier pages brought from `taken_second` */
    uint64_t taken_second;
    struct buffer answered; /* for a part with ids: a byte for each, set when it has come */
};

struct paging *paging_create(struct relay_limits *limits, struct paging_plan plan, uint64_t seed)
{
    struct paging *paging = malloc(sizeof *paging);
    if (paging)
        *paging = (struct paging){limits, plan, .outcome.reached = FOREVER, .taken.seed = seed};
    return paging;
}

void paging_destroy(struct paging *paging)
{
    if (!paging)
        return;
    buffer_finish(&paging->outcome.unlisted);
    buffer_finish(&paging->pool);
    buffer_finish(&paging->parts);
    buffer_finish(&paging->page.tail);
    buffer_finish(&paging->answered);
    id_map_finish(&paging->taken);
    free(paging);
}

struct buffer *paging_pool(struct paging *paging)
{
    return &paging->pool;
}

const struct paging_outcome *paging_outcome(const struct paging *paging)
{
    return &paging->outcome;
}

static struct part *last_part(const struct paging *paging)
{
    assert(paging->parts.size > 0);
    return (struct part *)(paging->parts.bytes + paging->parts.size) - 1;
}

static void push_part(struct paging *paging, struct part part)
{
    buffer_add(&paging->parts, &part, sizeof part);
}

static void drop_part(struct paging *paging)
{
    paging->parts.size -= sizeof(struct part);
}

void paging_add(struct paging *paging, struct selection selection, bool resumed)
{
    push_part(paging, (struct part){selection, .continued = resumed, .overlapped = resumed});
    paging->outcome.reached = selection.until;
}

/* After the last part's selection gave something up to `other`: the overlap may be in either. */
static void divide(struct paging *paging, struct selection other)
{
    struct part *part = last_part(paging);
    *part = (struct part){part->selection, part->floor, part->continued, .listed = part->listed};
    push_part(paging, (struct part){other, part->floor, part->continued, .listed = part->listed});
}

enum paging_need paging_need(struct paging *paging)
{
    if (paging->parts.failed || paging->pool.failed || paging->answered.failed ||
        paging->outcome.unlisted.failed) {
        paging->outcome.cut = true;
        paging->parts.size = 0;
    }
    return paging->parts.size > 0 ? paging->need : PAGING_DONE;
}

/* Any Game Session or Conclusion may be the only one, and a player's to delete. */
static unsigned control_for(const struct paging *paging, unsigned kinds)
{
    if (kinds & paging->plan.vouched)
        return kinds & (KINDS_GAME_SESSION | KINDS_CONCLUSION) ? kinds | KINDS_DELETION : kinds;
    return paging->outcome.kinds ? paging->outcome.kinds : KINDS_OF_SESSIONS;
}

static void write_kinds_alone(const struct paging *paging, unsigned kinds, size_t limit,
                              struct buffer *out)
{
    const size_t *allowed = paging->limits->allowed.of;
    selection_write(
        &(struct selection){kinds_trim(kinds, allowed[MEASURE_KINDS]), .until = FOREVER},
        &paging->pool, limit < allowed[MEASURE_EVENTS] ? limit : allowed[MEASURE_EVENTS], out);
}

static struct req_size ask_for_page(struct paging *paging, struct buffer *out)
{
    const size_t *allowed = paging->limits->allowed.of;
    struct page *page = &paging->page;
    struct selection other;
    /* Ids say enough, so their kinds are left unsaid where they are too many. */
    bool by_ids = last_part(paging)->selection.lists[LIST_IDS].count > 0;
    while (!paging->parts.failed &&
           selection_fit(&last_part(paging)->selection, allowed[MEASURE_VALUES],
                         by_ids ? SIZE_MAX : allowed[MEASURE_KINDS], &other))
        divide(paging, other);

    const struct part *part = last_part(paging);
    size_t limit = paging->plan.first_limit;
    if (!limit || part->continued || limit > allowed[MEASURE_EVENTS])
        limit = allowed[MEASURE_EVENTS];
    paging->outcome.first_pages += !part->continued;
    page_begin(page, &part->selection, limit);
    page->widened = part->selection.until != FOREVER &&
                    (paging->limits->excludes_until || part->misses >= MISSES_BEFORE_WIDENING);
    page->control = part->controlled ? control_for(paging, part->selection.kinds) : 0;
    buffer_clear(&paging->answered);
    for (size_t i = 0; i < part->selection.lists[LIST_IDS].count; i++)
        buffer_add_char(&paging->answered, 0);

    struct selection filter = part->selection;
    filter.until += page->widened;
    if (kinds_count(filter.kinds) > allowed[MEASURE_KINDS])
        filter.kinds = 0;
    bool both = page->control && allowed[MEASURE_FILTERS] > 1;
    if (both || !page->control)
        selection_write(&filter, &paging->pool, limit, out);
    if (both)
        buffer_add_char(out, ',');
    /* Last, since a relay whose read fails may stop there. */
    if (page->control)
        write_kinds_alone(paging, page->control, CONTROL_LIMIT, out);
    return (struct req_size){
        {limit, selection_width(&filter), kinds_count(filter.kinds), 1 + both}};
}

struct req_size paging_ask(struct paging *paging, struct buffer *out)
{
    struct selection crowd = paging->page.selection;
    if (paging->need == PAGING_PAGE)
        return paging->page_req = ask_for_page(paging, out);
    paging->probe_size = 0;
    if (paging->need == PAGING_LIST)
        crowd.since = crowd.until;
    if (paging->need == PAGING_PROBE)
        write_kinds_alone(paging, KINDS_SANKI, 2 * paging->page.size + 2, out);
    else
        selection_write(&crowd, &paging->pool, 0, out);
    return (struct req_size){.of[MEASURE_FILTERS] = 1};
}

bool paging_wants(struct paging *paging, const struct relay_message *message)
{
    paging->probe_size++;
    return paging->need == PAGING_PAGE && page_admits(&paging->page, &paging->pool, message);
}

bool paging_has_taken(const struct paging *paging, const struct event *event)
{
    return event->created_at == paging->taken_second &&
           id_map_get(&paging->taken, &event->id) == sighting_mark(event);
}

void paging_take(struct paging *paging, const struct relay_message *message, bool sound)
{
    const struct event *event = message->event;
    struct slice ids = paging->page.selection.lists[LIST_IDS];
    page_add(&paging->page, message, sound);
    if (!sound)
        return;
    paging->outcome.kinds |= kinds_of(event->kind);
    paging->below_floor += event->created_at < paging->plan.floor;
    paging->outcome.recent += event->created_at >= paging->plan.floor;
    const struct id *asked = slice_find(ids, &paging->pool, &event->id);
    if (asked && !paging->answered.failed)
        paging->answered.bytes[asked - slice_ids(ids, &paging->pool)] = 1;
}

void paging_lose_message(struct paging *paging)
{
    paging->outcome.cut |= paging->need == PAGING_PAGE;
    paging->page.size += paging->need == PAGING_PAGE;
}

/* The next page repeats this one's oldest second, which need not be checked and stored twice. */
static void remember_tail(struct paging *paging)
{
    const struct sighting *seen;
    size_t count = page_sightings(&paging->page, &seen);
    if (count > 0 && paging->taken_second != paging->page.sound.oldest) {
        id_map_clear(&paging->taken);
        paging->taken_second = paging->page.sound.oldest;
    }
    for (size_t i = 0; i < count && paging->taken.count < QUERY_IDS_MAX / 16; i++)
        id_map_put(&paging->taken, &seen[i].id, seen[i].mark);
}

/* A relay's cap is at least the largest page that it has returned. */
static bool is_short(const struct paging *paging)
{
    size_t cap = paging->limits->largest_page;
    if (cap > paging->page.limit)
        cap = paging->page.limit;
    return !paging->page.more && paging->page.size + (cap < UNEVEN_PAGE_MIN ? 0 : cap / 8) < cap;
}

/* Another relay's "finish" may leave out a kind that it hides. */
static bool is_declared_whole(const struct paging *paging)
{
    return paging->page.finish && paging->limits->hides_nothing;
}

/* Gives each vouched kind that the page lacks a part of its own, which a control will go with. */
static void set_lacking_kinds_aside(struct paging *paging)
{
    struct part part = *last_part(paging);
    unsigned lacking = part.selection.kinds & paging->plan.vouched & ~paging->page.kinds;
    if (kinds_count(part.selection.kinds) == 1 || is_declared_whole(paging))
        return;
    drop_part(paging);
    for (unsigned kind; (kind = kinds_trim(lacking, 1)); lacking ^= kind) {
        struct part alone = {part.selection, part.floor, .continued = true, .controlled = true};
        alone.denied = paging->page.size == paging->page.strays;
        alone.selection.kinds = kind;
        part.selection.kinds ^= kind;
        push_part(paging, alone);
    }
    push_part(paging, part);
}

static enum page_fault weigh_empty_page(struct paging *paging)
{
    const struct relay_limits *limits = paging->limits;
    struct part *part = last_part(paging);
    struct selection other;
    size_t width = limits->answered.of[MEASURE_VALUES];
    unsigned believed = part->continued ? 0 : paging->plan.empty_pages_believed;
    part->empties++;
    paging->outcome.declared_empty = is_declared_whole(paging);
    if (part->control_came || is_declared_whole(paging)) {
        drop_part(paging);
    } else if (believed && part->empties >= believed) {
        if (paging->plan.counts_nothing && limits->counts)
            paging->need = PAGING_COUNT;
        else
            drop_part(paging);
    } else if (believed) {
        return PAGE_SOUND;
    } else if (selection_fit(&part->selection, width > HARMLESS_WIDTH ? width : HARMLESS_WIDTH,
                             SIZE_MAX, &other)) {
        /* Some relays answer a list that is too long for them with nothing. */
        divide(paging, other);
    } else if (!(part->selection.kinds & paging->plan.vouched) ||
               kinds_count(part->selection.kinds) == 1) {
        part->controlled = true;
    } else if (part->empties > 1) {
        set_lacking_kinds_aside(paging);
        if (!paging->parts.failed && !last_part(paging)->selection.kinds)
            drop_part(paging);
    }
    return PAGE_SOUND;
}

static enum page_fault weigh_controlled_page(struct paging *paging)
{
    const struct page *page = &paging->page;
    struct part *part = last_part(paging);
    if (page->sound.count + page->unsound.count > 0 &&
        ++part->contradictions < CONTRADICTIONS_MAX) {
        /* Which filter brought them there is no telling. */
        part->controlled = false;
        return PAGE_SOUND;
    }
    if (page->sound.count > 0)
        return PAGE_CONTRADICTED;
    if (!page->control_came && !is_declared_whole(paging)) {
        paging->outcome.hidden = part->selection.kinds & paging->plan.vouched;
        return PAGE_LACKS_CONTROL;
    }
    part->controlled = false;
    part->control_came = true;
    if (paging->page_req.of[MEASURE_FILTERS] > 1)
        drop_part(paging);
    return PAGE_SOUND;
}

static enum page_fault weigh_ids(struct paging *paging)
{
    struct part *part = last_part(paging);
    struct slice *slice = &part->selection.lists[LIST_IDS];
    struct id *ids = slice_ids(*slice, &paging->pool);
    struct selection other;
    size_t left = 0;
    for (size_t i = 0; i < paging->answered.size; i++)
        if (!paging->answered.bytes[i])
            ids[left++] = ids[i];
    bool progress = left < slice->count;
    bool unusable = paging->page.size > paging->page.strays;
    slice->count = left;
    if (left > 0 && progress)
        return PAGE_SOUND;
    if (left > 0 && !unusable && !part->listed)
        return weigh_empty_page(paging);
    paging->outcome.cut |= left > 0 && !unusable;
    /* What we can't read may fill a page, so it must be accounted for id by id. */
    if (unusable && selection_halve_list(&part->selection, LIST_IDS, &other))
        divide(paging, other);
    else
        drop_part(paging);
    return PAGE_SOUND;
}

/* Parts the one author or subject that filled the page from the others, or else halves the list. */
static bool narrow_list(struct paging *paging, enum list list)
{
    struct selection *selection = &last_part(paging)->selection;
    struct slice slice = selection->lists[list];
    struct selection other = *selection;
    const struct sighting *seen;
    size_t count = page_sightings(&paging->page, &seen);
    const struct id *culprit = NULL;
    if (slice.count < 2)
        return false;
    for (size_t i = 0; i < count && (i == 0 || culprit); i++) {
        const struct id *value = slice_find(
            slice, &paging->pool, list == LIST_AUTHORS ? &seen[i].author : &seen[i].subject);
        culprit = i == 0 || value == culprit ? value : NULL;
    }
    if (culprit) {
        size_t place = (size_t)(culprit - slice_ids(slice, &paging->pool));
        size_t size = paging->pool.size;
        for (size_t i = 0; i < slice.count; i++) {
            struct id value = slice_ids(slice, &paging->pool)[i];
            if (i != place)
                buffer_add(&paging->pool, &value, sizeof value);
        }
        selection->lists[list] = (struct slice){slice.start + place, 1};
        other.lists[list] = slice_close(&paging->pool, size);
    } else {
        selection_halve_list(selection, list, &other);
    }
    divide(paging, other);
    return true;
}

static void note_unlisted(struct paging *paging)
{
    const struct selection *selection = &last_part(paging)->selection;
    struct unlisted unlisted = {selection->kinds, .second = selection->until};
    if (selection->lists[LIST_AUTHORS].count > 0)
        unlisted.author = *slice_ids(selection->lists[LIST_AUTHORS], &paging->pool);
    if (selection->lists[LIST_SUBJECTS].count > 0)
        unlisted.subject = *slice_ids(selection->lists[LIST_SUBJECTS], &paging->pool);
    buffer_add(&paging->outcome.unlisted, &unlisted, sizeof unlisted);
}

/* Nothing is left to fetch of the last part's second `until`. */
static void pass_second(struct paging *paging)
{
    struct part *part = last_part(paging);
    uint64_t second = part->selection.until--;
    *part = (struct part){part->selection, part->floor, true, .events = part->events};
    if (second <= part->floor || second == part->selection.since)
        drop_part(paging);
}

/* The best that can be done for a second: what the authors, or else subjects, that we saw have. */
static void add_guess(struct paging *paging, struct selection crowd)
{
    enum list list = crowd.lists[LIST_AUTHORS].count ? LIST_SUBJECTS : LIST_AUTHORS;
    size_t size = paging->pool.size;
    const struct sighting *seen;
    size_t count = crowd.lists[list].count ? 0 : page_sightings(&paging->page, &seen);
    for (size_t i = 0; i < count; i++)
        buffer_add(&paging->pool, list == LIST_AUTHORS ? &seen[i].author : &seen[i].subject,
                   sizeof(struct id));
    crowd.lists[list] = slice_close(&paging->pool, size);
    if (crowd.lists[list].count > 0)
        push_part(paging, (struct part){crowd, crowd.until, .continued = true});
}

/* The second `until` has more events than a page holds, and the relay won't list them. */
static void narrow(struct paging *paging)
{
    struct selection other;
    last_part(paging)->continued = true;
    if (narrow_list(paging, LIST_AUTHORS) || narrow_list(paging, LIST_SUBJECTS))
        return;
    if (selection_halve_kinds(&last_part(paging)->selection, &other)) {
        divide(paging, other);
    } else if (!paging->page.overlaps) {
        /* Nothing in the page has a date to go on from. */
        paging->outcome.cut = true;
        drop_part(paging);
    } else {
        note_unlisted(paging);
        pass_second(paging);
        if (!paging->plan.events_max)
            add_guess(paging, paging->page.selection);
    }
}

void paging_end_list(struct paging *paging, const struct buffer *ids)
{
    size_t count = ids ? ids->size / sizeof(struct id) : 0;
    size_t size = paging->pool.size;
    paging->need = PAGING_PAGE;
    if (count == 0 || count < paging->page.sound.count) {
        narrow(paging);
        return;
    }
    for (const struct id *id = (const struct id *)ids->bytes; count-- > 0; id++)
        if (!id_map_get(&paging->taken, id))
            buffer_add(&paging->pool, id, sizeof *id);
    struct part part = {{paging->page.selection.kinds, .until = FOREVER}, .listed = true};
    part.selection.lists[LIST_IDS] = slice_close(&paging->pool, size);
    pass_second(paging);
    if (part.selection.lists[LIST_IDS].count > 0)
        push_part(paging, part);
}

static void go_on_from(struct paging *paging, uint64_t second)
{
    const struct paging_plan *plan = &paging->plan;
    struct part *part = last_part(paging);
    *part = (struct part){part->selection,
                          part->floor,
                          true,
                          true,
                          is_short(paging),
                          .events = part->events + paging->page.size};
    part->selection.until = second;
    if (second == paging->page.sound.oldest)
        part->overlap_size = paging->page.tail.size / sizeof(struct sighting);
    if (paging->parts.size == sizeof *part)
        paging->outcome.reached = second;
    if (paging->page.finish || !part->selection.kinds || second < part->floor ||
        (second < plan->floor && paging->below_floor >= plan->lookback)) {
        drop_part(paging);
    } else if (plan->events_max && part->events > plan->events_max &&
               !narrow_list(paging, LIST_AUTHORS)) {
        note_unlisted(paging);
        drop_part(paging);
    }
}

/* The page brought nothing older than the one before: it is the end, or it is full. */
static void weigh_last_page(struct paging *paging)
{
    const struct page *page = &paging->page;
    struct part *part = last_part(paging);
    bool agrees = page->sound.count >= part->overlap_size;
    part->overlap_size = page->sound.count;
    if (page->finish || (is_short(paging) && part->was_short && agrees)) {
        drop_part(paging);
    } else if (is_short(paging)) {
        /* After a full page, a read that broke off would look the same. */
        part->was_short = agrees;
    } else if (!page->more && page->size > paging->probed_for) {
        paging->need = PAGING_PROBE;
    } else if (page->overlaps && page->unsound.count > 0 && !page->unsound_out_of_order &&
               page->unsound.oldest < page->selection.until) {
        /* A forged date steers us only where nothing else can. */
        go_on_from(paging, page->unsound.oldest);
    } else if (page->overlaps && paging->limits->nip77 != NIP77_ABSENT) {
        paging->need = PAGING_LIST;
    } else {
        narrow(paging);
    }
}

void paging_end_probe(struct paging *paging)
{
    if (paging->probe_size > paging->limits->largest_page)
        paging->limits->largest_page = paging->probe_size;
    paging->probed_for = paging->page.size;
    paging->need = PAGING_PAGE;
    if (!paging->page.overlaps && is_short(paging))
        weigh_empty_page(paging);
    else
        weigh_last_page(paging);
}

void paging_end_count(struct paging *paging, bool denied)
{
    paging->outcome.count_denied = denied;
    paging->need = PAGING_PAGE;
    drop_part(paging);
}

/*
 * Whether to ask again for a page that may lack its overlap: because a read failed, because the
 * relay takes `until` for exclusive, or because the events are gone.
 */
static bool must_ask_again(struct paging *paging)
{
    const struct page *page = &paging->page;
    struct part *part = last_part(paging);
    if (page->overshoots && paging->limits->excludes_until) {
        paging->limits->excludes_until = false;
        return true;
    }
    if (part->overlapped && !page->overlaps) {
        if (++part->misses < MISSES_MAX)
            return true;
        part->overlapped = false;
        paging->outcome.cut |= page->sound.count == 0;
    } else if (page->widened && part->overlapped && !page->overshoots) {
        paging->limits->excludes_until = true;
    }
    part->misses = 0;
    return false;
}

enum page_fault paging_end_page(struct paging *paging, const struct relay_message *eose)
{
    struct page *page = &paging->page;
    struct relay_limits *limits = paging->limits;
    paging->outcome.hidden = 0;
    page->finish = eose->finish;
    page->more = eose->more;
    if (page->sound.count > 0)
        limits_note_answer(limits, paging->page_req);
    if (page->more && !page->control_came && page->size == page->strays)
        return PAGE_CONTRADICTED;
    /* Reads are failing, so this query's other empty pages may be false too. */
    paging->outcome.cut |= last_part(paging)->denied && page->sound.count > 0;
    if (page->control)
        return weigh_controlled_page(paging);
    if (page->selection.lists[LIST_IDS].count > 0)
        return weigh_ids(paging);
    if (page->out_of_order || page->out_of_bounds)
        return PAGE_DISORDERED;
    if (page->size - page->strays > limits->largest_page)
        limits->largest_page = page->size - page->strays;
    remember_tail(paging);
    if (must_ask_again(paging))
        return PAGE_SOUND;

    const struct date_range *dates = page->sound.count > 0 ? &page->sound : &page->unsound;
    bool overlapped = last_part(paging)->overlapped;
    if (dates->count == 0 && (page->size == page->strays || is_short(paging)))
        return weigh_empty_page(paging);
    if (dates->count == 0 || (overlapped && dates->oldest == page->selection.until)) {
        weigh_last_page(paging);
        return PAGE_SOUND;
    }
    set_lacking_kinds_aside(paging);
    if (!paging->parts.failed)
        go_on_from(paging, dates->oldest);
    return PAGE_SOUND;
}
